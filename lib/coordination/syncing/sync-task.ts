/** Closes one task if it has landed, and otherwise brings it up to date. */

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { TaskRecord } from '#schemas/task'
import type { SyncedTask, SyncOutcome } from '#schemas/task-synced'
import { diffTrees } from '../../base/git/diff.ts'
import { readCommit } from '../../base/git/log.ts'
import { SUBMODULE_MODE } from '../../base/git/objects.ts'
import { findOperationInProgress } from '../../base/git/operations.ts'
import { readCurrentBranch } from '../../base/git/refs.ts'
import { isMergedInto } from '../../base/git/revisions.ts'
import { TASK_RUN_OPTIONS } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { findTop } from '../../base/project/subfolder.ts'
import { listed, shellCommand } from '../../base/text/text.ts'
import { isValidDelivery, listDeliveries } from '../../kernel/delivery/deliveries.ts'
import { mergedNote } from '../closing/context.ts'
import { endTask } from '../closing/end-task.ts'
import { findFreeHistoryKey } from '../closing/history.ts'
import type { LockedTask } from '../closing/locks.ts'
import { deliveryCommand, requireDelivery } from '../closing/require-delivery.ts'
import { updateTaskRecord } from '../closing/write-records.ts'
import { checkTarget, findTarget, type Target } from '../merge/target.ts'
import { removeMergeWorktree } from '../merge/worktree.ts'
import { PRIVATE_WORKTREE, undoInterruptedRecords } from '../publishing/commit-records.ts'
import { findLanding, type Landing } from '../publishing/landing.ts'
import { checkLogReadable } from '../tasks/decision-log.ts'
import { checkWorktreeNotMoved } from '../tasks/missing-worktree.ts'
import type { Task } from '../tasks/record.ts'
import { isWorktree, listUncommittedPaths } from '../tasks/uncommitted.ts'
import { fastForwardBranch } from './fast-forward.ts'
import { advanceBase, mergeSources, type Source } from './update-task.ts'

export interface TaskSync {
  project: Project
  task: Task
  /** Absent in a dry run. */
  locked?: LockedTask
  target: Source
  /** The task's own branch on the remote, if it is published and still there. */
  remote?: Source
  warnings: string[]
}

type Step = [outcome: SyncOutcome, detail: string, command?: string]

export async function syncTask(sync: TaskSync): Promise<SyncedTask> {
  const { project, task, locked, target } = sync
  const { primary: root } = project
  const { record } = task
  const { id } = record
  const refusal = checkWorktreeNotMoved(project, record) ?? checkLogReadable(task)
  if (refusal) throw refusal
  if (locked) {
    await undoInterruptedRecords(record)
    await removeMergeWorktree(root, record, PRIVATE_WORKTREE)
    await noteOtherPushes(sync)
  }
  const branch = await findTarget(root, record.branch)
  // This refuses, with the remedy for a deleted branch.
  if (!branch) throw await requireDelivery(root, record)
  const landing = await findLanding(project, record, branch.head, target.commit)
  const unfinished = await describeUnfinishedWork(record)
  if (landing?.newer.length === 0 && !unfinished) {
    await closeLandedTask(sync, landing)
    const detail = `it landed in ${target.name} as ${landing.commit.slice(0, 12)}`
    return { ...toResult(id, ['closed', detail]), landed: landing.commit }
  }

  const { step, head } = await updateBranch(sync, branch, landing, unfinished)
  const next = await findNextStep(sync, head)
  const [outcome, detail, command = next.command] = step
  const newer = landing?.newer.length ? `newer work in ${listed(landing.newer, 3)}` : 'newer work'
  const note = landing ? `a delivery has landed, but the task has ${newer}; ` : ''
  return {
    ...toResult(id, [outcome, note + detail, command]),
    landed: landing?.commit ?? null,
    needs_delivery: next.needsDelivery,
  }
}

export function toResult(task: string, [outcome, detail, command]: Step): SyncedTask {
  return { task, outcome, detail, landed: null, needs_delivery: false, command: command ?? null }
}

/** Remembered before they are merged, so that no later publish replaces them. */
async function noteOtherPushes({ project, task, remote }: TaskSync): Promise<void> {
  const { published } = task.record
  if (!published || published.shared || !remote || remote.commit === published.commit) return
  await updateTaskRecord({ project, task }, () => ({ published: { ...published, shared: true } }))
}

async function describeUnfinishedWork({ worktree, branch }: TaskRecord) {
  if (!isWorktree(worktree)) return undefined
  const operation = await findOperationInProgress(worktree)
  if (operation) return `a git ${operation} is in progress in its worktree`
  if ((await readCurrentBranch(worktree)) !== branch) return `its worktree is not on ${branch}`
  const paths = await listUncommittedPaths(worktree)
  return paths.length > 0 ? `it has uncommitted work in ${listed(paths, 3)}` : undefined
}

async function closeLandedTask(
  { project, task, locked, target, warnings }: TaskSync,
  landing: Landing,
) {
  if (!locked) return
  const ended = await endTask(locked, {
    ...{ by: 'close', outcome: 'merged', errors: [], landedAs: landing.commit },
    note: mergedNote(landing.delivery, target.name),
    history: findFreeHistoryKey(project, task.record),
  })
  warnings.push(...ended.warnings)
}

/** Returns what happened, and the commit that the branch is at afterwards. */
async function updateBranch(
  sync: TaskSync,
  branch: Target,
  landing?: Landing,
  unfinished?: string,
) {
  const { project, task, locked, target, remote, warnings } = sync
  const { primary: root } = project
  const { id, worktree } = task.record
  const unmoved = (...step: Step) => ({ step, head: branch.head })
  const gitThere = (...words: string[]) => shellCommand(['git', '-C', worktree, ...words])
  // After an amend or a rebase here, the remote branch has only the commits that those replaced.
  const { published } = task.record
  const hasOthersCommits = remote && (published?.shared || remote.commit !== published?.commit)
  const sources = [...(hasOthersCommits ? [remote] : []), { ...target, isTarget: true, landing }]
  const has = await Promise.all(
    sources.map(({ commit }) => isMergedInto(root, commit, branch.head)),
  )
  if (unfinished && (landing || has.includes(false))) {
    return unmoved(
      'uncommitted',
      `${unfinished}. Commit or discard that, and sync again`,
      gitThere('status'),
    )
  }
  const { commit, merged, conflicts } = await mergeSources(
    project,
    task.record,
    branch.head,
    sources,
    !locked,
  )
  if (conflicts.length > 0) {
    const detail = `it conflicts with ${merged.at(-1)} in ${listed(conflicts, 3)}. Merge by hand, and deliver again`
    return unmoved('conflict', detail, merged.map((name) => gitThere('merge', name)).join(' && '))
  }
  if (commit !== branch.head) {
    const changes = await diffTrees(findTop(root), branch.head, commit)
    const blocker = await checkTarget(root, branch, changes)
    if (blocker) return unmoved('uncommitted', blocker.message, gitThere('status', '--ignored'))
    if (locked) await fastForwardBranch(project, branch, commit)
    if (changes.some(({ mode }) => mode === SUBMODULE_MODE)) {
      warnings.push(
        `A submodule of ${id} has a new commit. Check it out with: ${gitThere('submodule', 'update')}`,
      )
    }
  }
  if (locked) await advanceBase(project, task, commit, target.commit)
  const step: Step =
    merged.length > 0
      ? ['updated', `merged ${merged.join(' and ')}`]
      : ['current', `it has all of ${target.name}`]
  return { step, head: commit }
}

async function findNextStep({ project, task: { record, folder } }: TaskSync, head: string) {
  const { primary: root } = project
  const { id, branch, base_commit, worktree, published } = record
  const place = { root, workspace: id, branch }
  if (await isValidDelivery(place, await readCommit(root, head))) {
    const command = published?.commit === head ? undefined : `concorde task publish ${id}`
    return { needsDelivery: false, command }
  }
  const needsDelivery =
    published !== undefined || (await listDeliveries(place, base_commit, head)).length > 0
  // A delivery alone would leave the workers' review out of date.
  const command = existsSync(join(folder, TASK_RUN_OPTIONS))
    ? `concorde task run ${id} --publish`
    : `${deliveryCommand(root)} ${shellCommand(['--root', worktree])} && concorde task publish ${id}`
  return { needsDelivery, command: needsDelivery ? command : undefined }
}
