import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { TaskRecord, TaskState } from '#schemas/task'
import type { TaskRun, TaskShown } from '#schemas/task-shown'
import { git } from '../../base/git.ts'
import { findCommit } from '../../base/git-queries.ts'
import { compareBytes } from '../../base/paths.ts'
import type { Project } from '../../base/project.ts'
import { BINDING } from '../../kernel/binding.ts'
import { holderOf } from '../../kernel/locks.ts'
import { type RunRecord, readRun, runFoldersIn } from '../../kernel/runs.ts'
import { findTask } from './record.ts'

export async function showTask(project: Project, id: string): Promise<TaskShown> {
  const { record, folder, decisionLog, workspace } = findTask(project, id)
  const runs = runFoldersIn(workspace)
    .flatMap((each) => readRun(project, each) ?? [])
    .map(listedRun)
    .sort((left, right) => compareBytes(left.started_at, right.started_at))
  return {
    record: { ...record, state: await stateOf(project, record, runs) },
    runs,
    busy: holderOf(project, `workspaces/${id}`),
    decision_log: decisionLog,
    folder,
  }
}

function listedRun({ node, status }: RunRecord): TaskRun {
  const { operation, command, modules = [] } = node.metadata
  return {
    run_id: node.id,
    kind: operation ? 'operation' : 'command',
    name: String(operation ?? command),
    modules: modules as string[],
    status,
    started_at: node.started_at,
    finished_at: node.ended_at,
  }
}

/** The record stores only `open`. Whether work has begun is read from the facts, so it cannot be stale. */
async function stateOf(
  { primary }: Project,
  record: TaskRecord,
  runs: TaskRun[],
): Promise<TaskState> {
  if (record.state !== 'open') return record.state
  if (runs.length > 0) return 'active'
  const head = await findCommit(primary, `refs/heads/${record.branch}`)
  const hasCommits = head !== undefined && head !== record.base_commit
  return hasCommits || (await hasChanges(record.worktree)) ? 'active' : 'open'
}

async function hasChanges(worktree: string): Promise<boolean> {
  // Without its marker the folder is no worktree, and Git would answer for the checkout around it.
  if (!existsSync(join(worktree, '.git'))) return false
  // The binding is ours, also where the base commit does not ignore it.
  const args = ['status', '--porcelain', '-z', '--untracked-files=all', '--', `:!${BINDING}`]
  return (await git(worktree, args)) !== ''
}
