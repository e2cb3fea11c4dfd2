import { Refusal } from '../../base/errors.ts'
import { gitList } from '../../base/git.ts'
import { listed } from '../../base/text.ts'
import { BINDING } from '../../kernel/binding.ts'
import { isWorktree } from '../tasks/state.ts'

/** The staged, changed and untracked paths of a worktree, whatever Git is set to show. */
export async function uncommittedIn(
  worktree: string,
  submodules: 'included' | 'ignored' = 'included',
): Promise<string[]> {
  if (!isWorktree(worktree)) return []
  const lines = await gitList(worktree, [
    ...['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all'],
    `--ignore-submodules=${submodules === 'ignored' ? 'all' : 'none'}`,
    ...['--', `:!${BINDING}`],
  ])
  return lines.map((line) => line.slice('XY '.length))
}

export function dirtyWorktree(worktree: string, paths: string[], remedy: string): Refusal {
  const detail = `the task's worktree ${worktree} has uncommitted work: ${listed(paths)}`
  return new Refusal({ code: 'dirty_worktree', reason: 'decision', detail, remedy })
}
