import type { Grant } from '#schemas/grant'
import type { Usage } from '#schemas/trace'
import type { Limits, Reasoning } from '#schemas/workers'
import { Refusal } from '../../../base/errors/refusal.ts'
import type { Scratch } from '../../../base/files/scratch.ts'
import type { InnerProgram } from '../../../base/installation/installation.ts'
import type { Environment } from '../../../base/process/environment.ts'
import type { Mount } from '../../../kernel/bubblewrap/mounts.ts'
import type { Access } from '../../view/view.ts'

export const ALL_LEVELS: Reasoning[] = ['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']

/** All that Harness knows of one kind of agent. `Id` is what the model map holds for a model on it. */
export interface Backend<Id = string> {
  /** Shows the form of an id, where the map lacks one. */
  placeholderId: Id
  /** The agents only warn about a level that they do not know, so any other is refused. */
  levels: Reasoning[]
  /** The agent's own layer of the boundary. */
  toolGuard?: InnerProgram
  /** Asks the agent on this machine for its models. */
  listModels?(): ModelListing
  /** Finds the agent and its login on this machine, or refuses. It starts nothing. */
  prepare(settings: AgentSettings<Id>): Agent
}

export interface ModelListing {
  ids: string[]
  /** Whether the agent takes no other id. */
  isComplete: boolean
}

export interface AgentSettings<Id = string> {
  id: Id
  /** Null leaves it to the agent. */
  reasoning: string | null
  limits: Required<Limits>
  grant: Grant
}

export interface Agent {
  /** What the agent needs in its view, besides the grant. */
  access: Access
  /** Values that must reach no record. */
  secrets: string[]
  launch(request: LaunchRequest): Launch
}

/** One start of the agent. A round has several when the model fails for a moment. */
export interface LaunchRequest {
  root: string
  grant: Grant
  worker: string
  round: number
  /** All that the worker has been told, oldest first. The last is new. */
  messages: string[]
  resultSchema: object
  turnsLeft: number
  budgetLeft: number | null
  /** A lasting folder in which the backend may keep its conversation. */
  conversation: string
  scratch: Scratch
  redact(text: string): string
}

export interface Launch {
  argv: string[]
  input: string
  env: Environment
  mounts: Mount[]
  /** Takes a line of the agent's stdout, and gives the transcript's line for it, if it gets one. */
  handleLine(line: string): string | undefined
  /** Whether the agent has shown that it must not go on for a moment longer. */
  mustStop?(): boolean
  /** Whether the agent has said all that it will, even if it does not exit. */
  isFinished(): boolean
  /** `exitCode` is absent when the agent was ended from outside. */
  finish(exitCode: number | undefined, stderr: string): AgentOutcome
}

export interface AgentOutcome {
  usage: Partial<Usage>
  /** The worker result as the agent gave it, unchecked. */
  result?: unknown
  /** The result was inferred from plain text, so it has no `output`. */
  isPlainText?: boolean
  /** The result was inferred from silence, so it stands only if something changed. */
  isSilent?: boolean
  failure?: Refusal
  /** The failure may pass if the agent is started again. */
  isTransient?: boolean
}

export function limitReached(limit: keyof Limits, detail: string): Refusal {
  const remedy = `Split the work, or raise limits.${limit} in .concorde/workers.json.`
  const code = limit === 'timeout_seconds' ? 'worker_timeout' : 'worker_limit_reached'
  return new Refusal({ code, reason: 'exhausted', detail, remedy })
}
