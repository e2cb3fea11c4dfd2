import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { shellCommand } from '../../base/text/text.ts'
import { checkInput } from '../../cli/input.ts'
import { loadCommand } from '../../cli/load.ts'
import type { Tool } from '../../cli/mcp/tool.ts'
import { type WaitRequest, waitFor } from '../waits/wait.ts'
import { NO_CHANNEL, wake } from './channel.ts'
import { changing, projectOf } from './relay.ts'

const FLAGS = ['until', 'rebound', 'run', 'lock'] as const

export function waitTool(channel: boolean): Tool {
  let registered = 0
  return {
    ...changing('task wait', ['task', ...FLAGS]),
    readOnly: true,
    description:
      'Be woken when a task is delivered, ends or is rebound, when a run ends, or when a lock is free. Give one of until, rebound, run and lock.',

    async answer(call) {
      const { parameters } = loadCommand('task wait').declaration
      const request = checkInput(call.values, parameters) as WaitRequest
      const wait = (timeout?: number) =>
        waitFor(projectOf(call), { ...request, timeout }, call.ended)
      const already = await wait(0).catch(asRefusal)
      if (!(already instanceof Refusal)) return { registered: false, already }
      if (already.code !== 'wait_timeout') throw already

      const command = commandFor(request)
      if (!channel) return { registered: false, channel, command, explanation: NO_CHANNEL }
      const meta = { wait: `wait-${++registered}`, ...(request.task && { task: request.task }) }
      void wait().then(
        (outcome) => wake(call, 'wait_done', `${command}: ${JSON.stringify(outcome)}`, meta),
        (error) => wake(call, 'wait_failed', `${command}: ${asRefusal(error).message}`, meta),
      )
      return { registered: true, wait: meta.wait, channel, waits_for: call.values }
    },
  }
}

function commandFor(request: WaitRequest): string {
  const flags = FLAGS.flatMap((flag) => {
    const value = String(request[flag] ?? '')
    return value ? [`--${flag}`, value] : []
  })
  return shellCommand([
    'concorde',
    'task',
    'wait',
    ...(request.task ? [request.task] : []),
    ...flags,
  ])
}
