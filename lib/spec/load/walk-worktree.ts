/** Lists a worktree as Git would, but through its `Disk`, so that the index learns what the list depends on. */
import { existsSync } from 'node:fs'
import { unlessUnreadable } from '../../base/files/files.ts'
import { isDirectoryEntry } from '../../base/files/paths.ts'
import { isReserved } from '../../base/ownership/entries.ts'
import { isPlaceholder, mayBePlaceholder } from '../../base/ownership/placeholders.ts'
import { hasToolOutputName, mayBeFixture } from '../../base/ownership/tool-output.ts'
import { pathIn } from '../../base/project/git-folders.ts'
import type { Listing } from './tree.ts'
import type { WorktreeTree } from './worktree-tree.ts'

export interface WorktreeListing extends Listing {
  /** The new files, links and repositories that Git does not ignore, without what tools leave behind. */
  untracked: string[]
}

/** Here a new log or `node_modules` that Git does not ignore is a test's input, and not a tool's output. */
const TEST_DATA =
  /^(?:(?!node_modules\/)[^/]+\/)*?(?:tests?|__tests__|__mocks__|testdata|(?:__)?fixtures?(?:__)?)\//

/** Git is asked only about what it does not track, and before such a folder is entered. */
export async function walkWorktree(
  tree: WorktreeTree,
  { withReserved }: { withReserved: boolean },
): Promise<WorktreeListing> {
  const index = await tree.gitIndex()
  const submodules = new Set(index.tracked.submodules)
  const listing: WorktreeListing = { files: [], repositories: [], untracked: [] }
  let unknown: string[] = []
  const enter = (folder: string) => {
    for (const [name, kind] of tree.children(folder)) {
      if (name === '.git' || kind === 'other') continue
      if (folder === '' && !withReserved && isReserved(name)) continue
      const path = folder + name
      if (kind !== 'folder') {
        if (!index.tracks(path)) unknown.push(path)
        else if (kind === 'file') listing.files.push(path)
      } else if (submodules.has(path)) listing.repositories.push(path)
      else if (index.tracks(`${path}/`)) enter(`${path}/`)
      else unknown.push(`${path}/`)
    }
  }
  const takeUntracked = (path: string) => {
    // Git too goes on past a new folder that it may not read.
    if (isDirectoryEntry(path) && !unlessUnreadable(() => tree.children(path))) return
    if (isDirectoryEntry(path) && !isRepository(tree, path)) return enter(path)
    if (!isSomeonesWork(tree, path)) return
    listing.untracked.push(path)
    if (isDirectoryEntry(path)) listing.repositories.push(path)
    else if (tree.kind(path) === 'file') listing.files.push(path)
  }

  enter('')
  while (unknown.length > 0) {
    const asked = unknown
    unknown = []
    const ignored = await tree.ignored(asked)
    for (const path of asked) if (!ignored.has(path)) takeUntracked(path)
  }
  return listing
}

/** A copied folder may have a `.git` that leads nowhere. */
export function isRepository(tree: WorktreeTree, folder: string): boolean {
  const marker = `${folder}.git`
  const kind = tree.kind(marker)
  if (kind === 'missing') return false
  const file = `${tree.root}/${marker}`
  const head = `${kind === 'file' ? unlessUnreadable(() => pathIn(file)) : file}/HEAD`
  if (kind === 'file') tree.disk.dependOn(file)
  tree.disk.dependOn(head)
  return existsSync(head)
}

function isSomeonesWork({ root, disk }: WorktreeTree, path: string): boolean {
  if (hasToolOutputName(path) && !(mayBeFixture(path) && TEST_DATA.test(path))) return false
  if (mayBePlaceholder(path)) disk.dependOn(`${root}/${path}`)
  return !isPlaceholder(root, path)
}
