/** The settings that Concorde passes to its extension inside pi. */
import type { Boundary } from '../../../base/ownership/levels.ts'
import { AGENT_FOLDER } from '../common/folders.ts'

export const RESULT_TOOL = 'concorde_result'

export const LAST_RESPONSE = 'last-response.json'

/** pi's own files, as they are named inside the view. */
export const PATHS_IN_VIEW = {
  agent: `${AGENT_FOLDER}/agent`,
  lastResponse: `${AGENT_FOLDER}/agent/${LAST_RESPONSE}`,
  cache: `${AGENT_FOLDER}/cache`,
  session: `${AGENT_FOLDER}/session`,
  extension: `${AGENT_FOLDER}/extension.mjs`,
  policy: `${AGENT_FOLDER}/policy.json`,
  /** The whole text of outputs that were cut for the model. Its tools may read this one. */
  outputs: '/run/outputs',
}

/** What the extension notes of the provider's last HTTP response. */
export interface LastResponse {
  status: number
  /** Only those that say how long to wait. */
  headers: Record<string, string>
  /** How many responses so far were errors. */
  failures: number
}

export interface Policy {
  /** As pi sees it. */
  root: string
  /** What stands before each of `PATHS_IN_VIEW`. */
  prefix: string
  boundary: Boundary
  /** `provider/id` */
  model: string
  systemPrompt: string
  resultSchema: object
  turnsLeft: number
  budgetLeft: number | null
  /** The command prefix that runs a tool without the network and without pi's own files. */
  sandboxCommand: string[]
  /** The variables that pi has, and its tools must not. */
  hiddenVariables: string[]
}
