/** A new worktree's submodules are empty folders. They are filled from the copies that are at hand. */
import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { listIfPresent } from '../files/files.ts'
import { pathIn } from '../project/project.ts'
import { findCommit, SUBMODULE_MODE, trackedModes } from './queries.ts'
import { git } from './run.ts'

export interface Submodule {
  /** From the worktree's root. */
  path: string
  /** Why it stays empty. Absent when it was filled. */
  absence?: string
}

/**
 * Checks out each submodule of the new `worktree`, nested ones too, from its copy in the checkout
 * `source`. `git submodule update` would ask the network, and `init` edits the configuration that
 * all worktrees share. A submodule that is filled already is left alone.
 */
export async function fillSubmodules(source: string, worktree: string): Promise<Submodule[]> {
  if (!existsSync(join(worktree, '.gitmodules'))) return []
  const submodules: Submodule[] = []
  for (const [path, mode] of await trackedModes(worktree)) {
    if (mode !== SUBMODULE_MODE) continue
    const absence = await fill(join(source, path), worktree, path)
    const nested = absence ? [] : await fillSubmodules(join(source, path), join(worktree, path))
    submodules.push(
      { path, absence },
      ...nested.map((inner) => ({ ...inner, path: join(path, inner.path) })),
    )
  }
  return submodules
}

async function fill(copy: string, worktree: string, path: string): Promise<string | undefined> {
  const folder = join(worktree, path)
  // Where Git itself would put it, so that it goes with the worktree.
  const gitFolder = join(pathIn(join(worktree, '.git')), 'modules', path)
  if (existsSync(join(gitFolder, 'index'))) return undefined
  if (!existsSync(join(copy, '.git'))) return `it is not checked out at ${copy}`
  const commit = await git(worktree, ['rev-parse', `:0:${path}`])

  // A kill may have left half a clone, which is made anew.
  const removeClone = () => {
    for (const made of [join(folder, '.git'), gitFolder]) {
      rmSync(made, { recursive: true, force: true })
    }
  }
  removeClone()
  if (listIfPresent(folder).length > 0) return 'its folder holds other files'
  mkdirSync(dirname(gitFolder), { recursive: true })
  const clone = ['clone', '--quiet', '--no-checkout', `--separate-git-dir=${gitFolder}`]
  await git(worktree, ['-c', 'protocol.file.allow=always', ...clone, '--', copy, folder])
  try {
    if (!(await findCommit(folder, commit))) throw new Error(`${copy} lacks the commit ${commit}`)
    await git(folder, ['checkout', '--quiet', '--detach', commit, '--'])
    return undefined
  } catch (error) {
    removeClone()
    return (error as Error).message
  }
}
