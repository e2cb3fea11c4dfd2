import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { listIfPresent, realPathIfPresent, unlessMissing } from '../files/files.ts'
import { recordPrimary } from '../project/primary.ts'
import { type Project, pathIn, requireProject } from '../project/project.ts'
import { projectIn, topOfWorktree } from '../project/subfolder.ts'
import { git } from './call.ts'
import { copyGitCryptKeys, listGitCryptSettings } from './git-crypt.ts'
import { withHooks } from './hooks.ts'
import { dropSparseSettings, FULL_CHECKOUT, isSparseCheckout } from './sparse-checkout.ts'

/** The repository's worktrees besides this one, the primary checkout among them. It starts no Git. */
export function listOtherWorktrees({ root, primary, gitFolder }: Project): string[] {
  const linked = listIfPresent(join(gitFolder, 'worktrees')).flatMap(({ name }) => {
    const marker = unlessMissing(() => pathIn(join(gitFolder, 'worktrees', name, 'gitdir')))
    const top = marker && realPathIfPresent(dirname(marker))
    return top ? projectIn(top, primary) : []
  })
  return [primary, ...linked].filter((worktree) => worktree !== root)
}

/** The tops of all worktrees, this one included. They hold the repository's other projects too. */
export function listWorktreeTops(project: Project): string[] {
  const all = [project.root, ...listOtherWorktrees(project)]
  return all.map((worktree) => topOfWorktree(worktree, project.primary))
}

/** The folder in which Git keeps the HEAD and index of a linked worktree, even if that is gone. */
export function findWorktreeGitFolder({ gitFolder, primary }: Project, worktree: string) {
  const top = topOfWorktree(worktree, primary)
  return listIfPresent(join(gitFolder, 'worktrees'))
    .map(({ name }) => join(gitFolder, 'worktrees', name))
    .find((own) => unlessMissing(() => pathIn(join(own, 'gitdir'))) === join(top, '.git'))
}

/** The folders of the worktrees that Git still lists although they are gone. */
export async function listPrunableWorktrees(root: string): Promise<string[]> {
  // Without -z, which this command has only from Git 2.36 on.
  const entries = (await git(root, ['worktree', 'list', '--porcelain'])).split('\n\n')
  return entries
    .filter((entry) => /^prunable/m.test(entry))
    .map((entry) => /^worktree (.*)/.exec(entry)?.[1] ?? '')
}

/** Checks out an existing branch in the new `folder`. Returns a warning if that skips the user's hook. */
export async function addWorktree(root: string, folder: string, branch: string): Promise<string[]> {
  const repo = await withHooks(root)
  // Only here is the short name right: Git would detach HEAD at a full one.
  await checkOutWorktree(root, folder, branch, [], repo.settings)
  return repo.describeSkipped('post-checkout')
}

/** Checks out `commit` in the new `folder`, on no branch. No hook runs. */
export async function addDetachedWorktree(root: string, folder: string, commit: string) {
  await checkOutWorktree(root, folder, commit, ['--detach'])
}

/** The worktree gets every file, decrypted, also if `root` is a sparse checkout: a check may read any of them. */
async function checkOutWorktree(
  root: string,
  folder: string,
  revision: string,
  flags: string[] = [],
  settings: string[] = [],
): Promise<void> {
  const top = topOfWorktree(folder, root)
  const full = isSparseCheckout(root) ? FULL_CHECKOUT : []
  await git(root, ['worktree', 'add', '--quiet', ...flags, '--', top, revision], {
    settings: [...settings, ...full, ...(await listGitCryptSettings(root))],
  })
  await configureWorktree(root, folder)
}

/** The last step of adding the worktree in `folder`. It can be repeated after a kill. */
export async function configureWorktree(root: string, folder: string): Promise<void> {
  recordPrimary(requireProject(root))
  // It marks the project, also at a commit from before the project began.
  if (topOfWorktree(folder, root) !== folder)
    mkdirSync(join(folder, '.concorde'), { recursive: true })
  copyGitCryptKeys(root, folder)
  if (isSparseCheckout(root)) await dropSparseSettings(folder)
}

export interface WorktreeRemoval {
  /** A hook may have locked it, and Git locks a worktree until it has checked it out. */
  evenIfLocked?: boolean
  /** Does nothing if Git refuses, as when it lists no such worktree. */
  ignoreRefusal?: boolean
}

/** Deletes a worktree with all that is uncommitted in it. */
export async function removeWorktree(
  root: string,
  folder: string,
  { evenIfLocked, ignoreRefusal }: WorktreeRemoval = {},
): Promise<void> {
  // Unforced, Git refuses any worktree with submodules, and `submodule deinit` would edit shared settings.
  const force = ['--force', ...(evenIfLocked ? ['--force'] : [])]
  await git(root, ['worktree', 'remove', ...force, '--', topOfWorktree(folder, root)], {
    answers: ignoreRefusal ? [1, 128] : [],
  })
}
