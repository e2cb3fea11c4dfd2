import { traceCommand } from '../lib/kernel/traces/command.ts'
import { findNode } from '../lib/kernel/traces/find.ts'
import { tracePage } from '../lib/kernel/traces/page.ts'
import { treeText } from '../lib/kernel/traces/text.ts'
import { cutAt, readTree } from '../lib/kernel/traces/tree.ts'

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
    depth: { type: 'number', value: 'N', whole: true, help: 'Print only N levels below it.' },
    format: { type: 'string', choices: ['json', 'tree', 'html'], help: 'How to print it.' },
  },
  result: 'trace-tree',

  async run({ node, depth = Infinity, format }, { project }) {
    const output = cutAt(readTree(project, findNode(project, node)), depth)
    if (format === 'html') return { output, text: tracePage(output) }
    return { output, text: format === 'tree' ? treeText([output]) : undefined }
  },
})
