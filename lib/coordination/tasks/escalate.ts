import type { Escalation } from '#schemas/escalation'
import { codeFromData } from '../../base/errors/codes.ts'
import { type Link, type Reason, Refusal } from '../../base/errors/refusal.ts'
import { chainText } from '../../base/errors/text.ts'
import { prettyJson } from '../../base/json/json.ts'
import { Trace } from '../../kernel/records/trace.ts'
import { appendToLog } from './decision-log.ts'
import { readEscalations } from './escalations.ts'
import type { Task } from './record.ts'

/** What the escalating agent adds to the errors that it received. */
export interface EscalationRequest {
  by: Escalation['by']
  code: string
  detail: string
  reason: Reason
  explanation: string
  attempt: string[]
  option: string[]
  recommendation?: string
}

const LEVELS = {
  'task-session': { actor: 'task session', receiver: 'the main agent' },
  'main-agent': { actor: 'main agent', receiver: 'the developer' },
}

/** Records the chain in the task's log and trace. Call it with the record's lock held. */
export function escalate(
  task: Task,
  at: string,
  request: EscalationRequest,
  causes: Link[],
): Escalation {
  const { id, created_at } = task.record
  const { by, attempt: attempts, option: options, recommendation: remedy = '', ...fields } = request
  requireCode(request.code)
  const { actor, receiver } = LEVELS[by]
  const own = new Refusal({
    ...fields,
    code: codeFromData(fields.code),
    attempts,
    options,
    remedy,
    causes,
  })
  const error = own.toLink({ level: by, actor: `${actor} (task ${id})` })

  const earlier = readEscalations(task)
  const escalation = { number: earlier.length + 1, at, by, error }
  const json = `\`\`\`json\n${prettyJson(error)}\`\`\``
  appendToLog(task, `Escalated to ${receiver}`, at, `${chainText(error)}\n\n${json}`)
  const trace =
    Trace.read(task.folder) ??
    Trace.start(task.folder, { id, kind: 'task', startedAt: new Date(created_at) })
  trace.note({ escalations: [...earlier, escalation] })
  return escalation
}

function requireCode(code: string): void {
  if (/^[a-z][a-z0-9_]*$/.test(code)) return
  throw new Refusal({
    code: 'invalid_error',
    detail: `--code must start with a letter and use only a-z, 0-9 and "_", but got "${code}"`,
    remedy: 'Write it like spec_decision, and put the description in --detail.',
  })
}
