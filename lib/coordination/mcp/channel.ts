/** Waking the session that the server belongs to, through Claude Code's channels. */
import { readIfPresent } from '../../base/files/files.ts'
import type { Connection } from '../../cli/mcp/tool.ts'

export const CHANNEL_CAPABILITY = { 'claude/channel': {} }

export const NO_CHANNEL =
  'This session has no channel to be woken by. Run the command in the background: it ends when the wait is over.'

/** Claude Code may have started us through a shell. */
const ANCESTORS = 3

/** The protocol does not tell whether the client listens, so its command line has to. */
export function hasChannel(serverName: string): boolean {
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

export async function wake(
  { notify, ended }: Connection,
  event: 'wait_done' | 'wait_failed' | 'merge_ended',
  content: string,
  meta: Record<string, string>,
): Promise<void> {
  if (ended.aborted) return
  // With the client gone there is nobody to tell, and the records have it all.
  await notify('notifications/claude/channel', { content, meta: { event, ...meta } }).catch(
    () => {},
  )
}
