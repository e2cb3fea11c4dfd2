import type { TraceTree } from '#schemas/trace-tree'
import { readRejection } from '../records/rejection.ts'

/**
 * A round is recorded as `ok` once the worker's changes are applied, before they are judged. This adds
 * why they were not accepted. A worker counts as its last round.
 */
export function withVerdicts(node: TraceTree): TraceTree {
  const children = node.children?.map(withVerdicts) ?? []
  const rejection = node.status === 'ok' ? findRejection(node, children) : undefined
  return { ...node, rejection, children }
}

function findRejection({ kind, path }: TraceTree, children: TraceTree[]): TraceTree['rejection'] {
  const code = children.at(-1)?.rejection?.code
  if (kind === 'worker-run' && code) return { code }
  if (kind !== 'worker-round') return undefined
  const error = readRejection(path)
  if (error) return { code: error.code, error }
  return children.some(({ status }) => status === 'failed') ? { code: 'checks_failed' } : undefined
}
