import { join } from 'node:path'
import { statIfPresent } from '../files/files.ts'
import { git, gitList, joinWithNul } from './call.ts'
import { diffTrackedFiles } from './diff.ts'
import type { PrivateIndex } from './private-index.ts'

/**
 * The files that differ from `index` but that `git add` passes over, because they are marked
 * skip-worktree or assume-unchanged. Git compares them only without the marks, so `index` loses those.
 */
export async function listHiddenEdits(index: PrivateIndex): Promise<string[]> {
  // The tag is S for skip-worktree, and is in lower case for assume-unchanged.
  const marked = (await gitList(index, ['ls-files', '-z', '-v']))
    .filter((line) => /^[Sa-z]/.test(line))
    .map((line) => ({ path: line.slice('S '.length), isSkipped: /^s/i.test(line) }))
  if (marked.length === 0) return []
  const sparse = await git(index, ['config', '--type=bool', 'core.sparseCheckout'], {
    answers: [1],
  })
  const paths = marked.flatMap(({ path, isSkipped }) =>
    sparse === 'true' && isSkipped && !statIfPresent(join(index.root, path)) ? [] : path,
  )
  if (paths.length === 0) return []
  for (const flag of ['--no-skip-worktree', '--no-assume-unchanged']) {
    await git(index, ['update-index', flag, '-z', '--stdin'], { input: joinWithNul(paths) })
  }
  const unmarked = new Set(paths)
  return (await diffTrackedFiles(index))
    .map(({ path }) => path)
    .filter((path) => unmarked.has(path))
}
