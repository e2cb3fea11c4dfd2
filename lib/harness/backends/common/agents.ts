/** Code shared by the backends that know their agent. */

import type { Grant } from '#schemas/grant'
import { evidence, Refusal } from '../../../base/errors/refusal.ts'
import { isFile } from '../../../base/files/files.ts'
import { type InnerProgram, installedFile } from '../../../base/installation/installation.ts'
import { isObject, jsonOrUndefined } from '../../../base/json/json.ts'
import { writablePaths } from '../../../base/ownership/levels.ts'
import { type AgentName, backendMissing } from '../../../base/programs/agents.ts'
import { type ApiReport, classifyApiError } from './api-errors.ts'
import type { AgentOutcome } from './backend.ts'
import { validTime } from './retry-time.ts'

/**
 * Finds Concorde's hook or extension, which runs inside the agent and refuses tool calls outside
 * the grant.
 */
export function requireToolGuard({ bundle }: InnerProgram): string {
  const file = installedFile(bundle)
  if (isFile(file)) return file
  throw backendMissing(
    `the file that guards the agent's tools is missing: ${file}`,
    'Install Concorde into the project again with: concorde install',
  )
}

/** Which kinds of tool a worker gets, besides those that read. */
export function abilitiesOf(grant: Grant) {
  const canWrite = writablePaths(grant).length > 0
  return { canWrite, hasShell: canWrite && grant.task_type === 'implement' }
}

/** A parse that fails is slow, and an agent that has gone wrong may print very many other lines. */
export function parseEvent<Event extends { type: string }>(line: string): Event | undefined {
  const value = line.includes('"type"') ? jsonOrUndefined(line) : undefined
  return isObject(value) ? (value as Event) : undefined
}

export function agentFailed(
  agent: AgentName | 'acp',
  detail: string,
  stderr: string,
  remedy: string,
) {
  const shown = stderr ? [evidence('stderr', '', stderr)] : []
  const code = `${agent}_failed` as const
  return new Refusal({ code, reason: 'environment', detail, evidence: shown, remedy })
}

export function apiFailure(
  agent: AgentName | 'acp',
  report: ApiReport,
  stderr: string,
): Omit<AgentOutcome, 'usage'> {
  const apiError = classifyApiError(report)
  const { code, message, status } = apiError
  const words = status && !message.includes(`${status}`) ? `${status} ${message}` : message
  const remedy = "Check the login, and the model's id in the model map."
  const failure = agentFailed(agent, `the model's API failed: ${words}`, stderr, remedy)
  // Concorde's proxy answers with these two as well.
  const isFromProvider = !!status && status !== 403 && status !== 502
  const wasAnswered = isFromProvider || (code !== undefined && code !== 'api_unavailable')
  return { failure, apiError: { ...apiError, message: words }, wasAnswered }
}

/** A login that expires during a round is read again then, so only one that has expired is refused. */
export function requireUnexpired(expiresAt: unknown, path: string, remedy: string): void {
  const time = validTime(Number(expiresAt))
  if (time === undefined || time > Date.now()) return
  const fields = { reason: 'environment', remedy } as const
  const detail = `the login expired at ${new Date(time).toISOString()}`
  throw new Refusal({
    ...fields,
    code: 'login_expiring',
    detail: 'the stored login has expired',
    location: { path },
    causes: [new Refusal({ ...fields, code: 'login_expired', detail })],
  })
}
