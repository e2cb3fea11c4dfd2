import type { TraceTree } from '#schemas/trace-tree'
import { asText, type Branch, drawTrees, table } from '../../cli/text/layout.ts'
import { COLUMNS, cellsOf, labelOf } from './words.ts'

export function treeText(trees: TraceTree[]): string {
  if (trees.length === 0) return 'No traces.\n'
  const labels = drawTrees(trees.map(branchOf))
  const rows = trees.flatMap(flattened).map((node, row) => [...cellsOf(node), labels[row] ?? ''])
  return asText(table([COLUMNS, ...rows]))
}

/** Each node before its children, as the lines of a tree run. */
export function flattened(tree: TraceTree): TraceTree[] {
  return [tree, ...(tree.children ?? []).flatMap(flattened)]
}

function branchOf(tree: TraceTree): Branch {
  return { label: labelOf(tree), children: (tree.children ?? []).map(branchOf) }
}
