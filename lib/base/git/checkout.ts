/** Writes files to disk from the index or a commit. Submodules stay as they are. */
import { mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isWithin } from '../files/paths.ts'
import { git, joinWithNul, literalPathspec, prefixOf, type Repo, rootOf } from './call.ts'
import type { Effect } from './effects.ts'
import { PrivateIndex } from './private-index.ts'
import { loadIndex } from './staging.ts'

/** Writes `paths`, which are not on disk, as the index has them. */
export function checkOutMissingFiles(repo: Repo, paths: string[]): Promise<void> {
  return checkOutIndex(repo, ['--index'], paths)
}

/** Writes `paths` below `folder` as a checkout of the index would, with filters and line ends applied. */
export async function exportIndexFiles(repo: Repo, paths: string[], folder: string): Promise<void> {
  const effect = isWithin(folder, rootOf(repo)) ? 'change' : 'none'
  const prefix = prefixOf(repo)
  if (!prefix) return checkOutIndex(repo, ['--force', `--prefix=${folder}/`], paths, effect)
  // Git writes each file at its whole path from the top.
  mkdirSync(folder, { recursive: true })
  const draft = mkdtempSync(join(folder, '.concorde-draft-'))
  try {
    await checkOutIndex(repo, ['--force', `--prefix=${draft}/`], paths, effect)
    for (const path of paths) {
      mkdirSync(dirname(join(folder, path)), { recursive: true })
      renameSync(join(draft, prefix, path), join(folder, path))
    }
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
}

/** Like `exportIndexFiles`, for the files of `commit`. */
export async function exportCommitFiles(
  root: string,
  commit: string,
  paths: string[],
  folder: string,
) {
  if (paths.length === 0) return
  using index = new PrivateIndex(root)
  await loadIndex(index, commit)
  await exportIndexFiles(index, paths, folder)
}

/** Makes `paths` what they are in `commit`, in the index and on disk. */
export async function restoreFiles(root: string, commit: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return
  const flags = [`--source=${commit}`, '--staged', '--worktree', '--no-recurse-submodules']
  await git(root, ['restore', ...flags, '--pathspec-from-file=-', '--pathspec-file-nul'], {
    input: joinWithNul(paths.map(literalPathspec)),
  })
}

/** Moves the current branch and its files to `commit`. It fails rather than overwrite an uncommitted edit. */
export async function resetKeepingEdits(root: string, commit: string): Promise<void> {
  // Without a refresh, Git would take a file that was only touched for an edit.
  await git(root, ['update-index', '-q', '--refresh'], { answers: [1] })
  await git(root, ['reset', '--quiet', '--keep', '--no-recurse-submodules', commit, '--'])
}

async function checkOutIndex(repo: Repo, flags: string[], paths: string[], effect?: Effect) {
  if (paths.length === 0) return
  await git(repo, ['checkout-index', ...flags, '-z', '--stdin'], {
    input: joinWithNul(paths),
    effect,
  })
}

/** Makes the index and the tracked files what HEAD has. Only for a worktree that holds nobody's work. */
export async function discardChanges(root: string): Promise<void> {
  await git(root, ['reset', '--quiet', '--hard', '--no-recurse-submodules'])
}
