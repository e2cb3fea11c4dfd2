import { existsSync } from 'node:fs'
import { join, relative } from 'node:path'
import type { TaskRecord } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { statIfPresent } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'
import { matchIgnoreRules } from '../../base/git/ignore-rules.ts'
import { findCommit } from '../../base/git/revisions.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { callCommand } from '../../cli/call.ts'
import { hasPart } from '../../cli/load.ts'
import { taskPaths } from '../tasks/record.ts'
import { inspectWorktreeFolder, isBeingOpened } from '../tasks/unfinished-open.ts'

/**
 * Refuses a task whose name, branch or folder is taken, or whose worktree Git would see. What an
 * interrupted open has `begun` is not in the way.
 */
export async function requireFreeNameAndPath(
  project: Project,
  record: TaskRecord,
  isResumed: boolean,
): Promise<void> {
  const { root } = project
  const { id, branch, worktree } = record
  const refuse = (code: string, detail: string, remedy: string) =>
    new Refusal({ code, detail, remedy })
  const { file, folder } = taskPaths(project, id)
  if (existsSync(file)) {
    throw refuse(
      'task_exists',
      `the task ${id} exists`,
      `Choose another name, or see it with: concorde task show ${id}`,
    )
  }
  if (!isResumed && (await findCommit(root, `refs/heads/${branch}`))) {
    throw refuse(
      'branch_exists',
      `the branch ${branch} exists`,
      `Choose another name. An ended task leaves its branch: to use its name again, run: git branch -d ${branch}`,
    )
  }
  if (
    statIfPresent(worktree) &&
    !(isResumed && (await inspectWorktreeFolder(project, record)) !== 'foreign')
  ) {
    throw refuse(
      'path_exists',
      `${worktree} exists`,
      'Move it away, or name another place with --path.',
    )
  }
  if (statIfPresent(folder) && !isBeingOpened(folder)) {
    throw refuse(
      'path_exists',
      `${folder} exists, but holds no task record`,
      'Move it away, or choose another name.',
    )
  }
  const inside = `${relative(root, worktree)}/`
  if (isWithin(worktree, root) && (await matchIgnoreRules(root, [inside])).size === 0) {
    const detail = `the worktree would lie at ${inside} in this checkout, where Git does not ignore it`
    throw refuse(
      'worktree_not_ignored',
      detail,
      'Add its folder to .gitignore, as `concorde install` does for the default.',
    )
  }
}

/** The task's worktree will hold the base commit, so that is where its Modules must be. */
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
    // The cause's own remedy, a first Spec, would be refused here.
    const isUncommitted = cause.code === 'not_initialized' && existsSync(join(root, CONFIG))
    const remedy = 'Commit the Specs and .concorde/, which only the worktree has.'
    throw new Refusal({
      code: 'specs_unloadable',
      detail: `the base commit ${base_commit.slice(0, 12)} has no usable Specs`,
      remedy: commitFirst,
      causes: [isUncommitted ? new Refusal({ ...cause.fields, remedy }) : cause],
    })
  }
}
