import { basename, join } from 'node:path'
import type { TraceNode } from '#schemas/trace'
import type { TraceTree } from '#schemas/trace-tree'
import { asRefusal } from '../../base/errors/refusal.ts'
import { compareBytes } from '../../base/files/paths.ts'
import { findLockHolder } from '../../base/locks/holders.ts'
import type { Project } from '../../base/project/project.ts'
import { listSubfolders, mayHave, readRun } from '../records/runs.ts'
import { NO_USAGE, Trace } from '../records/trace.ts'
import { sumUsage } from '../records/usage.ts'
import { ACTOR } from './command.ts'

/** The lock that is held for as long as a node of that kind is running. */
const LOCKS: Record<string, (node: TraceNode) => string> = {
  'worker-run': ({ id }) => `runs/${id}`,
  merge: ({ metadata }) => `attempts/${metadata.task}`,
  delivery: ({ metadata }) => `workspaces/${metadata.task}`,
}

export function isNode(folder: string): boolean {
  return mayHave(folder, 'trace.json')
}

/** The node in `folder` with all below it. One that cannot be read says so, and hides no other. */
export function readTree(project: Project, folder: string, isOrphan = false): TraceTree {
  const own = readNode(project, folder, isOrphan)
  // The host checks a worker's round after that has ended, and keeps the checks in its folder.
  const outlivesChildren = own.ended_at !== null && !own.kind.startsWith('worker-')
  const isOver = isOrphan || outlivesChildren || own.status === 'lost'
  const children = nodesBelow(folder).map((child) => readTree(project, child, isOver))
  return withChildren(own, children)
}

export function withChildren(own: Omit<TraceTree, 'rolled_up'>, children: TraceTree[]): TraceTree {
  const usages = [own.usage, ...children.map(({ rolled_up }) => ({ ...NO_USAGE, ...rolled_up }))]
  const { duration_seconds: _, ...rolled_up } = sumUsage(usages)
  return { ...own, rolled_up, children: children.toSorted(byStart) }
}

/** Each node before its children, as the lines of a tree run. */
export function flattened(tree: TraceTree): TraceTree[] {
  return [tree, ...(tree.children ?? []).flatMap(flattened)]
}

export function byStart(left: TraceTree, right: TraceTree): number {
  const start = ({ started_at }: TraceTree) => Date.parse(started_at ?? '')
  return start(left) - start(right) || compareBytes(left.path, right.path)
}

export function nodesBelow(folder: string): string[] {
  return listSubfolders(folder).flatMap((inner) => (isNode(inner) ? inner : nodesBelow(inner)))
}

function readNode(project: Project, path: string, isOrphan: boolean): Omit<TraceTree, 'rolled_up'> {
  try {
    const { node, status } = readNodeStatus(project, path, isOrphan)
    const { id, kind, outcome, started_at, ended_at, usage, metadata, references, error } = node
    const end = status === 'running' ? Date.now() : Date.parse(ended_at ?? '')
    const duration_seconds = Number.isNaN(end) ? null : (end - Date.parse(started_at)) / 1000
    const times = { started_at, ended_at, duration_seconds }
    const files = node.artifacts.map((artifact) => join(path, artifact.path))
    return { id, kind, path, status, outcome, ...times, usage, metadata, references, error, files }
  } catch (cause) {
    const error = asRefusal(cause).toLink({ level: 'component', actor: ACTOR })
    const identity = { id: basename(path), kind: 'unknown', path, status: 'unknown' } as const
    const times = { started_at: null, ended_at: null, duration_seconds: null }
    const facts = { usage: NO_USAGE, metadata: {}, references: [] }
    return { ...identity, outcome: error.code, ...times, ...facts, error }
  }
}

function readNodeStatus(project: Project, folder: string, isOrphan: boolean) {
  const node = Trace.read(folder)?.node
  if (!node) throw new Error(`${folder} was moved or removed while it was read`)
  if (node.status !== 'running') return { node, status: node.status }
  const run = node.kind === 'run' ? readRun(project, folder) : undefined
  const lock = LOCKS[node.kind]?.(node)
  const isLost = lock ? !findLockHolder(project, lock) : isOrphan
  return run ?? { node, status: isLost ? ('lost' as const) : node.status }
}
