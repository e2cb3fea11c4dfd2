/** Patches of what a repository holds. They are bytes, since a file need not be UTF-8. */
import { literalPathspec, relativeFlag, runGit } from './call.ts'

const PATCH = [
  ...['--patch', '--no-renames', '--no-ext-diff', '--no-textconv', '--no-color'],
  ...['--indent-heuristic', '--ignore-submodules=none'],
]

/** These change a patch even when plumbing writes it. */
const DEFAULT_FORMAT = {
  settings: ['core.quotePath=false', 'core.abbrev=auto', 'diff.suppressBlankEmpty=false'],
  env: { GIT_DIFF_OPTS: '' },
}

/** Well within what a command line holds. */
const PATHS_PER_CALL = 500

/** The patch of `paths` from the first tree to the second. Only with `binary` does it hold binary files. */
export async function createPatch(
  root: string,
  trees: [string, string],
  paths: string[],
  { binary = false } = {},
): Promise<Buffer> {
  const args = [
    'diff-tree',
    '-r',
    ...PATCH,
    relativeFlag(root),
    ...(binary ? ['--binary'] : []),
    ...trees,
    '--',
  ]
  const parts: Buffer[] = []
  for (let start = 0; start < paths.length; start += PATHS_PER_CALL) {
    const some = paths.slice(start, start + PATHS_PER_CALL).map(literalPathspec)
    parts.push((await runGit(root, [...args, ...some], DEFAULT_FORMAT)).stdout)
  }
  return Buffer.concat(parts)
}

/** The patch from HEAD to the tracked files on disk, binary ones included. */
export async function createUncommittedPatch(root: string): Promise<Buffer> {
  const args = ['diff-index', ...PATCH, '--binary', 'HEAD', '--']
  return (await runGit(root, args, DEFAULT_FORMAT)).stdout
}
