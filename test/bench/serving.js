import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { DISPATCHER, SYSTEM_PATH } from '../support/concorde.js'
import { keyOf } from './generate.js'

const TURNS = 20
const MOST = 3

/** The slowest of the running server's read tools, each at its fastest, beside a start of Node. */
export async function serving(project) {
  const task = 'served'
  project.concorde(['task', 'open', task, '--goal', 'Work', '--modules', `module.${keyOf(0)}`])
  const client = new Client({ name: 'bench', version: '1' })
  const env = { PATH: SYSTEM_PATH, ...project.env }
  await client.connect(
    new StdioClientTransport({
      command: DISPATCHER,
      args: ['project-mcp'],
      cwd: project.root,
      env,
    }),
  )
  const calls = {
    task_list: {},
    task_show: { task },
    trace_show: { node: task },
    issue_list: {},
    locks: {},
  }
  const times = []
  for (const [name, given] of Object.entries(calls)) {
    times.push(
      await fastest(async () => {
        const { isError, content } = await client.callTool({ name, arguments: given })
        if (isError) throw new Error(content[0].text)
      }),
    )
  }
  await client.close()
  const [own, node] = [Math.max(...times), await fastest(() => project.run(['node', '-e', '0']))]
  return {
    cells: [
      `${own.toFixed(0)} ms`,
      `node -e 0: ${node.toFixed(0)} ms`,
      `${(own / node).toFixed(2)}×`,
      `${MOST}×`,
    ],
    isMet: own / node <= MOST,
  }
}

async function fastest(work) {
  let best = Number.POSITIVE_INFINITY
  for (let turn = 0; turn < TURNS; turn++) {
    const began = performance.now()
    await work()
    best = Math.min(best, performance.now() - began)
  }
  return best
}
