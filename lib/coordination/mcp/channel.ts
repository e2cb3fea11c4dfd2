/** Waking the session that the server belongs to, through Claude Code's channels. */
import { readIfPresent } from '../../base/files/files.ts'
import type { McpClient } from '../../cli/context.ts'

export const NO_CHANNEL =
  'This session has no channel to be woken by. Run the command in the background: it ends when the wait is over.'

/** How many parent processes to search, since Claude Code may have started the server through a shell. */
const ANCESTORS = 3

/** The protocol does not tell whether the client listens, so this looks for the flag on its command line. */
export function hasChannel({ serverName }: McpClient): boolean {
  const forced = process.env.CONCORDE_CHANNEL
  if (forced === '0' || forced === '1') return forced === '1'
  let pid = String(process.ppid)
  for (let level = 0; level < ANCESTORS; level++) {
    const read = (file: string) => readIfPresent(`/proc/${pid}/${file}`)?.toString() ?? ''
    const words = read('cmdline').split(/[\0=,]/)
    if (words.some((word) => /^--(?:dangerously-load-development-)?channels$/.test(word))) {
      const isUnattended = words.some((word) => ['-p', '--print', '--bg'].includes(word))
      return words.includes(`server:${serverName}`) && !isUnattended
    }
    pid = /^PPid:\s*(\d+)/m.exec(read('status'))?.[1] ?? '0'
  }
  return false
}

export async function wakeSession(
  { notify, ended }: McpClient,
  event: 'wait_done' | 'wait_failed' | 'merge_ended',
  content: string,
  meta: Record<string, string>,
): Promise<void> {
  if (ended.aborted) return
  // If the client has gone, the outcome is still in the task's records.
  await notify('notifications/claude/channel', { content, meta: { event, ...meta } }).catch(
    () => {},
  )
}
