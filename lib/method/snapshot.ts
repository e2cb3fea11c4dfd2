import { runGit } from '../base/git.ts'
import { Draft } from '../kernel/delivery/draft.ts'
import { fenced } from './prompt.ts'

/** Each of these overrides a setting with which Git would reword a diff, or run a program for it. */
const DIFF = [
  ...['-c', 'core.quotePath=false', '--literal-pathspecs', 'diff-tree', '-r', '--patch'],
  ...['--no-renames', '--no-ext-diff', '--no-textconv', '--no-color'],
]

/** Paths for one call of Git, well within what a command line holds. */
const BATCH = 500
const LONGEST_DIFF = 200_000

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

/** For a brief. In a long diff each file gets an equal share, so that a lockfile crowds out no code. */
export function diffText(bytes: Buffer): string {
  const diff = bytes.toString()
  if (diff === '') return 'There is no diff to show.'
  const files = diff.split(/^(?=diff --git )/m)
  const share = diff.length > LONGEST_DIFF ? Math.max(500, LONGEST_DIFF / files.length) : Infinity
  const cut = (file: string) =>
    file.length > share ? `${file.slice(0, share)}\n[... cut short: read the file ...]\n` : file
  return fenced(files.map(cut).join('').trimEnd())
}
