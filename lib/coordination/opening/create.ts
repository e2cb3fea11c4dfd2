import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs'
import type { TaskRecord } from '#schemas/task'
import type { ErrorCode } from '../../base/errors/codes.ts'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { replaceFile, unlessMissing } from '../../base/files/files.ts'
import { foldersAbove } from '../../base/files/paths.ts'
import { unlessDamaged } from '../../base/files/stored.ts'
import { prepareHooks } from '../../base/git/hooks.ts'
import { findBranchCommit, tryDeleteBranch } from '../../base/git/refs.ts'
import { fillSubmodules } from '../../base/git/submodules.ts'
import { addWorktree, configureWorktree } from '../../base/git/worktrees.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import type { Project } from '../../base/project/project.ts'
import { topOfWorktree } from '../../base/project/subfolder.ts'
import { recordLocation } from '../../base/recovery/recover-project.ts'
import {
  ignoreSparseWorktrees,
  isSparseWorktree,
  updateWorktreeLink,
} from '../../base/recovery/sparse-worktrees.ts'
import { backUpTask } from '../../base/recovery/task-backups.ts'
import { writeBinding } from '../../kernel/records/binding.ts'
import { Trace } from '../../kernel/records/trace.ts'
import { pruneWithWarnings } from '../../kernel/traces/prune.ts'
import { removeUnopenedWorktree } from '../closing/remove-unopened.ts'
import { logHeader } from '../tasks/decision-log.ts'
import { taskPaths } from '../tasks/record.ts'
import {
  createTaskBranch,
  inspectWorktreeFolder,
  isBranchFromOpen,
  publishPendingRecord,
  writePendingRecord,
} from '../tasks/unfinished-open.ts'
import { findOverlapWarnings } from './overlap.ts'
import type { OpenPlan } from './plan.ts'

/**
 * Creates the task's branch, worktree, binding and records, and returns warnings. A failure undoes
 * all of it.
 */
export async function createTask(project: Project, plan: OpenPlan, signal: AbortSignal) {
  const { record, isResumed } = plan
  const newFolders = foldersAbove(topOfWorktree(record.worktree, project.root)).filter(
    (folder) => !existsSync(folder),
  )
  const runOrUndo = async <Value>(
    code: ErrorCode,
    detail: string,
    work: () => Value | Promise<Value>,
  ) => {
    try {
      return await work()
    } catch (cause) {
      // Never remove what an earlier, interrupted open created, because someone may have worked in
      // it.
      const kept = isResumed ? [] : await undoCreate(project, record, newFolders)
      if (signal.aborted) throw cancelled(signal)
      const retry = `Fix the cause, then run concorde task open ${record.id} again.`
      const remedy = [retry, ...kept].join(' ')
      throw new Refusal({ code, reason: 'environment', detail, remedy, causes: [asRefusal(cause)] })
    }
  }
  const writeFailure = "the task's records could not be written"
  await runOrUndo('binding_failed', writeFailure, () => writePendingRecord(project, record))
  // The checkout is slow, so look for overlaps and prune old traces at the same time.
  const warnings = await runOrUndo(
    'worktree_failed',
    `Git could not create the worktree ${record.worktree}`,
    async () => {
      if (!isResumed) await createTaskBranch(project, record)
      return Promise.all([
        createWorktree(project, plan),
        findOverlapWarnings(project, record, { root: project.root, at: record.base_commit }),
        pruneWithWarnings(project),
      ])
    },
  )
  await runOrUndo('binding_failed', writeFailure, () => writeRecords(project, record))
  unlessDamaged(() => {
    backUpTask(project, record.id)
    recordLocation(project)
    updateWorktreeLink(project, record.worktree)
  })
  return warnings.flat()
}

async function createWorktree(
  project: Project,
  { record, isResumed }: OpenPlan,
): Promise<string[]> {
  const { branch, worktree } = record
  const isComplete =
    existsSync(worktree) && (await inspectWorktreeFolder(project, record)) === 'complete'
  const kept = isResumed && !isComplete ? await removeUnopenedWorktree(project, record) : []
  if (isSparseWorktree(project, worktree)) ignoreSparseWorktrees(project)
  if (isComplete) await configureWorktree(project.root, worktree)
  const skippedHooks = isComplete ? [] : await addWorktree(project.root, worktree, branch)
  // Without this, the user's own commits there would skip hooks such as Husky's.
  await prepareHooks(worktree)
  return (await fillSubmodules(project.root, worktree))
    .filter(({ absence }) => absence)
    .map(
      ({ path, absence }) =>
        `the submodule ${path} is empty: ${absence}. If the task needs it, run in its worktree: git submodule update --init --recursive`,
    )
    .concat(kept, skippedHooks)
}

function writeRecords(project: Project, record: TaskRecord): void {
  const { id, goal, modules, branch, base_commit } = record
  const paths = taskPaths(project, id)
  writeBinding(project, record)
  replaceFile(paths.decisionLog, logHeader(id, goal))
  Trace.start(paths.folder, {
    id,
    kind: 'task',
    metadata: { task: id, modules, branch, base_commit },
  })
  publishPendingRecord(project, id)
}

/** Removes what this open has created, and returns a message for anything that it had to keep. */
async function undoCreate(
  project: Project,
  record: TaskRecord,
  newFolders: string[],
): Promise<string[]> {
  const { branch, base_commit } = record
  const isOwnBranch = await isBranchFromOpen(project, record)
  const kept = isOwnBranch ? await removeUnopenedWorktree(project, record) : []
  if (isOwnBranch && (await findBranchCommit(project.root, branch)) === base_commit) {
    await tryDeleteBranch(project.root, branch)
  }
  unlessMissing(() => rmSync(taskPaths(project, record.id).folder, { recursive: true }))
  for (const folder of newFolders) {
    if (unlessMissing(() => readdirSync(folder))?.length === 0) rmdirSync(folder)
  }
  return kept
}
