import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Binding } from '#schemas/binding'
import type { TaskRecord } from '#schemas/task'
import { cancellation, cancelled } from '../../base/cancellation.ts'
import { asRefusal, Refusal } from '../../base/errors.ts'
import { realPathAhead, replaceFile, replaceJson, unlessMissing } from '../../base/files.ts'
import { git } from '../../base/git.ts'
import { requireCommit } from '../../base/git-queries.ts'
import { foldersAbove } from '../../base/paths.ts'
import type { Project } from '../../base/project.ts'
import { BINDING } from '../../kernel/binding.ts'
import { lockPrimary } from '../../kernel/primary.ts'
import { stateFolder } from '../../kernel/records.ts'
import { Trace } from '../../kernel/trace.ts'
import { WORKTREES } from '../../kernel/worktrees.ts'
import { logOpening } from './decision-log.ts'
import { requireTaskName } from './name.ts'
import { requireModules, requireRoom } from './preflight.ts'
import { taskPaths } from './record.ts'

export interface OpenRequest {
  task: string
  goal: string
  modules: string[]
  base?: string
  path?: string
  wait?: number
}

/** Makes a task's branch, worktree, binding and records: all of them, or none. */
export async function openTask(project: Project, request: OpenRequest): Promise<TaskRecord> {
  const { task, wait } = request
  requireTaskName(task)
  const draft = await draftRecord(project, request)
  await requireModules(project.root, draft)
  await requireRoom(project, draft)

  // From here on, Ctrl-C ends the wait or Git, and leaves us to take back what was made.
  const signal = cancellation()
  // A merge may move HEAD, or undo itself, so the base is read again with merges held off.
  using _merging = await lockPrimary(project, {
    holder: 'concorde task open',
    task,
    waitSeconds: wait,
    signal,
  })
  const record = await draftRecord(project, request)
  if (record.base_commit !== draft.base_commit) await requireModules(project.root, record)
  await requireRoom(project, record)

  const { root } = project
  const newFolders = foldersAbove(record.worktree).filter((folder) => !existsSync(folder))
  const undoable = (code: string, detail: string) => async (cause: unknown) => {
    await undo(project, record, newFolders)
    if (signal.aborted) throw cancelled(signal)
    const remedy =
      'Put right what the cause names, then open the task again. Nothing of it is left.'
    throw new Refusal({ code, reason: 'environment', detail, remedy, causes: [asRefusal(cause)] })
  }
  const { branch, worktree, base_commit } = record
  await git(root, ['worktree', 'add', '--quiet', '-b', branch, '--', worktree, base_commit]).catch(
    undoable('worktree_failed', `Git could not make the worktree ${worktree}`),
  )
  await writeRecords(project, record).catch(
    undoable('binding_failed', "the task's records could not be written"),
  )
  return record
}

async function draftRecord(project: Project, request: OpenRequest): Promise<TaskRecord> {
  const { task: id, goal, base = 'HEAD', path = join(project.root, WORKTREES, id) } = request
  const now = new Date().toISOString()
  return {
    schema_version: 6,
    id,
    goal,
    modules: [...new Set(request.modules)],
    branch: `concorde/${id}`,
    worktree: realPathAhead(resolve(path)),
    base_commit: await requireCommit(project.root, base),
    main: null,
    main_session: null,
    mains: [],
    reports: [],
    resolves: [],
    state: 'open',
    created_at: now,
    updated_at: now,
    merging: null,
    closed: null,
  }
}

async function writeRecords(project: Project, record: TaskRecord): Promise<void> {
  const { id, goal, modules, branch, worktree, base_commit } = record
  stateFolder(project, 'tasks')
  const paths = taskPaths(project, id)
  const binding: Binding = {
    schema_version: 2,
    workspace: id,
    root: worktree,
    branch,
    base_commit,
    goal,
    modules,
    traces: paths.workspace,
    concorde: join(project.root, '.concorde'),
  }
  replaceJson(join(worktree, BINDING), binding)
  replaceFile(paths.decisionLog, logOpening(id, goal))
  Trace.start(paths.folder, {
    id,
    kind: 'task',
    metadata: { task: id, modules, branch, base_commit },
  })
  // Last, since the task exists once its record does.
  replaceJson(paths.file, record)
}

/** Takes back as much as was made. None of it existed before, so nothing of the user's can go. */
async function undo(
  project: Project,
  { id, branch, worktree }: TaskRecord,
  newFolders: string[],
): Promise<void> {
  const ifThere = { answers: [1, 128] }
  // Forced twice, since a hook may have locked it.
  await git(project.root, ['worktree', 'remove', '--force', '--force', '--', worktree], ifThere)
  await git(project.root, ['branch', '--delete', '--force', branch], ifThere)
  unlessMissing(() => rmSync(taskPaths(project, id).folder, { recursive: true }))
  for (const folder of newFolders) {
    if (unlessMissing(() => readdirSync(folder))?.length === 0) rmdirSync(folder)
  }
}
