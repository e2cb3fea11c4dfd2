/** What `status` takes from traces: the runs, which of them are running, and what work they kept. */

import { existsSync } from 'node:fs'
import type { KeptWork } from '#schemas/kept-work'
import type { Link } from '#schemas/link'
import type { ActiveRun } from '#schemas/status'
import type { TraceTree } from '#schemas/trace-tree'
import { compareBytes } from '../../base/files/paths.ts'
import { measureBytes } from '../../base/files/walk.ts'
import { callCommand } from '../../cli/call.ts'
import { recordProblem, type Scope } from './scope.ts'

/** A run, a merge, a delivery or a session. `task` is null outside any task. */
export type Run = TraceTree & { task: string | null }

const RUN_KINDS = ['run', 'worker-run', 'merge', 'delivery', 'session']

/** The runs of a task, oldest first. */
export async function readTaskRuns(scope: Scope, task: string): Promise<Run[]> {
  const tree = await callCommand(scope, 'trace show', { node: task })
  return findRuns(tree)
    .map((run) => ({ ...run, task }))
    .sort(byStart)
}

export async function readUnboundRuns(scope: Scope): Promise<Run[]> {
  if (!scope.parts.includes('kernel')) return []
  const read = async () => {
    const nodes = await callCommand(scope, 'trace list', { unbound: true })
    const runs = nodes.filter(({ kind }) => RUN_KINDS.includes(kind))
    // The list leaves out the children, among which are the workers.
    const withWorkers = runs.map((run) =>
      isRunning(run) ? callCommand(scope, 'trace show', { node: run.path }) : run,
    )
    return (await Promise.all(withWorkers)).map((run) => ({ ...run, task: null }))
  }
  return (await read().catch(recordProblem(scope, 'the runs outside tasks'))) ?? []
}

export function listActiveRuns(runs: Run[]): ActiveRun[] {
  return runs
    .filter((run) => isRunning(run) && run.kind !== 'session')
    .sort(byStart)
    .map((run) => ({
      run_id: run.id,
      name: nameOf(run),
      task: run.task,
      started_at: run.started_at ?? '',
      workers: countRunningWorkers(run),
    }))
}

export async function readKeptWork(scope: Scope): Promise<KeptWork[]> {
  if (!scope.parts.includes('kernel')) return []
  const listing = callCommand(scope, 'trace list', { kept: true })
  return (await listing.catch(recordProblem(scope, 'the kept work')))?.kept ?? []
}

/** On a full disk, a run keeps its changed files in TMPDIR, and only its error says where. */
export function listWorkInTemporaryFolders(runs: Run[]): KeptWork[] {
  return runs.flatMap(({ id, task, error, started_at }) => {
    const paths = findEvidencePaths(error, ['files']).filter((path) => path.endsWith('-kept'))
    if (!error || paths.length === 0) return []
    const facts = { bytes: measureBytes(paths), kept_at: started_at ?? '' }
    return { id: null, kind: 'run', task, run_id: id, code: error.code, paths, ...facts }
  })
}

/** The patches and folders that the run's error names, unless the user has deleted them. */
export function findKeptPaths({ error }: Run): string[] {
  return findEvidencePaths(error, ['patch', 'files'])
}

function findEvidencePaths(error: Link | null, kinds: string[]): string[] {
  const named = flattenError(error)
    .flatMap(({ evidence }) => evidence)
    .filter(({ kind }) => kinds.includes(kind))
  return [...new Set(named.map(({ ref }) => ref))].filter((path) => existsSync(path))
}

/** An error followed by all its causes. */
export function flattenError(error: Link | null): Link[] {
  return error ? [error, ...error.causes.flatMap(flattenError)] : []
}

export function nameOf({ metadata, kind }: Run): string {
  return String(metadata.operation ?? metadata.command ?? kind)
}

export function isRunning({ status }: TraceTree): boolean {
  return status === 'running'
}

export function countRunningWorkers(node: TraceTree): number {
  if (node.kind === 'worker-run') return Number(isRunning(node))
  return (node.children ?? []).reduce((sum, child) => sum + countRunningWorkers(child), 0)
}

/** In milliseconds. A run that was killed has no end, so its last recorded step counts. */
export function findEndTime({ started_at, ended_at, children = [] }: TraceTree): number {
  return Math.max(Date.parse(ended_at ?? started_at ?? '') || 0, ...children.map(findEndTime))
}

/** A workflow's runs lie below its steps, not directly below the task. */
function findRuns(node: TraceTree): TraceTree[] {
  return RUN_KINDS.includes(node.kind) ? [node] : (node.children ?? []).flatMap(findRuns)
}

function byStart(left: Run, right: Run): number {
  return compareBytes(left.started_at ?? '', right.started_at ?? '')
}
