/** The tools that read a record for which no command has a result of its own. */
import { dirname, join, resolve } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { listIfPresent, readIfPresent } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'
import { jsonOrUndefined } from '../../base/json/json.ts'
import { findLockHolder } from '../../base/locks/holders.ts'
import { statePath } from '../../base/project/state-folders.ts'
import type { Call, Tool } from '../../cli/mcp/tool.ts'
import { readBinding } from '../../kernel/records/binding.ts'
import { requireRun, resultIn } from '../../kernel/records/runs.ts'
import { readAllTasks } from '../tasks/read-all.ts'
import { invalidInput, projectOf, reading } from './relay.ts'

export const RUN_RESULT: Tool = {
  ...reading('trace show'),
  description: "Give a run's result, or what it is doing while it has none.",
  own: { run: { type: 'string', description: "The run's id." } },
  required: ['run'],
  answer(call) {
    const { folder, status, node } = requireRun(projectOf(call), String(call.values.run))
    const result = resultIn(folder) ?? null
    const progress = result ? undefined : jsonIn(join(folder, 'status.json'))
    return { run: node.id, running: status === 'running', result, progress }
  },
}

export const LOCKS: Tool = {
  ...reading('task list'),
  description: "Tell who holds the merge lock and each task's workspace; null where nobody does.",
  answer(call) {
    const project = projectOf(call)
    const ids = readAllTasks(project, 'tasks').tasks.map(({ record }) => record.id)
    const workspaces = ids.map((id) => [id, findLockHolder(project, `workspaces/${id}`)])
    return { merge: findLockHolder(project, 'merge'), workspaces: Object.fromEntries(workspaces) }
  },
}

export const WORKFLOW_REPORT: Tool = {
  ...reading('workflow report'),
  description: "Read a saved report of a task's workflow.",
  own: {
    folder: {
      type: 'string',
      description: 'The "folder" that task_show gives, or its workspace/; by default this task\'s.',
    },
    number: { type: 'integer', minimum: 1, description: 'Which report; by default the last.' },
  },
  answer(call) {
    const folder = workspaceOf(call)
    const reports = join(folder, 'workflow/reports')
    const saved = listIfPresent(reports).map(({ name }) => Number.parseInt(name, 10) || 0)
    const number = Number(call.values.number ?? Math.max(1, ...saved))
    const path = join(reports, `${number}.json`)
    const report = jsonIn(path)
    if (report) return { folder, number, path, report }
    const remedy = "In the task's worktree, run: concorde workflow report"
    throw new Refusal({ code: 'no_report', detail: `there is no report at ${path}`, remedy })
  },
}

function workspaceOf(call: Call): string {
  const project = projectOf(call)
  const named = call.values.folder ?? readBinding(project.root)?.traces
  if (named === undefined) throw unboundWorktree(project.root)
  const folder = resolve(project.root, String(named))
  const shelves = [statePath(project, 'tasks'), statePath(project, 'history')]
  if (shelves.includes(dirname(folder))) return join(folder, 'workspace')
  if (shelves.some((shelf) => isWithin(folder, shelf))) return folder
  throw invalidInput(`${folder} is no task's folder`, 'Give the "folder" of task_show.')
}

export function unboundWorktree(root: string): Refusal {
  const remedy =
    "Call this from the task's own session, or name its folder where the tool takes one."
  return new Refusal({ code: 'unbound_worktree', detail: `${root} is no task's worktree`, remedy })
}

function jsonIn(file: string): unknown {
  return jsonOrUndefined(readIfPresent(file)?.toString() ?? '')
}
