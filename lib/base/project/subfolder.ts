/**
 * A project may be a subfolder of its repository. Its `root`, its `primary` and a task's `worktree` are then
 * that subfolder of each worktree, and every project path starts there. The folder with `.git` is the top.
 */
import { existsSync } from 'node:fs'
import { dirname, join, posix, relative } from 'node:path'

/** A folder below one of these is a worktree that has lost its `.git`, or a copy. It is no project. */
const OWN_FOLDERS = /(?:^|\/)(?:\.git|\.concorde|\.concorde-worktrees|\.claude\/worktrees)\//

/** The top of the worktree whose project is at `root`. Any other folder is returned as it is. */
export function findTop(root: string): string {
  if (existsSync(join(root, '.git')) || !existsSync(join(root, '.concorde'))) return root
  for (let top = dirname(root); ; top = dirname(top)) {
    if (existsSync(join(top, '.git'))) return mayBeProject(top, root) ? top : root
    if (top === dirname(top)) return root
  }
}

export function mayBeProject(top: string, folder: string): boolean {
  return !OWN_FOLDERS.test(`${relative(top, folder)}/`)
}

/** The way from the top to the project, such as `apps/web/`. Empty for a project at the top. */
export function findPrefix(root: string): string {
  const top = findTop(root)
  return top === root ? '' : `${relative(top, root)}/`
}

/** Where the project at `root` lies in another worktree, whose top is `top`. */
export function projectIn(top: string, root: string): string {
  const prefix = findPrefix(root)
  return prefix ? join(top, prefix.slice(0, -1)) : top
}

/** The reverse of `projectIn`. Unlike `findTop`, it also answers for a worktree that is not on disk. */
export function topOfWorktree(worktree: string, root: string): string {
  const ending = `/${findPrefix(root)}`.slice(0, -1)
  return ending && worktree.endsWith(ending) ? worktree.slice(0, -ending.length) : worktree
}

/** A path from the top as a project path. One outside the project starts with `../`. */
export function toProjectPath(prefix: string, path: string): string {
  if (path.startsWith(prefix)) return path.slice(prefix.length)
  return posix.relative(`/${prefix}`, `/${path}`) + (path.endsWith('/') ? '/' : '')
}

export function toPathFromTop(prefix: string, path: string): string {
  return prefix ? posix.join(prefix, path) : path
}

export function isOutsideProject(path: string): boolean {
  return path.startsWith('../')
}

/** What keeps the names of this project's branches and refs apart from another's, such as `apps/web/`. */
export function findRefPrefix(root: string): string {
  return findPrefix(root).replace(/[^A-Za-z0-9_/]/gu, '-')
}

export function taskBranchName(root: string, task: string): string {
  return `concorde/${findRefPrefix(root)}${task}`
}

/** A path in the folder that Concorde has for this project in the Git folder. */
export function gitStatePath(
  { primary, gitFolder }: { primary: string; gitFolder: string },
  ...names: string[]
): string {
  const prefix = findPrefix(primary)
  const own = prefix ? ['projects', encodeURIComponent(prefix.slice(0, -1))] : []
  return join(gitFolder, 'concorde', ...own, ...names)
}
