import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Merging } from '#schemas/task'
import { asRefusal, evidence, Refusal } from '../../base/errors/refusal.ts'
import { isDiskFull } from '../../base/files/disk-space.ts'
import { replaceFile, statIfPresent } from '../../base/files/files.ts'
import { git, gitList, runGit } from '../../base/git/run.ts'
import { listed } from '../../base/text/text.ts'
import { committedLogPath } from '../closing/history.ts'
import type { Locked } from '../closing/locks.ts'
import { changeRecord } from '../closing/records.ts'
import type { Task } from '../tasks/record.ts'
import { uncommittedIn } from '../tasks/uncommitted.ts'
import { attemptFolder } from './attempts.ts'
import { standingOf } from './standing.ts'

export interface Undone {
  /** The merge commit that was taken back. */
  undone: string | null
  /** What is still uncommitted in the primary checkout, being none of the merge's. */
  left: string[]
}

/** Puts the primary branch back and reopens the task. If it cannot, the task stays `merging`. */
export async function undoMerge(locked: Locked, merging: Merging): Promise<Undone> {
  const { root } = locked.project
  const { id } = locked.task.record
  const { commit, inProgress } = await standingOf(root, id, merging)
  try {
    if (commit && inProgress) throw foreignMerge()
    if (commit) await resetBranch(root, merging)
    if (inProgress === 'ours') {
      await restoreMergedPaths(locked, merging)
      await git(root, ['merge', '--quit'])
    }
  } catch (error) {
    const first = isDiskFull(error)
      ? 'Make room on the disk'
      : 'Put aside what is in the way, as with git stash'
    throw new Refusal({
      code: 'rollback_failed',
      reason: 'environment',
      explanation: 'an undo never overwrites uncommitted work',
      detail: `${merging.branch} could not be put back to ${merging.before}, so the task is still merging`,
      remedy: `${first}, then run: concorde task merge ${id} --abort`,
      causes: [asRefusal(error)],
    })
  }
  await changeRecord(locked, () => ({ state: 'open', merging: null }))
  return { undone: commit ?? null, left: await uncommittedIn(root) }
}

/** Undoes the merge, and gives `failure` with what that came to. */
export async function undoAfter(
  locked: Locked,
  merging: Merging,
  failure: Refusal,
): Promise<Refusal> {
  if (failure.code === 'merge_diverged') return failure
  try {
    const { left } = await undoMerge(locked, merging)
    const stays = left.length > 0 ? `; uncommitted work stays in ${listed(left)}` : ''
    const patch = setAsideFile(locked.task)
    const kept = existsSync(patch) ? [evidence('git', patch, 'what the undo overwrote')] : []
    return new Refusal({
      ...failure.fields,
      detail: `${failure.message}. Nothing is merged: ${merging.branch} is at ${merging.before}${stays}`,
      evidence: [...(failure.fields.evidence ?? []), ...kept],
    })
  } catch (error) {
    const { fields } = asRefusal(error)
    return new Refusal({ ...fields, causes: [failure, ...(fields.causes ?? [])] })
  }
}

/**
 * Makes the paths that the merge may have written what they were before it, and keeps what they held
 * as a patch. `git merge --abort` would also drop whatever else someone has staged meanwhile.
 */
export async function restoreMergedPaths({ project, task }: Locked, merging: Merging) {
  const { root } = project
  const { before, checked } = merging
  const { stdout: patch } = await runGit(root, ['diff-index', '--patch', '--binary', 'HEAD'])
  if (patch.length > 0) replaceFile(setAsideFile(task), patch)
  await dropConflicts(root)
  const names = (...args: string[]) => gitList(root, [...args, '-z', '--name-only'])
  const [differing, staged] = await Promise.all([
    names('diff-tree', '-r', before, checked),
    names('diff-index', '--cached', before),
  ])
  const ours = new Set([...differing, committedLogPath(merging.history)])
  const paths = staged.filter((path) => ours.has(path))
  if (paths.length === 0) return
  const restore = [
    'restore',
    `--source=${before}`,
    '--staged',
    '--worktree',
    '--no-recurse-submodules',
  ]
  await git(root, [...restore, '--pathspec-from-file=-', '--pathspec-file-nul'], {
    input: paths.map((path) => `:(literal)${path}\0`).join(''),
  })
}

export function setAsideFile(task: Task): string {
  return join(attemptFolder(task, 'merge'), 'set-aside.patch')
}

export async function unmergedPaths(root: string): Promise<string[]> {
  const stages = await gitList(root, ['ls-files', '-z', '--unmerged'])
  return [...new Set(stages.map((line) => line.slice(line.indexOf('\t') + 1)))]
}

/** Git restores no unmerged path that the source lacks. A folder here is a submodule's, and stays. */
async function dropConflicts(root: string): Promise<void> {
  const paths = await unmergedPaths(root)
  for (const file of paths.map((path) => join(root, path))) {
    if (!statIfPresent(file)?.isDirectory()) rmSync(file, { force: true })
  }
  const input = paths.map((path) => `${path}\0`).join('')
  if (input) await git(root, ['update-index', '--force-remove', '-z', '--stdin'], { input })
}

async function resetBranch(root: string, { before, after, history }: Merging): Promise<void> {
  // Until the merge commit is on record, the log may be written without being committed.
  if (after === null) rmSync(join(root, committedLogPath(history)), { force: true })
  // A file that a check only touched would pass for an edit.
  await git(root, ['update-index', '-q', '--refresh'], { answers: [1] })
  await git(root, ['reset', '--quiet', '--keep', '--no-recurse-submodules', before])
}

export function foreignMerge(code = 'foreign_merge'): Refusal {
  return new Refusal({
    code,
    reason: 'decision',
    detail: 'the primary checkout is in the middle of another Git merge, which is left alone',
    remedy: 'Give that one up with: git merge --abort, then run this command again.',
  })
}
