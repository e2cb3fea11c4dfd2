import type { Grant, GrantEntry, Level } from '#schemas/grant'
import {
  foldersAbove,
  inByteOrder,
  isDirectoryEntry,
  sortedByBytes,
} from '../../base/files/paths.ts'
import { covers, isReserved } from '../../base/ownership/entries.ts'
import type { Boundary } from '../../base/ownership/levels.ts'
import { RANK } from '../../base/ownership/levels.ts'
import { folderOf, ROOT_TREE } from '../../base/ownership/ownership.ts'
import { patternFolder } from '../../base/ownership/patterns.ts'
import { isProtected } from '../../base/ownership/protected-paths.ts'
import { findProtectedPlaces } from '../../base/ownership/protected-places.ts'
import { installedFiles } from '../load/configuration.ts'
import { allBindings, isPatternOrTree, pathsExcludedFromPatterns } from './bindings.ts'
import { OwnedFiles } from './owned-files.ts'
import { componentsOf, listGrantedPaths, listProjectCode } from './sets.ts'
import { refuseSharedFiles } from './shared-files.ts'
import type { GrantRequest } from './task.ts'

/** All that decides the level of a path under the task's grant. */
export async function computeBoundary(request: GrantRequest): Promise<Boundary> {
  const modules = request.bound.map(({ id }) => id)
  const { tree } = request.specs
  const writes = Object.values(request.policy).includes('rw')
  const [places, entries] = await Promise.all([
    writes ? findProtectedPlaces(tree.root, tree) : [],
    computeEntries(request),
  ])
  return {
    modules,
    entries,
    owners: await ownersOfNewFiles(request),
    protected: places.length > 0 ? places : undefined,
  }
}

/**
 * The bindings that decide who owns a new file. Undefined if the Specs have only closed entries, since
 * the grant's entries then suffice.
 */
async function ownersOfNewFiles({ specs, policy }: GrantRequest): Promise<Grant['owners']> {
  const all = policy.codeScope === 'rw' ? allBindings(specs) : []
  if (!all.some((binding) => binding.open || isPatternOrTree(binding))) return undefined
  const excluded = [
    ...pathsExcludedFromPatterns(specs),
    ...(await OwnedFiles.of(specs)).repositories,
  ]
  return {
    bindings: all.map(({ kind, path, module, open }) => ({
      kind,
      path,
      module,
      ...(open && { open }),
    })),
    excluded: sortedByBytes(new Set(excluded.filter((path) => !isReserved(path)))),
  }
}

/** Each path of the task's sets at its highest level, sorted. */
async function computeEntries(request: GrantRequest): Promise<GrantEntry[]> {
  const { specs, bound } = request
  const levels = new Map<string, Level>()
  const writable: string[] = []
  const { projectCode } = request.policy
  const code = projectCode ? await listProjectCode(request, projectCode) : []
  const ignored = await findIgnoredExactEntries(request)
  for (const component of componentsOf(request)) {
    const { level, listsFiles } = component
    for (const path of await listGrantedPaths(request, component)) {
      if (ignored.has(path) || RANK[level] <= RANK[levels.get(path) ?? 'none']) continue
      levels.set(path, level)
      if (level === 'rw' && !listsFiles) writable.push(path)
    }
  }
  const matches = request.policy.codeScope === 'rw'
  await refuseSharedFiles(specs, bound, { entries: writable, matches }, ignored)

  if (matches) for (const folder of await findWhollyOwnedTrees(request)) levels.set(folder, 'rw')

  const isWritable = (path: string) =>
    [path, ...foldersAbove(path).filter((folder) => covers(folder, path))].some(
      (each) => levels.get(each) === 'rw',
    )
  const guarded = installedFiles(specs.tree).owned.filter(isWritable)
  for (const path of guarded) levels.set(path, 'ro')

  const declared = [...levels.keys()]
    .sort()
    .map((path) => ({ path, level: levels.get(path) as Level }))
  const isCode = ({ path }: GrantEntry) => !ignored.has(path)
  const entries = mergeEntries(declared, ignored.size > 0 ? code.filter(isCode) : code)
  // An installed file inside a writable directory stays read-only only if it keeps its exact entry.
  return inByteOrder(withoutCovered(entries, new Set(guarded)), ({ path }) => path)
}

/** Both are sorted. A path that is in both gets the higher level. */
function mergeEntries(declared: GrantEntry[], code: GrantEntry[]): GrantEntry[] {
  const entries: GrantEntry[] = []
  let next = 0
  for (const entry of declared) {
    let file = code[next]
    for (; file && file.path < entry.path; file = code[++next]) entries.push(file)
    const same = file?.path === entry.path ? code[next++] : undefined
    entries.push(same && RANK[same.level] > RANK[entry.level] ? same : entry)
  }
  return entries.concat(code.slice(next))
}

/**
 * The task's trees that contain no secret and nothing of another Module. Each is granted as one directory entry
 * instead of a list of files.
 */
async function findWhollyOwnedTrees({ specs, bound }: GrantRequest): Promise<string[]> {
  const own = bound.flatMap(({ bindings }) => bindings)
  const trees = own
    .filter(({ kind, path }) => kind === 'tree' && path !== ROOT_TREE)
    .map(({ path }) => path)
  if (trees.length === 0) return []
  const foreign = allBindings(specs).filter(({ module }) => !bound.some(({ id }) => id === module))
  const { repositories, secrets } = await OwnedFiles.of(specs)
  const excluded = [...pathsExcludedFromPatterns(specs), ...repositories]
  const inside = [...foreign.map(folderOf), ...excluded, ...secrets]
  const reachingDown = [
    ...foreign
      .filter(({ kind, path }) =>
        kind === 'pattern'
          ? patternFolder(path).isDeep
          : kind === 'entry' && isDirectoryEntry(path),
      )
      .map(folderOf),
    ...excluded.filter(isDirectoryEntry),
  ]
  const undivided = trees.filter(
    (tree) =>
      specs.tree.kind(tree) === 'folder' &&
      !isProtected(tree) &&
      !inside.some((path) => path.startsWith(tree)) &&
      !reachingDown.some((folder) => tree.startsWith(folder)),
  )
  const ignored = await specs.tree.ignored(undivided)
  return undivided.filter((tree) => !ignored.has(tree))
}

/** Git may have come to ignore a file after it was bound, as happens with `.env`. No grant has it. */
function findIgnoredExactEntries({ specs, bound, policy }: GrantRequest): Promise<Set<string>> {
  const modules = policy.projectCode ? [...specs.modules.values()] : bound
  const written = modules.flatMap(({ entries, externals }) => [...entries, ...externals])
  return specs.tree.ignoredEntries(written.filter((path) => !isDirectoryEntry(path)))
}

/** Drops each exact path that a directory of at least its level covers, except those in `keep`. */
function withoutCovered(sorted: GrantEntry[], keep: Set<string>): GrantEntry[] {
  // In sorted order, all that lies in a directory follows it directly.
  let above: GrantEntry[] = []
  return sorted.filter((entry) => {
    const { path, level } = entry
    if (above.length > 0) above = above.filter((folder) => path.startsWith(folder.path))
    if (isDirectoryEntry(path)) {
      above.push(entry)
      return true
    }
    if (above.length === 0) return true
    const isCovered = above.some(
      (folder) => RANK[folder.level] >= RANK[level] && covers(folder.path, path),
    )
    return !isCovered || keep.has(path)
  })
}
