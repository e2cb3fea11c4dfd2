import { lstatSync, type Stats } from 'node:fs'
import { join } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import {
  foldersAbove,
  isDirectoryEntry,
  parentOf,
  pathProblem,
  sortedByBytes,
} from '../../base/files/paths.ts'
import { listUntrackedFiles, readTrackedModes } from '../../base/git/list-files.ts'
import { covers, isReserved } from '../../base/ownership/entries.ts'
import { hasToolOutputName } from '../../base/ownership/tool-output.ts'
import type { WorktreeTree } from '../load/worktree-tree.ts'

/**
 * The regular files that a Module could bind: tracked, or new and not ignored. `proposalFile`, a
 * proposal saved inside the project, is left out.
 */
export async function listBindableFiles(
  tree: WorktreeTree,
  proposalFile?: Stats,
): Promise<string[]> {
  const [tracked, untracked] = await Promise.all([
    readTrackedModes(tree.root),
    listUntrackedFiles(tree.root),
  ])
  const isBindable = (path: string) =>
    !pathProblem(path) && !isReserved(path) && tree.kind(path) === 'file'
  const isProposal = (path: string) => {
    const { dev, ino } = lstatSync(join(tree.root, path))
    return dev === proposalFile?.dev && ino === proposalFile.ino
  }
  return [
    ...[...tracked.keys()].filter(isBindable),
    ...untracked.filter(
      (path) => isBindable(path) && !hasToolOutputName(path) && !isProposal(path),
    ),
  ]
}

/**
 * The fewest entries below `folder` that bind all of `files` and cover none of `others`, which are
 * files or directory entries. What a directory entry skips gets entries of its own.
 */
export function chooseEntries(files: string[], others: string[], folder = ''): string[] {
  const childOf = (path: string) => path.slice(0, path.indexOf('/', folder.length) + 1) || path
  const othersByChild = groupBy(others, childOf)
  const entries = [...groupBy(files, childOf)].flatMap(([child, below]) => {
    if (!isDirectoryEntry(child)) return below
    const inTheWay = othersByChild.get(child) ?? []
    if (inTheWay.some((other) => covers(child, other))) {
      return chooseEntries(below, inTheWay, child)
    }
    return [child, ...chooseEntriesForSkipped(child, below, inTheWay)]
  })
  return sortedByBytes(entries)
}

/** A `build/` folder of source, or a dot folder, is one entry and not one for each of its files. */
function chooseEntriesForSkipped(entry: string, files: string[], others: string[]): string[] {
  const skipped = files.filter((path) => !covers(entry, path))
  const outermostSkipped = (path: string) =>
    foldersAbove(path).findLast((folder) => folder.length > entry.length && !covers(entry, folder))
  return [...groupBy(skipped, outermostSkipped)].flatMap(([folder, below]) =>
    folder && below.length > 1 ? chooseEntries(below, others, parentOf(folder)) : below,
  )
}
