import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { replaceFile } from '../files/files.ts'
import { Scratch } from '../files/scratch.ts'
import { git, NO_HOOKS, UTF8_MESSAGE } from './call.ts'
import { checkOutMissingFiles } from './checkout.ts'
import { listConflictedPaths, listTrackedFilesNamed } from './list-files.ts'
import { findCommit } from './revisions.ts'
import { loadIndex } from './staging.ts'

/** Each flag overrides a setting with which Git would make another kind of merge. */
const MERGE = [
  ...['merge', '--no-ff', '--no-squash', '--strategy=ort'],
  ...['--no-autostash', '--no-edit', '--no-rerere-autoupdate'],
]

/** Merges `commit` into `branch`, which is checked out, with a merge commit. The user's hooks and signing apply. */
export async function createMergeCommit(
  root: string,
  branch: string,
  commit: string,
  message: string,
) {
  // No flag undoes `-s ours` or `-X ours` in this setting, and either would drop changes without a word.
  // Unlike -c, --config-env takes a branch with "=" in its name.
  const noOptions = `--config-env=branch.${branch}.mergeOptions=CONCORDE_MERGE_OPTIONS`
  const flags = ['--quiet', '--commit', '--no-log', '--cleanup=whitespace', '--message', message]
  await git(root, [noOptions, ...MERGE, ...flags, commit], {
    settings: [UTF8_MESSAGE],
    env: { CONCORDE_MERGE_OPTIONS: '' },
  })
}

/** The commit that is being merged, if a merge has begun and is not committed yet. */
export function findMergeHead(root: string): Promise<string | undefined> {
  return findCommit(root, 'MERGE_HEAD')
}

/** Ends an uncommitted merge, and leaves the index and the files as they are. */
export async function quitMerge(root: string): Promise<void> {
  await git(root, ['merge', '--quit'])
}

/**
 * The paths that would conflict if `commit` were merged into the commit `into`. The merge is tried in a
 * temporary worktree that the repository does not know of, and that has an object store of its own.
 * That worktree starts without files, so Git writes only those that the merge changes.
 */
export async function findMergeConflicts(gitFolder: string, into: string, commit: string) {
  using scratch = new Scratch()
  const [root, objects] = [scratch.folder('tree'), scratch.folder('objects')]
  replaceFile(join(root, '.git/commondir'), `${gitFolder}\n`)
  replaceFile(join(root, '.git/HEAD'), `${into}\n`)
  replaceFile(join(objects, 'info/alternates'), `${join(gitFolder, 'objects')}\n`)
  const trial = {
    root,
    env: { GIT_OBJECT_DIRECTORY: objects },
    settings: [NO_HOOKS, 'core.fsmonitor=', 'rerere.enabled=false'],
  }
  if (existsSync(join(gitFolder, 'reftable'))) {
    // There Git keeps a worktree's HEAD in a table, and does not read the file.
    mkdirSync(join(root, '.git/reftable'))
    await git(trial, ['update-ref', '--no-deref', 'HEAD', into])
  }
  await loadIndex(trial, 'HEAD')
  // The attributes choose the merge drivers, and Git reads them from disk.
  await checkOutMissingFiles(trial, await listTrackedFilesNamed(trial, '.gitattributes'))
  return await git(trial, [...MERGE, '--no-commit', commit]).then(
    (): string[] => [],
    async (failure) => {
      const conflicts = await listConflictedPaths(trial)
      return conflicts.length > 0 ? conflicts : Promise.reject(failure)
    },
  )
}
