import { resolve } from 'node:path'
import type { ToolCallUpdate } from '@agentclientprotocol/sdk'
import { futureRealPath } from '../../../../base/files/files.ts'
import { isWithin } from '../../../../base/files/paths.ts'
import type { Levels } from '../../../../base/ownership/levels.ts'
import { explainRefusal, STOP_ADVICE } from '../../common/explain-refusal.ts'
import { AGENT_FOLDER } from '../../common/folders.ts'
import type { Job } from './protocol.ts'

export type Rules = Pick<Job, 'root' | 'prefix' | 'hasShell' | 'outputFolder'> & { levels: Levels }

export interface Denial {
  /** What was refused, such as "an edit". */
  use: string
  reason: string
}

const NO_SHELL =
  'This job has no shell. If you can read files only through commands, use cat, sed -n, ls, find, grep or rg.'

/** Says why the agent may not make this call, or returns undefined if it may. */
export function judgeCall(call: ToolCallUpdate, rules: Rules): Denial | undefined {
  const deny = (use: string, reason: string | undefined) => (reason ? { use, reason } : undefined)
  const paths = pathsOf(call)
  const findReason = (explain: (path: string) => string | undefined) =>
    [...new Set(paths.flatMap((path) => explain(path) ?? []))].join('\n')
  switch (call.kind) {
    case 'edit':
    case 'delete':
    case 'move': {
      if (paths.length === 0) return deny('an edit', `The edit names no file. ${STOP_ADVICE}`)
      const { levels, root, prefix } = rules
      return deny(
        'an edit',
        findReason((path) => explainRefusal(levels, root, 'write', path, prefix)),
      )
    }
    case 'read':
    case 'search':
      return deny(
        'a read',
        findReason((path) => explainUnreadable(path, rules)),
      )
    case 'execute':
      return deny('a command', rules.hasShell ? undefined : `${NO_SHELL} ${STOP_ADVICE}`)
    case 'think':
      return undefined
    default:
      return deny('a tool', `Workers do not get this tool. ${STOP_ADVICE}`)
  }
}

export function pathsOf({ locations, content }: ToolCallUpdate): string[] {
  const changed = (content ?? []).flatMap((part) => (part.type === 'diff' ? part.path : []))
  return [...new Set([...(locations ?? []).map(({ path }) => path), ...changed])]
}

function explainUnreadable(path: string, { levels, root, prefix, outputFolder }: Rules) {
  const real = futureRealPath(resolve(root, path))
  if (outputFolder && isWithin(real, outputFolder)) return undefined
  // A search would go down from there to the agent's login.
  if (isWithin(prefix + AGENT_FOLDER, real))
    return `${path} is outside the worktree. ${STOP_ADVICE}`
  return explainRefusal(levels, root, 'read', path, prefix)
}
