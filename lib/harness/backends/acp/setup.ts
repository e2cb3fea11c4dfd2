/** What the `acp` backend needs to know of one agent. */
import type { PromptResponse } from '@agentclientprotocol/sdk'
import type { Usage } from '#schemas/trace'
import type { Environment } from '../../../base/process/environment.ts'
import type { AgentName } from '../../../base/programs/agents.ts'
import type { ApiReport } from '../common/api-errors.ts'
import { AGENT_FOLDER } from '../common/folders.ts'
import type { End, Habits } from './client/protocol.ts'

/** The folder of the agent's settings and sessions, as it is named inside the view. */
export const OWN_FOLDER = `${AGENT_FOLDER}/agent`

/** A `bash` that runs its command without the agent's variables, files and network. */
export const SHELL = `${AGENT_FOLDER}/bin/bash`

/** For one launch. Write every path as the agent sees it. */
export interface Setup {
  name: AgentName | 'acp'
  title: string
  argv: string[]
  /** `SHELL` gets none of these. */
  env: Environment
  /** To write into `OWN_FOLDER`. */
  files?: Record<string, string>
  /** The files and folders in `OWN_FOLDER` that hold the conversation. */
  kept: string[]
  habits: Habits
  /** What its error says of the model's API, if that is what failed. */
  readApiError(error: AgentError, facts: Facts): ApiReport | undefined
  /** What its stop reasons say of the model's API, as labels of an `ApiReport`. */
  stopLabels?: Record<string, string>
  /** Corrects the usage that it reported through the protocol. */
  readUsage?(reported: Partial<Usage>, facts: Facts): Partial<Usage>
  /** A model that has answered, if it is not the one asked for. */
  findOtherModel?(facts: Facts): string | undefined
}

export type AgentError = Extract<End, { kind: 'error' }>

export interface Facts {
  /** When the launch began, in milliseconds since 1970. */
  startedAt: number
  responses: PromptResponse[]
  /** What `habits.archive` saved. */
  archive: unknown
}
