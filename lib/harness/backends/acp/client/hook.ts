/**
 * For an agent that cannot be made to ask through the protocol, but runs a hook in Codex's format before
 * each tool call. The same rules judge the call.
 */
import { appendFileSync, readFileSync } from 'node:fs'
import type { ToolCallUpdate } from '@agentclientprotocol/sdk'
import { Levels } from '../../../../base/ownership/levels.ts'
import { judgeCall } from './permission.ts'
import type { Job } from './protocol.ts'

const DENIED = 2
const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$/gm

const READERS =
  /^(?:cat|cd|cut|echo|file|find|grep|head|ls|nl|printf|pwd|rg|stat|tail|tr|true|wc)(?: |$)|^(?:sort|uniq)(?: -[cnru]+)*$|^sed -n (['"]?)[\d,$;p ]+\1(?: [^-\s]\S*)*$/
const RUNS_OR_WRITES = /(?:^|\s)(?:-exec|-ok|-delete|-fprint|-fls|--pre\b|--hostname-bin)/

/** Returns the hook's exit status. The client finds each refusal in `log`. */
export function runHook(job: Job, log: string): number {
  const { tool_name, tool_input } = JSON.parse(readFileSync(0, 'utf8'))
  const call = describeCall(tool_name, String(tool_input.command))
  const denial = judgeCall(call, { ...job, levels: new Levels(job.boundary) })
  if (!denial) return 0
  appendFileSync(log, `${JSON.stringify(denial)}\n`)
  console.error(denial.reason)
  return DENIED
}

export function describeCall(tool: string, command: string): ToolCallUpdate {
  const toolCallId = 'hook'
  if (tool !== 'apply_patch') return { toolCallId, kind: onlyReads(command) ? 'read' : 'execute' }
  const locations = [...command.matchAll(PATCHED_FILE)].map(([, path = '']) => ({ path }))
  return { toolCallId, kind: 'edit', locations }
}

/** Such an agent has no other tool for reading. Its sandbox and the audit hold whatever this misjudges. */
function onlyReads(command: string): boolean {
  // In quotes, only a substitution can still run something.
  const masked = command
    .replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs, (quoted) =>
      /^".*(?:\$\(|`)/s.test(quoted)
        ? '`'
        : quoted.replace(/[|&<>()`\n]|;(?!\s*\d)/g, '_').replaceAll(';', ','),
    )
    .replace(/ 2>(?:&1| ?\/dev\/null)/g, '')
  if (/[`<>()]/.test(masked) || RUNS_OR_WRITES.test(masked.replace(/['"\\]/g, ''))) return false
  return masked
    .split(/[|&;\n]+/)
    .map((part) => part.trim())
    .every((part) => part === '' || READERS.test(part))
}
