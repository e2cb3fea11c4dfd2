/** `task wait` as the MCP tool `register_wait`, which answers at once and wakes the session later. */
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import type { Project } from '../../base/project/project.ts'
import { shellCommand } from '../../base/text/text.ts'
import type { McpClient } from '../../cli/context.ts'
import { type WaitRequest, waitFor } from '../waits/wait.ts'
import { hasChannel, NO_CHANNEL, wakeSession } from './channel.ts'

const FLAGS = ['until', 'rebound', 'run', 'lock'] as const

let registeredWaits = 0

export async function registerWait(project: Project, request: WaitRequest, client: McpClient) {
  const wait = (timeout?: number) => waitFor(project, { ...request, timeout }, client.ended)
  const already = await wait(0).catch(asRefusal)
  if (!(already instanceof Refusal)) return { registered: false, already }
  if (already.code !== 'wait_timeout') throw already

  const { task } = request
  const given = FLAGS.filter((flag) => request[flag]?.length)
  const flags = given.flatMap((flag) => [`--${flag}`, String(request[flag])])
  const command = shellCommand(['concorde', 'task', 'wait', ...(task ? [task] : []), ...flags])
  const channel = hasChannel(client)
  if (!channel) return { registered: false, channel, command, explanation: NO_CHANNEL }

  const meta = { wait: `wait-${++registeredWaits}`, ...(task && { task }) }
  void wait().then(
    (outcome) => wakeSession(client, 'wait_done', `${command}: ${JSON.stringify(outcome)}`, meta),
    (error) => wakeSession(client, 'wait_failed', `${command}: ${asRefusal(error).message}`, meta),
  )
  const waits_for = { task, ...Object.fromEntries(given.map((flag) => [flag, request[flag]])) }
  return { registered: true, wait: meta.wait, channel, waits_for }
}
