import type { TraceTree } from '#schemas/trace-tree'
import type { Link } from '../../base/errors/refusal.ts'
import { followMove } from './moved-paths.ts'
import { nameOf } from './words.ts'

export interface Failure {
  node: TraceTree
  error: Link
  /** Such as "implement r-… › worker › round 2 › check: test". */
  place: string
}

/** Every error of a trace, in the order of its nodes. One that was only passed up is listed where it arose. */
export function listFailures(node: TraceTree, above: string[] = []): Failure[] {
  const { kind, path, metadata, children = [] } = node
  const recorded = node.error ?? node.rejection?.error
  const error = recorded && followMove(recorded, path)
  const name = kind === 'worker-run' && above.length > 0 ? `${metadata.worker}` : nameOf(node)
  const names = [...above, name]
  const below = children.flatMap((child) => listFailures(child, kind === 'task' ? [] : names))
  if (!error || findFailure(below, error)) return below
  return [{ node, error, place: names.join(' › ') }, ...below]
}

/** The last failure that has this error. The advice may differ, since each level adds its own. */
export function findFailure(failures: Failure[], link: Link): Failure | undefined {
  const refsOf = ({ evidence }: Link) => evidence.map(({ ref }) => ref).join()
  return failures.findLast(
    ({ error }) =>
      error.code === link.code && error.detail === link.detail && refsOf(error) === refsOf(link),
  )
}
