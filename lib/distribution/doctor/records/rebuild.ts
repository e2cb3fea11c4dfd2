/** Rebuilds a damaged record from the other records, which repeat most of its facts. */

import { readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import taskShape, { type TaskRecord } from '#schemas/task'
import traceShape, { type TraceNode } from '#schemas/trace'
import { replaceFile, replaceJson } from '../../../base/files/files.ts'
import { readRecord, unlessDamaged } from '../../../base/files/stored.ts'
import type { Project } from '../../../base/project/project.ts'
import { recordFolders, statePath } from '../../../base/project/state-folders.ts'
import { backUpTask, backupsPath } from '../../../base/recovery/task-backups.ts'
import { buildBinding } from '../../../kernel/records/binding.ts'
import { resultIn } from '../../../kernel/records/runs.ts'
import { NO_USAGE, Trace } from '../../../kernel/records/trace.ts'
import { rebuildEscalations, rebuildTaskRecord } from './rebuild-task.ts'
import { isSoundRecord } from './stored-files.ts'

export interface Replacement {
  /** What the user gets and loses, in a sentence or two. */
  outcome: string
  /** What is moved aside, if that is more than the damaged file. */
  aside?: string
  write?(): void
}

type Planner = (project: Project, file: string) => Replacement | undefined

const PLANNERS: Record<string, Planner> = {
  'workspace.json': planBinding,
  'task.json': planTaskRecord,
  'trace.json': (_, file) => planWorkflow(file) ?? planTaskTrace(file) ?? planRunTrace(file),
  'status.json': planRunStatus,
  'update.json': (_, file) => rewritten(file, { state: 'unvalidated' }, 'It is rebuilt.'),
  'opening.json': (_, file) => ({
    outcome: 'If the interrupted task open left a branch, open the task under another name.',
    aside: unlessDamaged(() => readTask(dirname(file))) ? file : dirname(file),
  }),
  'decisions.md': () => ({ outcome: 'The task starts a new decision log.' }),
  'install-journal.json': () => ({
    outcome: 'The installation may be incomplete. Complete it with: concorde update',
  }),
  'commit-intent.json': () => ({
    outcome: 'A killed command may have left files uncommitted. List them with: git status',
  }),
}

export function planRebuild(project: Project, file: string): Replacement {
  const plan =
    planTaskCopy(project, file) ??
    planRoundJournal(file) ??
    PLANNERS[basename(file)]?.(project, file)
  return plan ?? { outcome: 'Concorde works without it.' }
}

/** The Git folder has a copy of a current task's main files. Each can replace the other. */
function planTaskCopy(project: Project, file: string): Replacement | undefined {
  const [parent, id] = [dirname(dirname(file)), basename(dirname(file))]
  if (parent === backupsPath(project)) {
    return {
      outcome: "It is copied again from the task's folder.",
      write: () => backUpTask(project, id),
    }
  }
  const copy = join(backupsPath(project), id, basename(file))
  if (parent !== statePath(project, 'tasks') || !isSoundRecord(copy)) return undefined
  return {
    outcome: 'It is restored as it was when Concorde last changed the task.',
    write: () => replaceFile(file, readFileSync(copy)),
  }
}

function planRoundJournal(file: string): Replacement | undefined {
  if (!dirname(file).endsWith('/concorde/apply')) return undefined
  const outcome =
    "The worktree may have part of a round. That folder has your earlier files in old/, and the round's in new/."
  return { outcome, aside: dirname(file) }
}

function planBinding(project: Project, file: string): Replacement | undefined {
  const root = dirname(dirname(file))
  const folders = recordFolders(project, 'tasks')
  const isOurs = (folder: string) => unlessDamaged(() => readTask(folder))?.worktree === root
  // If no task claims the worktree, a damaged task may. Reading them all then names that record.
  const folder = folders.find(isOurs) ?? folders.find((each) => readTask(each)?.worktree === root)
  const task = folder && readTask(folder)
  if (!task) return undefined
  return rewritten(
    file,
    buildBinding(project, task),
    `It is rebuilt from the record of the task ${task.id}.`,
  )
}

function planTaskRecord(project: Project, file: string): Replacement {
  const record = rebuildTaskRecord(project, dirname(file))
  if (!record) {
    const outcome =
      'Nothing can rebuild the task, so its whole folder is set aside. Its branch and worktree stay.'
    return { outcome, aside: dirname(file) }
  }
  const lost =
    'its reports, which the decision log still has, its main agent, its target branch, and the Issues that it resolves'
  return rewritten(file, record, `It is rebuilt, without ${lost}.`)
}

/** The steps' folders go too, because a new workflow would reuse their names. */
function planWorkflow(file: string): Replacement | undefined {
  if (!file.endsWith('/workspace/workflow/trace.json')) return undefined
  const outcome = "The workflow's whole folder is set aside. Run the workflow again from its start."
  return { outcome, aside: dirname(file) }
}

function planTaskTrace(file: string): Replacement | undefined {
  const task = unlessDamaged(() => readTask(dirname(file)))
  if (!task) return undefined
  const { id, modules, branch, base_commit, closed } = task
  const data = { escalations: rebuildEscalations(dirname(file)) }
  const node = buildNode({
    ...{ id, kind: 'task', started_at: task.created_at, ended_at: closed?.at ?? null },
    status: closed ? (closed.outcome === 'failed' ? 'failed' : 'ok') : 'running',
    outcome: closed?.outcome ?? null,
    error: closed?.errors[0] ?? null,
    metadata: { task: id, modules, branch, base_commit },
    content: { type_id: 'concorde-task-trace', schema_version: 1, data },
  })
  return node && rewritten(file, node, "It is rebuilt from the task's record and decision log.")
}

function planRunTrace(file: string): Replacement | undefined {
  const result = unlessDamaged(() => resultIn(dirname(file)))
  if (!result) return undefined
  const { run_id, kind, name, workspace, modules, status, error } = result
  const node = buildNode({
    ...{ id: run_id, kind: 'run', started_at: result.started_at, ended_at: result.finished_at },
    ...{ status, outcome: error?.code ?? status, error, content: null },
    metadata: { [kind]: name, modules, ...(workspace && { workspace }) },
  })
  return node && rewritten(file, node, "It is rebuilt from the run's result.")
}

/** A folder counts as a run only while it has this file. */
function planRunStatus(_: Project, file: string): Replacement | undefined {
  const id = Trace.readUnlessDamaged(dirname(file))?.node.id
  return rewritten(file, { run_id: id }, 'It is rebuilt.')
}

function buildNode(
  facts: Omit<TraceNode, 'schema_version' | 'usage' | 'artifacts' | 'references'>,
): TraceNode | undefined {
  const node = { schema_version: 1, ...facts, usage: NO_USAGE, artifacts: [], references: [] }
  return traceShape(node) ? node : undefined
}

function readTask(folder: string): TaskRecord | undefined {
  return readRecord(join(folder, 'task.json'), taskShape)
}

function rewritten(file: string, value: unknown, outcome: string): Replacement {
  return { outcome, write: () => replaceJson(file, value) }
}
