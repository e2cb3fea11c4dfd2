import type { Grant } from '#schemas/grant'
import type { Network } from '#schemas/network'
import type { Usage } from '#schemas/trace'
import type { Limits, Reasoning } from '#schemas/workers'
import { Refusal } from '../../../base/errors/refusal.ts'
import type { Scratch } from '../../../base/files/scratch.ts'
import type { InnerProgram } from '../../../base/installation/installation.ts'
import type { Environment } from '../../../base/process/environment.ts'
import type { AgentFacts } from '../../../base/programs/agents.ts'
import type { Project } from '../../../base/project/project.ts'
import type { Secret } from '../../../base/secrets/secrets.ts'
import type { Mount } from '../../../kernel/sandbox/mounts.ts'
import type { SandboxPaths } from '../../../kernel/sandbox/paths.ts'
import type { Access } from '../../view/view.ts'
import type { AgentActivity } from './activity.ts'
import type { ApiError } from './api-errors.ts'

export const ALL_LEVELS: Reasoning[] = ['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']

/** One kind of agent. `Id` is how the model map identifies a model for it. */
export interface Backend<Id = string> {
  /** Absent if the model map names the program. */
  agent?: AgentFacts
  /** An example id, shown when the model map has none. */
  placeholderId: Id
  /** The reasoning levels. Concorde refuses any other, because the agents would only warn. */
  levels: Reasoning[]
  /** The hook or extension that refuses tool calls outside the grant. */
  toolGuard?: InnerProgram
  /** Asks the agent on this machine for its models. */
  listModels?(): Promise<ModelListing>
  /** The path of the program that it would start for this id. Refuses if there is none. */
  findProgram(id: Id): string
  /** Finds the agent and its login on this machine, or refuses. It does not launch the agent. */
  prepare(settings: AgentSettings<Id>): Promise<Agent>
}

export interface ModelListing {
  ids: string[]
  /** True if the agent accepts only these ids. */
  isComplete: boolean
}

export interface AgentSettings<Id = string> {
  /** The project's name for the model. */
  model: string
  id: Id
  /** The `network` of the model's entry in the model map. */
  network?: Network
  /** Null leaves it to the agent. */
  reasoning: string | null
  limits: Required<Limits>
  grant: Grant
  project: Project
}

export interface Agent {
  /** What the agent needs in its view, besides the grant. */
  access: Access
  /** The keys and tokens that the agent is given. */
  secrets: Secret[]
  /** Where in the model map the user allows more hosts, and what stands there now. */
  networkSetting: { place: string; value?: Network }
  login?: AgentLogin
  launch(request: LaunchRequest): Launch
}

export interface AgentLogin {
  /** What the user can do if the provider rejects it. */
  remedy: string
  /** Reads it again for later launches. Returns its secrets if it has changed, or refuses. */
  reload(): Promise<Secret[] | undefined>
}

/** One launch of the agent. A round has several if the model's API fails temporarily. */
export interface LaunchRequest {
  root: string
  grant: Grant
  worker: string
  round: number
  /** All that the worker has been told, oldest first. The last is new. */
  messages: string[]
  resultSchema: object
  /** The part of it that describes `output`, if the caller gave one. */
  outputSchema: object | undefined
  turnsLeft: number
  budgetLeft: number | null
  /** A folder that lasts between rounds, in which the backend may keep its conversation. */
  conversation: string
  scratch: Scratch
  /**
   * Where the agent sees `root`, its home and its mounts. Concorde rewrites a launch's `argv`, `env` and
   * `input` for the agent, and the agent's output lines for the backend. The backend rewrites the rest:
   * the files that it writes for the agent, what it sends later, and a conversation that it keeps.
   */
  paths: SandboxPaths
}

export interface Launch {
  argv: string[]
  input: string
  env: Environment
  mounts: Mount[]
  /** Takes a line of the agent's stdout. Returns the line to add to the transcript, if any. */
  handleLine(line: string): string | undefined
  /** What a line of its output says that the agent is doing. */
  readActivity(line: string): AgentActivity[]
  /** What it has used so far, as far as it has said. */
  measureUsage?(): Partial<Usage>
  /** True if the agent must be stopped at once, because it runs without its shell sandbox. */
  mustStop?(): boolean
  /** True once the agent should get SIGINT, so that it ends and reports what it has used. */
  mustInterrupt?(): boolean
  /** True once the agent has given its result or been interrupted, even if it has not exited. */
  isFinished(): boolean
  /** `exitCode` is absent if Concorde stopped the agent. */
  finish(exitCode: number | undefined, stderr: string): AgentOutcome
}

export interface AgentOutcome {
  usage: Partial<Usage>
  /** The worker result as the agent gave it, unchecked. */
  result?: unknown
  /** The result was inferred from plain text, so it has no `output`. */
  isPlainText?: boolean
  /** The program printed nothing, so it counts as `ok` only if it changed something. */
  isSilent?: boolean
  failure?: Refusal
  /** Present if the failure is that of the model's API. */
  apiError?: ApiError
  /** The model completed a turn before the failure. */
  hasProgressed?: boolean
  /** How often the agent itself repeated a request. */
  ownRetries?: number
  /** The provider itself answered with an error, so the network is not the cause. */
  wasAnswered?: boolean
}

export function limitReached(limit: keyof Limits, detail: string): Refusal {
  const remedy = `Split the work, or raise limits.${limit} in .concorde/workers.json.`
  const code = limit === 'timeout_seconds' ? 'worker_timeout' : 'worker_limit_reached'
  return new Refusal({ code, reason: 'exhausted', detail, remedy })
}
