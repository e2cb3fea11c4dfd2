import type { TraceTree } from '#schemas/trace-tree'
import { withoutControlCodes } from '../../base/terminal/printable.ts'
import { count } from '../../base/text/text.ts'
import { asText, type Branch, drawTrees, linesOf, table } from '../../cli/text/layout.ts'
import type { Failure } from './failures.ts'
import { flattened } from './tree.ts'
import { COLUMNS, cellsOf, labelOf } from './words.ts'

/** Of each error. The page and the JSON have all of it. */
const MOST_LINES = 12

export function treeText(trees: TraceTree[], failures: Failure[] = []): string {
  if (trees.length === 0) return 'No traces.\n'
  const labels = drawTrees(trees.map(branchOf))
  const rows = trees.flatMap(flattened).map((node, row) => [...cellsOf(node), labels[row] ?? ''])
  return asText([...table([COLUMNS, ...rows]), ...failures.flatMap(describeFailure)])
}

function branchOf(tree: TraceTree): Branch {
  return { label: labelOf(tree), children: (tree.children ?? []).map(branchOf) }
}

function describeFailure({ place, error }: Failure): string[] {
  const lines = linesOf(withoutControlCodes(error.detail))
  const rest = lines.length - MOST_LINES
  const shown = [
    ...lines.slice(0, MOST_LINES),
    ...(rest > 0 ? [`and ${count(rest, 'more line')}`] : []),
    ...error.evidence.flatMap(({ kind, ref }) => (kind === 'check' ? `log: ${ref}` : [])),
  ]
  return ['', `${place}: ${error.code}`, ...shown.map((line) => `  ${line}`)]
}
