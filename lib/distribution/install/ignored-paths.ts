import { join } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import { listIfPresent } from '../../base/files/files.ts'
import { foldersAbove, parentOf } from '../../base/files/paths.ts'
import { WORKTREES } from '../../base/project/file-names.ts'
import { listEntryDocuments } from './realization.ts'

/** The folders that `init` makes. */
const SPEC_FOLDER = /^(?:specs|concorde-specs(?:-\d+)?)\/$/

/**
 * What the project's own tools should skip. `created` are files that hold only our lines.
 * The first and the last never vary, so that they can mark Concorde's rules in a JSON list.
 */
export function listPathsToIgnore(root: string, skill: string, created: string[]): string[] {
  const ours = [`${WORKTREES}/`, parentOf(skill), ...listSpecFolders(root), ...created]
  return ['.concorde/', ...ours, '*.md.json']
}

/** Before there are Specs, the folder that `init` will choose. */
export function listSpecFolders(root: string): string[] {
  const entries = listEntryDocuments(root)
  if (entries.length === 0) {
    return [listIfPresent(join(root, 'specs')).length > 0 ? 'concorde-specs/' : 'specs/']
  }
  return [...groupBy(entries, (entry) => foldersAbove(entry).at(-1) ?? '')]
    .filter(([top]) => SPEC_FOLDER.test(top))
    .flatMap(([top, below]) =>
      holdsOnlySpecs(root, top)
        ? top
        : below.map(parentOf).filter((at) => holdsOnlySpecs(root, at)),
    )
}

/** Many projects keep tests in a folder of that name, and their tools must go on reading those. */
function holdsOnlySpecs(root: string, folder: string): boolean {
  return listIfPresent(join(root, folder)).every((entry) =>
    entry.isDirectory()
      ? holdsOnlySpecs(root, `${folder}${entry.name}/`)
      : /\.(?:md|json|d2|svg|png)$/.test(entry.name),
  )
}
