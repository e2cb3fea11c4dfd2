import { linkSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { pathIn } from '../../base/project/project.ts'

const PREFIX = 'concorde-index-'

/**
 * The environment in which `git status` uses, and may refresh, a second index of a task's worktree.
 * Git rereads every file that is as old as the index until it may save that it is unchanged, which in a
 * new worktree is all of them. A lock on the real index could make the task's own `git commit` fail.
 */
export function withSpareIndex(worktree: string): Record<string, string> {
  try {
    const folder = pathIn(join(worktree, '.git'))
    const { ino, mtimeNs } = statSync(join(folder, 'index'), { bigint: true })
    const name = `${PREFIX}${ino}-${mtimeNs}`
    const spares = readdirSync(folder).filter((file) => file.startsWith(PREFIX))
    if (!spares.includes(name)) {
      for (const stale of spares) rmSync(join(folder, stale), { force: true })
      // A link keeps the time that Git compares with, and Git saves by replacing the file.
      linkSync(join(folder, 'index'), join(folder, name))
    }
    return { GIT_INDEX_FILE: join(folder, name), GIT_OPTIONAL_LOCKS: '1' }
  } catch {
    // Such as in a sandbox, where the Git folder is read-only. The real index is slower, no more.
    return {}
  }
}
