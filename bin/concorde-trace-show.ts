import { traceCommand } from '../lib/kernel/traces/command.ts'
import { cutAt } from '../lib/kernel/traces/depth.ts'
import { listFailures } from '../lib/kernel/traces/failures.ts'
import { findNode } from '../lib/kernel/traces/find.ts'
import { tracePage } from '../lib/kernel/traces/page.ts'
import { readWholeTree } from '../lib/kernel/traces/task-tree.ts'
import { treeText } from '../lib/kernel/traces/text.ts'
import { withVerdicts } from '../lib/kernel/traces/verdicts.ts'

export default traceCommand({
  name: 'trace show',
  summary: 'Print a task or a run with all that it started, its time and its cost',
  parameters: {
    node: {
      type: 'string',
      completes: 'traces',
      position: 'argument',
      help: "A task, a run, a worker run or a node's folder; by default this worktree's task.",
    },
    depth: {
      type: 'number',
      value: 'N',
      whole: true,
      help: 'Print only N levels below it. The tree and the page still list every error.',
    },
    format: {
      type: 'string',
      choices: ['json', 'tree', 'html'],
      help: 'How to print it; by default a tree on a terminal, and JSON in a pipe.',
    },
  },
  result: 'trace-tree',

  async run({ node, depth = Infinity, format }, { project }) {
    const tree = withVerdicts(readWholeTree(project, findNode(project, node)))
    const output = cutAt(tree, depth)
    if (format === 'html') return { output, text: tracePage(output, listFailures(tree)) }
    const isTree = format ? format === 'tree' : process.stdout.isTTY
    return { output, text: isTree ? treeText([output], listFailures(tree)) : undefined }
  },
})
