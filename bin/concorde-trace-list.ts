import type { StateFolder } from '../lib/base/project/state-folders.ts'
import { listKeptWork } from '../lib/kernel/kept/list.ts'
import { traceCommand } from '../lib/kernel/traces/command.ts'
import { topFolders } from '../lib/kernel/traces/find.ts'
import { treeText } from '../lib/kernel/traces/text.ts'
import { byStart, readTree } from '../lib/kernel/traces/tree.ts'

export default traceCommand({
  name: 'trace list',
  summary: 'List the traces of the current tasks, with their time and cost',
  parameters: {
    history: { type: 'switch', help: 'Also those of the tasks that have ended.' },
    unbound: { type: 'switch', help: 'Also the runs outside any task.' },
    kept: {
      type: 'switch',
      help: 'Instead, list the kept work that exists nowhere else, as JSON.',
    },
    format: {
      type: 'string',
      choices: ['json', 'tree'],
      help: 'How to print them; by default a tree on a terminal, and JSON in a pipe.',
    },
  },
  result: 'trace-list',
  resultWith: { kept: 'KeptList' },

  async run({ history, unbound, kept, format }, { project }) {
    if (kept) return { output: { kept: await listKeptWork(project) } }
    const shelves: StateFolder[] = ['tasks']
    if (history) shelves.push('history')
    if (unbound) shelves.push('unbound', 'lobby')
    const output = topFolders(project, shelves)
      .map((folder) => ({ ...readTree(project, folder), children: undefined }))
      .sort(byStart)
    const isTree = format ? format === 'tree' : process.stdout.isTTY
    return { output, text: isTree ? treeText(output) : undefined }
  },
})
