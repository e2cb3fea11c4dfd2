import type { Usage } from '#schemas/trace'
import { agentFailed, apiFailure } from '../common/agents.ts'
import { type AgentOutcome, limitReached } from '../common/backend.ts'
import type { End } from './client/protocol.ts'
import type { AgentError, Facts, Setup } from './setup.ts'

/** The protocol's only error code that all agents share. */
const LOGIN_NEEDED = -32000

const LIMITS = { max_turns: 'turns', max_budget_usd: 'budget' }

export function readOutcome(
  setup: Setup,
  end: End,
  { usage, facts, stderr }: { usage: Partial<Usage>; facts: Facts; stderr: string },
): AgentOutcome {
  const { name, title } = setup
  const fail = (
    detail: string,
    remedy = `Check that ${title} is up to date, and works by itself.`,
  ) => ({
    usage,
    failure: agentFailed(name, detail, stderr, remedy),
  })
  const other = setup.findOtherModel?.(facts)
  if (other) {
    const remedy = 'Put that id in the model map, or choose a model that your account offers.'
    return fail(`${title} used the model ${other}, and not the one in the model map`, remedy)
  }
  switch (end.kind) {
    case 'result':
      return { usage, result: end.result }
    case 'limit':
      return {
        usage,
        failure: limitReached(end.limit, `the worker has used all its ${LIMITS[end.limit]}`),
      }
    case 'unfit':
      return fail(`${title} cannot do the job, since ${end.message}`, end.remedy)
    case 'exited':
      return fail(`${title} ${end.how} before it gave a result`)
    case 'stopped': {
      const message = `${title} ended its turn with "${end.reason}"`
      const label = end.reason === 'refusal' ? 'refusal' : setup.stopLabels?.[end.reason]
      return label
        ? { usage, ...apiFailure(name, { message, labels: [label] }, stderr) }
        : fail(message)
    }
    case 'error': {
      const report =
        (end.isInTurn && setup.readApiError(end, facts)) ||
        (end.code === LOGIN_NEEDED && { message: end.message, labels: ['authentication_error'] })
      if (!report) return fail(`${title} failed: ${describeError(end)}`)
      return { usage, ...apiFailure(name, report, stderr), hasProgressed: Boolean(usage.turns) }
    }
  }
}

export function describeError({ message, data }: AgentError): string {
  return data ? `${message}: ${JSON.stringify(data)}` : message
}

/** The HTTP status that an error's words name, as in "status 503" or "HTTP 429". */
export function findStatus(words: string): number | undefined {
  const [, status] =
    /\b(?:status(?:[ _]?code)?|HTTP|API Error)\W{0,3}([45]\d\d)\b/i.exec(words) ?? []
  return status ? Number(status) : undefined
}
