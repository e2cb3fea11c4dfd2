/** Notices changes to the real files while a program that nothing keeps from them works on its copy. */
import { fstatSync, type Stats } from 'node:fs'
import { join, relative } from 'node:path'
import { isWithin, sortedByBytes } from '../../base/files/paths.ts'
import { listWorktreeTops } from '../../base/git/worktrees.ts'
import { chosenConfinement } from '../../base/programs/confinement.ts'
import type { Project } from '../../base/project/project.ts'
import type { RuntimePath } from '../../kernel/runtime/paths.ts'
import { compareStamps, takeStamps } from '../../kernel/sandbox/stamps.ts'

/** Concorde's own records, and the caches that any reader of the project may write. */
const UNWATCHED =
  /\/\.concorde\/(?:cache|locks|pending|unbound|lobby|tasks|history|runs)$|\/(?:\.git|__pycache__|node_modules\/\.(?:cache|vite[^/]*))$/

/** Returns a function that lists what has changed since, relative to the project's root if it lies there. */
export function watchRealWorktree(project: Project, runtime: RuntimePath[]): () => string[] {
  if (chosenConfinement().stopsWrites) return () => []
  const { root, gitFolder } = project
  const watched = [root, join(gitFolder, 'hooks'), ...runtime.map(({ source }) => source)]
  const ownOutput = [1, 2].map((descriptor) => fstatSync(descriptor))
  const isOwnOutput = ({ dev, ino }: Stats) =>
    ownOutput.some((each) => each.ino === ino && each.dev === dev)
  // Tasks may be opened and closed meanwhile.
  const others: string[] = []
  const take = () => {
    others.push(...listWorktreeTops(project).filter((top) => !isWithin(root, top)))
    const nested = others
      .filter((top) => isWithin(top, root))
      .map((top) => Buffer.from(top).toString('latin1'))
    return takeStamps(watched, (path, stats) =>
      stats.isDirectory() ? UNWATCHED.test(path) || nested.includes(path) : isOwnOutput(stats),
    )
  }
  const before = take()
  return () => {
    const changed = compareStamps(before, take()).filter(
      (path) => !others.some((top) => isWithin(top, path)),
    )
    return sortedByBytes(
      changed.map((path) => (isWithin(path, root) ? relative(root, path) : path)),
    )
  }
}
