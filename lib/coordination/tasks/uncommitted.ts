import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { readStatus, type StatusQuery } from '../../base/git/status.ts'
import { isPlaceholder } from '../../base/ownership/placeholders.ts'
import { findTop } from '../../base/project/subfolder.ts'
import { listed } from '../../base/text/text.ts'
import { BINDING } from '../../kernel/records/binding.ts'

/**
 * Check this before running Git in the folder: without `.git`, Git would use the enclosing
 * checkout.
 */
export function isWorktree(folder: string): boolean {
  return existsSync(join(findTop(folder), '.git'))
}

/** Lists the staged, changed and untracked paths. A missing worktree has none. */
export async function listUncommittedPaths(
  worktree: string,
  options: Pick<StatusQuery, 'withoutSubmodules' | 'refreshIndex'> = {},
): Promise<string[]> {
  if (!isWorktree(worktree)) return []
  const entries = await readStatus(worktree, {
    // Concorde wrote the binding file, so skip it even if .gitignore does not.
    except: BINDING,
    withOutside: true,
    ...options,
  })
  return entries
    .filter(({ path, isUntracked }) => !(isUntracked && isPlaceholder(worktree, path)))
    .map(({ path }) => path)
}

export function dirtyWorktree(worktree: string, paths: string[], remedy: string): Refusal {
  const detail = `the task's worktree ${worktree} has uncommitted work: ${listed(paths)}`
  return new Refusal({ code: 'dirty_worktree', reason: 'decision', detail, remedy })
}
