import { runGit } from '../../base/git/run.ts'
import { Draft } from './scratch-index.ts'

/** Each of these overrides a setting with which Git would reword a diff, or run a program for it. */
const DIFF = [
  ...['-c', 'core.quotePath=false', '--literal-pathspecs', 'diff-tree', '-r', '--patch'],
  ...['--no-renames', '--no-ext-diff', '--no-textconv', '--no-color'],
]

/** Paths for one call of Git, well within what a command line holds. */
const BATCH = 500

/** The worktree as it is now, as a Git tree. The user's index stays as it is. */
export async function snapshotOf(root: string): Promise<string> {
  using draft = new Draft(root)
  await draft.stage()
  return await draft.git(['write-tree'])
}

/** As bytes, since a patch of a file that is not UTF-8 would no longer apply as text. */
export async function diffOf(
  root: string,
  trees: [string, string],
  paths: string[],
  ...flags: string[]
) {
  const parts: Buffer[] = []
  for (let start = 0; start < paths.length; start += BATCH) {
    const some = paths.slice(start, start + BATCH)
    parts.push((await runGit(root, [...DIFF, ...flags, ...trees, '--', ...some])).stdout)
  }
  return Buffer.concat(parts)
}
