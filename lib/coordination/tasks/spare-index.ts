import { linkSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { pathIn } from '../../base/project/project.ts'

const PREFIX = 'concorde-index-'

/**
 * Returns the environment in which `git status` uses a second index of the task's worktree, which
 * it may update. This makes `task list` about a third cheaper.
 *
 * Git rereads every file that was written in the same second as the index, which in a new worktree
 * is most of them, until it can save a newer index. It must not save the real index, because the
 * lock on it could make the task's own `git commit` fail.
 */
export function prepareSpareIndex(worktree: string): Record<string, string> {
  try {
    const folder = pathIn(join(worktree, '.git'))
    const { ino, mtimeNs } = statSync(join(folder, 'index'), { bigint: true })
    const name = `${PREFIX}${ino}-${mtimeNs}`
    const spares = readdirSync(folder).filter((file) => file.startsWith(PREFIX))
    if (!spares.includes(name)) {
      for (const stale of spares) rmSync(join(folder, stale), { force: true })
      // A hard link keeps the index's timestamp. Git saves by replacing the file, so the real index
      // never changes.
      linkSync(join(folder, 'index'), join(folder, name))
    }
    return { GIT_INDEX_FILE: join(folder, name), GIT_OPTIONAL_LOCKS: '1' }
  } catch {
    // The Git folder is read-only in a sandbox. The real index gives the same answer, only more
    // slowly.
    return {}
  }
}
