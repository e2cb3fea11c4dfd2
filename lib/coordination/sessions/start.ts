import type { SessionPlan } from '#schemas/task-session'
import type { TaskSession } from '#schemas/task-shown'
import { Refusal } from '../../base/errors/refusal.ts'
import { readCurrentBranch } from '../../base/git/refs.ts'
import { remoteBranchName } from '../../base/git/remotes.ts'
import { findProgram } from '../../base/process/search-path.ts'
import { CONFINEMENT_VARIABLE, chosenConfinement } from '../../base/programs/confinement.ts'
import type { Project } from '../../base/project/project.ts'
import { readPullRequestSettings } from '../../base/project/pull-request-settings.ts'
import { findRemoteTarget } from '../../kernel/primary/target.ts'
import { requireNoMerge } from '../tasks/change.ts'
import { checkWorktreeNotMoved, remedyInWorktree } from '../tasks/missing-worktree.ts'
import { bindMain, requireSessionName } from '../tasks/rebind.ts'
import { lockRecord, requireUnendedTask, type Task } from '../tasks/record.ts'
import { sessionSummary } from '../tasks/show.ts'
import { isWorktree } from '../tasks/uncommitted.ts'
import { Claude, isAlive, sessionFailed } from './claude.ts'
import { buildFirstPrompt } from './prompt.ts'
import {
  readSessions,
  recordSession,
  recordUnknownSessions,
  refreshSession,
  sessionName,
} from './records.ts'
import { writeRuntimeFiles } from './runtime-files.ts'

export interface SessionRequest {
  task: string
  main: string
  model?: string
  permissionMode: string
}

/**
 * The programs that Claude Code's sandbox needs, with their packages. Without one, a session exits
 * silently.
 */
const SANDBOX_PACKAGES = { bwrap: 'bubblewrap', socat: 'socat' }

export async function startSession(
  project: Project,
  request: SessionRequest,
): Promise<TaskSession> {
  const { id } = requireStartableTask(project, request).record
  const claude = new Claude()
  await claude.requireLogin()
  requireSandbox()
  // Hold the lock until the session is recorded, so that a second start or a close cannot miss it.
  using _record = await lockRecord(project, id, 'concorde task session')
  const task = requireStartableTask(project, request)
  await requireNoLiveSession(task)
  const { command, cwd } = await prepareLaunch(project, task, request)
  const startedAt = new Date()
  const remedy = `Fix what Claude Code reports. If it asks for trust, run claude once in ${project.primary} and accept.`
  const sessionId = await claude.start(command.slice(1), cwd, remedy)
  const session = recordSession(task, sessionId, { ...request, startedAt })
  bindMain(task, startedAt.toISOString(), request.main)
  await refreshSession(session)
  return sessionSummary(session.trace)
}

/**
 * For --dry-run. It still writes the settings files, so that the printed command works as it is.
 */
export async function planSession(project: Project, request: SessionRequest): Promise<SessionPlan> {
  const { id } = requireStartableTask(project, request).record
  using _record = await lockRecord(project, id, 'concorde task session')
  return await prepareLaunch(project, requireStartableTask(project, request), request)
}

async function prepareLaunch(
  project: Project,
  task: Task,
  request: SessionRequest,
): Promise<SessionPlan> {
  const { main, model, permissionMode } = request
  const [runtime, branch] = await Promise.all([
    writeRuntimeFiles(task),
    nameTargetBranch(project, task),
  ])
  const command = [
    ...['claude', '--bg', '--name', sessionName(task)],
    ...['--settings', runtime.settings, '--mcp-config', runtime.mcp_config],
    ...['--permission-mode', permissionMode, ...(model ? ['--model', model] : [])],
    buildFirstPrompt(task, main, branch),
  ]
  return { command, cwd: task.record.worktree, ...runtime }
}

/** The branch that the session would merge into its own. */
async function nameTargetBranch({ primary }: Project, { record }: Task): Promise<string> {
  const remote =
    readPullRequestSettings(primary) && (await findRemoteTarget(primary, record.target_branch))
  return remote ? remoteBranchName(remote) : readCurrentBranch(primary)
}

function requireStartableTask(project: Project, { task: name, main }: SessionRequest): Task {
  requireSessionName(main)
  const task = requireUnendedTask(project, name)
  const { record } = task
  requireNoMerge(project, record.id)
  if (isWorktree(record.worktree)) return task
  throw (
    checkWorktreeNotMoved(project, record) ??
    new Refusal({
      code: 'missing_worktree',
      detail: `the task ${record.id} has no worktree for a session to work in`,
      remedy: remedyInWorktree(record, 'start it again'),
    })
  )
}

function requireSandbox(): void {
  if (!chosenConfinement().stopsWrites) {
    throw sessionFailed(
      'a task session works in the real worktree, so it needs a sandbox, and the confinement "copy" has none',
      `Use concorde task run instead, or unset ${CONFINEMENT_VARIABLE}.`,
    )
  }
  for (const [program, name] of Object.entries(SANDBOX_PACKAGES)) {
    if (findProgram(program)) continue
    throw sessionFailed(
      `${program}, which the sandbox of the session's shell needs, is not on PATH`,
      `Install it with: sudo apt-get install ${name} (or your distribution's package of that name).`,
    )
  }
}

async function requireNoLiveSession(task: Task): Promise<void> {
  await recordUnknownSessions(task)
  for (const session of readSessions(task)) {
    const listed = await refreshSession(session)
    if (!listed || !isAlive(listed)) continue
    throw new Refusal({
      code: 'session_running',
      reason: 'decision',
      detail: `the task ${task.record.id} already has the session ${session.id}, which is ${listed.state}`,
      remedy: `Send ${sessionName(task)} a message. To start a new session, first run: claude stop ${session.id}`,
    })
  }
}
