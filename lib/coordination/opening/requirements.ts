import { existsSync } from 'node:fs'
import { join, relative } from 'node:path'
import type { TaskRecord } from '#schemas/task'
import type { ErrorCode } from '../../base/errors/codes.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { statIfPresent } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'
import { matchIgnoreRules } from '../../base/git/ignore-rules.ts'
import { findCommit } from '../../base/git/revisions.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { findTop, topOfWorktree } from '../../base/project/subfolder.ts'
import { isSparseWorktree } from '../../base/recovery/sparse-worktrees.ts'
import { callCommand } from '../../cli/call.ts'
import { hasPart } from '../../cli/load.ts'
import { taskPaths } from '../tasks/record.ts'
import { inspectWorktreeFolder, isBeingOpened } from '../tasks/unfinished-open.ts'

/**
 * Refuses if the task's name, branch or folder is taken, or if Git would not ignore its worktree.
 * When resuming an interrupted open, the branch and worktree that it created are accepted.
 */
export async function requireFreeNameAndPath(
  project: Project,
  record: TaskRecord,
  isResumed: boolean,
): Promise<void> {
  const [root, worktree] = [findTop(project.root), topOfWorktree(record.worktree, project.root)]
  const { id, branch } = record
  const refuse = (code: ErrorCode, detail: string, remedy: string) =>
    new Refusal({ code, detail, remedy })
  const { file, folder } = taskPaths(project, id)
  if (existsSync(file)) {
    throw refuse(
      'task_exists',
      `the task ${id} already exists`,
      `Choose another name, or see it with: concorde task show ${id}`,
    )
  }
  if (!isResumed && (await findCommit(root, `refs/heads/${branch}`))) {
    throw refuse(
      'branch_exists',
      `the branch ${branch} already exists`,
      `Choose another name. To reuse the name of an ended task, first run: git branch -d ${branch}`,
    )
  }
  if (
    statIfPresent(worktree) &&
    !(isResumed && (await inspectWorktreeFolder(project, record)) !== 'foreign')
  ) {
    throw refuse(
      'path_exists',
      `${worktree} already exists`,
      'Move it away, or choose another folder with --path.',
    )
  }
  if (statIfPresent(folder) && !isBeingOpened(folder)) {
    throw refuse(
      'path_exists',
      `${folder} exists, but has no task record`,
      'Move it away, or choose another name.',
    )
  }
  const inside = `${relative(root, worktree)}/`
  const needsRule = isWithin(worktree, root) && !isSparseWorktree(project, worktree)
  if (needsRule && (await matchIgnoreRules(root, [inside])).size === 0) {
    const detail = `the worktree would be at ${inside} inside this checkout, and Git does not ignore that path`
    throw refuse(
      'worktree_not_ignored',
      detail,
      'Add its folder to .gitignore. For the default folder, concorde install does that.',
    )
  }
}

/** The worktree will be a checkout of the base commit, so the Modules must exist in that commit. */
export async function requireModules(
  root: string,
  { modules, base_commit }: TaskRecord,
): Promise<void> {
  if (!hasPart(root, 'spec')) return
  try {
    await callCommand({ root }, 'modules', { modules, at: base_commit })
  } catch (cause) {
    if (!(cause instanceof Refusal)) throw cause
    const commitFirst =
      'A task starts from a commit: if the Specs are not committed yet, commit them with .concorde/.'
    if (cause.code === 'unknown_module') {
      throw new Refusal({ ...cause.fields, remedy: `${cause.fields.remedy}. ${commitFirst}` })
    }
    // The cause advises creating the first Spec, which is wrong if the Specs are only uncommitted.
    const isUncommitted = cause.code === 'not_initialized' && existsSync(join(root, CONFIG))
    const remedy = 'Commit the Specs and .concorde/, which are not in any commit yet.'
    throw new Refusal({
      code: 'specs_unloadable',
      detail: `the base commit ${base_commit.slice(0, 12)} has no usable Specs`,
      remedy: commitFirst,
      causes: [isUncommitted ? new Refusal({ ...cause.fields, remedy }) : cause],
    })
  }
}

export function requireTextGoal(goal: string): void {
  if (!goal.includes('\0')) return
  throw new Refusal({
    code: 'invalid_input',
    detail: 'the goal has a NUL character, which no commit message or command line can hold',
    remedy: 'Remove that character, or spell it out as NUL.',
  })
}
