import { resolve } from 'node:path'
import type { TaskRecord } from '#schemas/task'
import { Refusal } from '../../base/errors/refusal.ts'
import { futureRealPath } from '../../base/files/files.ts'
import type { Project } from '../../base/project/project.ts'
import { projectIn, taskBranchName, topOfWorktree } from '../../base/project/subfolder.ts'
import { findDefaultWorktree } from '../../base/recovery/sparse-worktrees.ts'
import { redact } from '../../base/secrets/known.ts'
import { shellCommand } from '../../base/text/text.ts'
import { findUnfinishedOpen } from '../tasks/unfinished-open.ts'
import { findStart } from './start.ts'

export interface OpenRequest {
  task: string
  goal: string
  modules: string[]
  allow: string[]
  resolves: string[]
  base?: string
  path?: string
  wait?: number
}

export interface OpenPlan {
  record: TaskRecord
  /**
   * Whether an interrupted `task open` already created the branch. Its base and path are then
   * reused.
   */
  isResumed: boolean
  warnings: string[]
}

/** Builds the record that the request would create now. It writes nothing. */
export async function planOpen(project: Project, request: OpenRequest): Promise<OpenPlan> {
  const { task: id, goal, allow, base, path } = request
  const earlier = await findUnfinishedOpen(project, id)
  const place = (top: string) => projectIn(resolve(top), project.root)
  const worktree =
    path === undefined && earlier
      ? earlier.worktree
      : place(path ?? findDefaultWorktree(project, id))
  const start = await findStart(project.root, base ?? earlier?.base_commit)
  const isPinned = earlier ? earlier.base_pinned : ![undefined, 'HEAD', start.target].includes(base)
  const now = new Date().toISOString()
  const record: TaskRecord = {
    schema_version: 6,
    id,
    goal: goal && redact(goal),
    modules: [...new Set(request.modules)],
    ...(allow.length > 0 && { allow }),
    branch: taskBranchName(project.root, id),
    worktree: futureRealPath(worktree),
    base_commit: start.commit,
    target_branch: earlier ? earlier.target_branch : start.target,
    ...(isPinned && { base_pinned: true }),
    main: null,
    main_session: null,
    mains: [],
    reports: [],
    resolves: [...new Set(request.resolves)],
    state: 'open',
    created_at: earlier?.created_at ?? now,
    updated_at: now,
    merging: null,
    closed: null,
  }
  if (earlier) requireSameStart(project, record, earlier)
  return {
    record,
    isResumed: earlier !== undefined,
    warnings: start.warning ? [start.warning] : [],
  }
}

function requireSameStart(
  { root }: Project,
  record: TaskRecord,
  { branch, base_commit, worktree }: TaskRecord,
): void {
  if (record.base_commit === base_commit && record.worktree === worktree) return
  const flags = shellCommand(['--base', base_commit, '--path', topOfWorktree(worktree, root)])
  throw new Refusal({
    code: 'branch_exists',
    detail: `an interrupted task open created the branch ${branch} with a different --base or --path`,
    remedy: `Choose another name, or finish it by repeating the command with: ${flags}`,
  })
}
