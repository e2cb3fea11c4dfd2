import type { GrantEntry } from '#schemas/grant'
import type { FolderEntry, FolderLister } from '../../base/cache/listings.ts'
import { append, groupBy } from '../../base/collections.ts'
import { listIfPresent } from '../../base/files/files.ts'
import { isDirectoryEntry, nameOf, parentOf } from '../../base/files/paths.ts'
import { skipsFile, skipsFolder } from '../../base/ownership/entries.ts'
import type { Levels } from '../../base/ownership/levels.ts'
import type { GeneratedFile } from '../../kernel/runtime/generated.ts'
import type { RuntimeFinder, RuntimePath } from '../../kernel/runtime/paths.ts'
import { hasNonUtf8Name } from './items.ts'

/** These names tell nothing, and are in so many folders that hiding them would rule out all mounts. */
const WELL_KNOWN_NAMES = new Set([
  '__pycache__',
  'node_modules',
  '.DS_Store',
  'build',
  'dist',
  'target',
])

/** A folder of the worktree that the view shows, with its entries grouped by how they are shown. */
export interface Folder {
  /** With its trailing slash; `''` for the root. */
  path: string
  files: GrantEntry[]
  links: string[]
  folders: Folder[]
  runtime: RuntimePath[]
  generated: GeneratedFile[]
  /**
   * Hidden entries that an empty mount may cover. Their names stay visible, so only caches,
   * packages and the dotfiles that Git does not ignore qualify.
   */
  maskable: string[]
  /** Whether it is a submodule or a nested repository, which has ignore rules of its own. */
  isRepository: boolean
  /** Whether the real folder, mounted read-only and masked, would show just what it should. */
  isMountable: boolean
}

export interface ScanRequest {
  root: string
  entries: GrantEntry[]
  levels: Levels
  ignored: Set<string>
  /** Without trailing slashes. */
  hidden?: string[]
  runtime: RuntimeFinder
  generated: GeneratedFile[]
  listKnown: FolderLister
}

/** Walks those parts of the worktree that the grant reaches. It never follows a link. */
export function scanWorktree(request: ScanRequest): Folder {
  const { root, entries, levels, ignored, runtime, generated, listKnown } = request
  const generatedIn = groupBy(generated, ({ path }) => parentOf(path))
  const writable = levels.writablePlaces().map((path) => ({ path }))
  const needed = foldersOnTheWay(writable, runtime.exact, generated)
  const named = foldersOnTheWay(entries, writable, runtime.exact, generated)
  const withWritableFiles = new Set(
    writable.map(({ path }) => (isDirectoryEntry(path) ? path : parentOf(path))),
  )

  const visit = (path: string, exists: boolean, isIgnored: boolean): Folder => {
    const present = exists ? (listKnown(path) ?? listIfPresent(`${root}/${path}`)) : []
    const folder: Folder = {
      path,
      files: [],
      links: [],
      folders: [],
      runtime: runtime.in(path, present),
      generated: generatedIn.get(path) ?? [],
      maskable: [],
      isRepository: path !== '' && present.some(({ name }) => name === '.git'),
      isMountable: exists && !withWritableFiles.has(path) && !levels.takesNewFiles(path),
    }
    for (const entry of present) {
      const isRuntime =
        folder.runtime.length > 0 && folder.runtime.some((each) => each.path === path + entry.name)
      if (!isRuntime) classifyEntry(folder, entry, isIgnored)
    }
    const isOnlyListed =
      folder.runtime.length + folder.generated.length === 0 && !needed.children.has(path)
    if (isOnlyListed) return folder
    const has = (wanted: string) => present.find(({ name }) => name === nameOf(wanted))
    for (const absent of (needed.children.get(path) ?? []).filter((child) => !has(child))) {
      folder.folders.push(visit(absent, false, isIgnored))
      folder.isMountable = false
    }
    // A mount point cannot be made inside a read-only mount.
    const fits = (each: RuntimePath) => has(each.path)?.[each.isFolder ? 'isDirectory' : 'isFile']()
    if (!folder.runtime.every(fits)) folder.isMountable = false
    folder.generated = folder.generated.filter(
      ({ path }) => !folder.runtime.some((each) => each.path === path),
    )
    if (folder.generated.length > 0) folder.isMountable = false
    return folder
  }

  const leadsToGrant = (folder: string, isIgnored: boolean) =>
    named.all.has(folder) || (!isIgnored && levels.takesNewFiles(folder))

  const classifyEntry = (folder: Folder, entry: FolderEntry, isInIgnored: boolean): void => {
    const path = folder.path + entry.name + (entry.isDirectory() ? '/' : '')
    const isIgnored = isInIgnored || ignored.has(path)
    const isOnTheWay = entry.isDirectory() && named.all.has(path)
    const level = isOnTheWay ? 'none' : isIgnored ? (levels.exact(path) ?? 'none') : levels.of(path)
    const isHidden = request.hidden?.includes(folder.path + entry.name)
    if (isHidden || (entry.name.includes('\ufffd') && hasNonUtf8Name(`${root}/${path}`))) {
      folder.isMountable = false
    } else if (entry.isSymbolicLink()) {
      folder.links.push(path)
    } else if (entry.isDirectory() && (level !== 'none' || leadsToGrant(path, isIgnored))) {
      folder.folders.push(visit(path, true, isIgnored))
    } else if (entry.isFile() && level !== 'none') {
      folder.files.push({ path, level })
      if (level !== 'ro') folder.isMountable = false
    } else if (mayShowName(entry, isIgnored)) {
      folder.maskable.push(path)
    } else {
      folder.isMountable = false
    }
  }

  return { ...visit('', true, false), isMountable: false }
}

function mayShowName(entry: FolderEntry, isIgnored: boolean): boolean {
  if (isIgnored) return WELL_KNOWN_NAMES.has(entry.name)
  return (entry.isDirectory() ? skipsFolder : skipsFile)(entry.name)
}

/** `folder` and all the folders below it. */
export function allFolders(folder: Folder): Folder[] {
  const folders = [folder]
  for (const each of folders) folders.push(...each.folders)
  return folders
}

function foldersOnTheWay(...lists: { path: string }[][]) {
  const all = new Set<string>([''])
  const children = new Map<string, string[]>()
  let last = ''
  for (const { path } of lists.flat()) {
    // Most paths lie beside the one before them.
    if (path.lastIndexOf('/') + 1 === last.length && path.startsWith(last)) continue
    last = isDirectoryEntry(path) ? path : parentOf(path)
    for (let folder = last; !all.has(folder); folder = parentOf(folder)) {
      all.add(folder)
      append(children, parentOf(folder), folder)
    }
  }
  return { all, children }
}
