import type { TraceTree } from '#schemas/trace-tree'
import { listFailures } from './failures.ts'
import { flattened } from './tree.ts'

/** The same tree down to `depth` levels below its top. The sums still count what is left out. */
export function cutAt(tree: TraceTree, depth: number): TraceTree {
  const { children = [] } = tree
  if (depth > 0 || children.length === 0) {
    return { ...tree, children: children.map((child) => cutAt(child, depth - 1)) }
  }
  const nodes = children.flatMap(flattened).length
  const errors = children.flatMap((child) => listFailures(child)).length
  return { ...tree, children: [], omitted: { nodes, errors } }
}
