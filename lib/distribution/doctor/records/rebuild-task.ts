/** Recovers a task's facts from its binding, its trace and its decision log. */

import { basename, dirname, join } from 'node:path'
import bindingShape from '#schemas/binding'
import escalationShape, { type Escalation } from '#schemas/escalation'
import taskShape, { type TaskRecord } from '#schemas/task'
import type { TraceNode } from '#schemas/trace'
import { readRecord, readStoredFile, unlessDamaged } from '../../../base/files/stored.ts'
import { listOtherWorktrees } from '../../../base/git/worktrees.ts'
import { jsonOrUndefined } from '../../../base/json/json.ts'
import { WORKTREES } from '../../../base/project/file-names.ts'
import type { Project } from '../../../base/project/project.ts'
import { statePath } from '../../../base/project/state-folders.ts'
import { projectIn } from '../../../base/project/subfolder.ts'
import { BINDING } from '../../../kernel/records/binding.ts'
import { Trace } from '../../../kernel/records/trace.ts'

const ESCALATION = /^## Escalated to the (main agent|developer), (\S+)$.*?^```json$(.*?)^```$/gms

/** Undefined if neither the binding nor the trace can be read. */
export function rebuildTaskRecord(project: Project, folder: string): TaskRecord | undefined {
  const [id = ''] = basename(folder).split('.')
  const node = Trace.readUnlessDamaged(folder)?.node
  const binding = [project.root, ...listOtherWorktrees(project)]
    .map((root) => unlessDamaged(() => readRecord(join(root, BINDING), bindingShape)))
    .find((each) => each?.traces === join(folder, 'workspace'))
  const { modules, branch, base_commit } = binding ?? node?.metadata ?? {}
  const now = new Date().toISOString()
  const hasEnded = dirname(folder) === statePath(project, 'history')
  const closed = hasEnded ? rebuildClosing(node, basename(folder)) : null
  const record = {
    ...{ schema_version: 6, id, modules, branch, base_commit },
    goal: binding?.goal ?? /^Goal: (.*)/m.exec(readLog(folder))?.[1] ?? '(lost)',
    ...(binding?.allow && { allow: binding.allow }),
    worktree: binding?.root ?? projectIn(join(project.primary, WORKTREES, id), project.primary),
    ...{ main: null, main_session: null, mains: [], reports: [], resolves: [] },
    state: closed?.state ?? 'open',
    created_at: node?.started_at ?? now,
    updated_at: now,
    merging: null,
    closed,
  }
  return taskShape(record) ? record : undefined
}

/** The decision log has the whole error chain of each escalation as JSON. */
export function rebuildEscalations(folder: string): Escalation[] {
  return [...readLog(folder).matchAll(ESCALATION)].flatMap(([, to, at, json = ''], index) => {
    const by = to === 'developer' ? 'main-agent' : 'task-session'
    const escalation = { number: index + 1, at, by, error: jsonOrUndefined(json) }
    return escalationShape(escalation) ? escalation : []
  })
}

function rebuildClosing(node: TraceNode | undefined, history: string) {
  return {
    state: node?.outcome === 'failed' ? 'failed' : 'closed',
    ...{ outcome: node?.outcome, at: node?.ended_at, errors: node?.error ? [node.error] : [] },
    ...{ note: null, primary_commit: null, worktree_removed: true, history },
  }
}

function readLog(folder: string): string {
  const file = join(folder, 'decisions.md')
  return unlessDamaged(() => readStoredFile(file, 'record_unreadable'))?.toString() ?? ''
}
