/** The tools that read a record directly, because no command prints it. */

import { basename, dirname, join, resolve } from 'node:path'
import type { Binding } from '#schemas/binding'
import type { WorkflowReport } from '#schemas/workflow-report'
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { listIfPresent } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'
import { readStoredFile, unlessDamaged } from '../../base/files/stored.ts'
import { jsonOrUndefined } from '../../base/json/json.ts'
import { findLockHolder } from '../../base/locks/holders.ts'
import { requireProject } from '../../base/project/project.ts'
import { recordFolders, statePath } from '../../base/project/state-folders.ts'
import { defineTool } from '../../cli/mcp/tool.ts'
import { readBinding } from '../../kernel/records/binding.ts'
import { requireRun, resultIn } from '../../kernel/records/runs.ts'

export const RUN_RESULT = defineTool('trace show', {
  description: "Give a run's result, or its progress if it has not ended.",
  readOnly: true,
  own: { run: { type: 'string', required: true, help: "The run's id." } },
  answer({ root, own: { run } }) {
    const { folder, status, node } = requireRun(requireProject(root), run)
    const result = resultIn(folder) ?? null
    const progress = result ? undefined : readJsonIfPresent(join(folder, 'status.json'))
    return { run: node.id, running: status === 'running', result, progress }
  },
})

export const LOCKS = defineTool('task list', {
  description: "Tell who holds the merge lock and each task's workspace; null where nobody does.",
  readOnly: true,
  answer({ root }) {
    const project = requireProject(root)
    const ids = recordFolders(project, 'tasks').map((folder) => basename(folder))
    const workspaces = ids.map((id) => [id, findLockHolder(project, `workspaces/${id}`)] as const)
    return { merge: findLockHolder(project, 'merge'), workspaces: Object.fromEntries(workspaces) }
  },
  lists: ({ workspaces }) => [workspaces],
})

export const WORKFLOW_REPORT = defineTool('workflow report', {
  description: "Read a saved report of a task's workflow.",
  readOnly: true,
  own: {
    folder: {
      type: 'string',
      help: 'The "folder" that task_show gives, or its workspace/; by default this task\'s.',
    },
    number: { type: 'number', whole: true, minimum: 1, help: 'Which report; by default the last.' },
  },
  answer({ root, own }) {
    const folder = findWorkspaceFolder(root, own.folder ?? requireTaskBinding(root).traces)
    const reports = join(folder, 'workflow/reports')
    const saved = listIfPresent(reports).map(({ name }) => Number.parseInt(name, 10) || 0)
    const number = own.number ?? Math.max(1, ...saved)
    const path = join(reports, `${number}.json`)
    const report = readJsonIfPresent(path) as WorkflowReport | undefined
    if (report) return { folder, number, path, report }
    const remedy = "In the task's worktree, run: concorde workflow report"
    throw new Refusal({ code: 'no_report', detail: `there is no report at ${path}`, remedy })
  },
  lists: ({ report }) => [
    report.problems,
    report.pending,
    report.steps,
    report.decisions,
    report.notes,
  ],
})

export function requireTaskBinding(root: string): Binding {
  const binding = readBinding(root)
  if (binding) return binding
  throw new Refusal({
    code: 'unbound_worktree',
    detail: `${root} is not a task worktree`,
    remedy: 'Call this from the task\'s own session, or give "folder" if the tool takes it.',
  })
}

function findWorkspaceFolder(root: string, named: string): string {
  const project = requireProject(root)
  const folder = resolve(root, named)
  const parents = [statePath(project, 'tasks'), statePath(project, 'history')]
  if (parents.includes(dirname(folder))) return join(folder, 'workspace')
  if (parents.some((parent) => isWithin(folder, parent))) return folder
  throw usageError(`${folder} is not the folder of a task`, 'Give the "folder" of task_show.')
}

function readJsonIfPresent(file: string): unknown {
  return jsonOrUndefined(
    unlessDamaged(() => readStoredFile(file, 'record_unreadable'))?.toString() ?? '',
  )
}
