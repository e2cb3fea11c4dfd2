/** A new worktree's submodules are empty folders. They are filled from another checkout's copies. */

import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { listIfPresent } from '../files/files.ts'
import { pathIn } from '../project/project.ts'
import { findPrefix, findTop, toProjectPath } from '../project/subfolder.ts'
import { git, gitList } from './call.ts'
import { readTrackedModes } from './list-files.ts'
import { SUBMODULE_MODE } from './objects.ts'
import { findCommit } from './revisions.ts'

export interface Submodule {
  /** From the worktree's root. */
  path: string
  /** Why it stays empty. Absent when it was filled. */
  absence?: string
}

/** The paths at which the index holds a commit of another repository. */
export async function listSubmodules(root: string): Promise<string[]> {
  const modes = await readTrackedModes(root)
  return [...modes.keys()].filter((path) => modes.get(path) === SUBMODULE_MODE)
}

/** Makes a submodule's clone forget its folder. Git refuses to work in a clone whose folder is gone. */
export async function detachFromWorktree(root: string, clone: string): Promise<void> {
  const args = ['config', '--file', join(clone, 'config'), '--unset', 'core.worktree']
  await git(root, args, { answers: [5] })
}

/** The project paths that `.gitmodules` names. */
export async function listRegisteredSubmodules(root: string): Promise<string[]> {
  const args = ['config', '-z', '--file', '.gitmodules', '--get-regexp', '^submodule\\..*\\.path$']
  const entries = await gitList(findTop(root), args, { answers: [1] })
  return entries.map((entry) =>
    toProjectPath(findPrefix(root), entry.slice(entry.indexOf('\n') + 1)),
  )
}

/**
 * Checks out each submodule of the new `worktree`, nested ones too, from its copy in the checkout
 * `source`. `git submodule update` would ask the network, and `init` edits the configuration that
 * all worktrees share. A submodule that is filled already is left alone.
 */
export async function fillSubmodules(from: string, to: string): Promise<Submodule[]> {
  const [source, worktree] = [findTop(from), findTop(to)]
  if (!existsSync(join(worktree, '.gitmodules'))) return []
  const submodules: Submodule[] = []
  for (const path of await listSubmodules(worktree)) {
    const absence = await fillSubmodule(join(source, path), worktree, path)
    const nested = absence ? [] : await fillSubmodules(join(source, path), join(worktree, path))
    submodules.push(
      { path, absence },
      ...nested.map((inner) => ({ ...inner, path: join(path, inner.path) })),
    )
  }
  return submodules
}

/** Returns why the submodule stays empty, if it does. */
async function fillSubmodule(
  copy: string,
  worktree: string,
  path: string,
): Promise<string | undefined> {
  const folder = join(worktree, path)
  // Git itself puts the clone there, and so removes it with the worktree.
  const gitFolder = join(pathIn(join(worktree, '.git')), 'modules', path)
  if (existsSync(join(gitFolder, 'index'))) return undefined
  if (!existsSync(join(copy, '.git'))) return `it is not checked out at ${copy}`
  const commit = await git(worktree, ['rev-parse', `:0:${path}`])

  // A kill may have left half a clone, so the clone starts again.
  const removeClone = () => {
    for (const made of [join(folder, '.git'), gitFolder]) {
      rmSync(made, { recursive: true, force: true })
    }
  }
  removeClone()
  if (listIfPresent(folder).length > 0) return 'its folder holds other files'
  mkdirSync(dirname(gitFolder), { recursive: true })
  const clone = [
    'clone',
    '--quiet',
    '--no-checkout',
    '--no-reject-shallow',
    `--separate-git-dir=${gitFolder}`,
  ]
  await git(worktree, [...clone, '--', copy, folder], { settings: ['protocol.file.allow=always'] })
  try {
    if (!(await findCommit(folder, commit))) throw new Error(`${copy} lacks the commit ${commit}`)
    await git(folder, ['checkout', '--quiet', '--no-recurse-submodules', '--detach', commit, '--'])
    return undefined
  } catch (error) {
    removeClone()
    return (error as Error).message
  }
}
