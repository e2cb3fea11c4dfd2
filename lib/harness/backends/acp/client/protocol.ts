/** What Concorde tells its ACP client, which runs inside the view, and what the client prints. */
import type { PromptResponse, ToolCallUpdate } from '@agentclientprotocol/sdk'
import type { Usage } from '#schemas/trace'
import type { Boundary } from '../../../../base/ownership/levels.ts'

/** All paths are as the agent sees them. */
export interface Job extends Habits {
  argv: string[]
  root: string
  prefix: string
  boundary: Boundary
  hasShell: boolean
  /** The conversation to go on with, its cost so far, and the messages that it lacks. */
  earlier?: { sessionId: string; cost: number; prompt: string }
  /** For a new conversation. */
  prompt: string
  resultSchema: object
  outputSchema: object | undefined
  turnsLeft: number
  budgetLeft: number | null
}

/** How one agent differs from the protocol's plainest reading. */
export interface Habits {
  /** Values to choose among the session's options. The client fails if one is not offered. */
  choices?: { category: 'model' | 'thought_level' | 'mode'; value: string }[]
  /** A folder that comes first on the agent's PATH. */
  programFolder?: string
  /** Paths in the project from which the agent would load settings, so that they must not exist. */
  projectSettings?: string[]
  /** Where it saves long outputs for the model to read. */
  outputFolder?: string
  /**
   * It ends a turn that failed like any other, with the error as its last words. Only an update whose
   * `_meta` has this value under these keys tells them apart.
   */
  failureMark?: { keys: string[]; value: string }
  /** It sends one `usage_update` for each reply of the model. */
  countsReplies?: boolean
  /** When it resumes a session, it sends the last `usage_update` again. */
  repeatsUsage?: boolean
  /** Without a title for the session, it would ask another model for one. */
  needsTitle?: boolean
  /** The file in which the client, run as the agent's hook, notes what it refuses. */
  hookLog?: string
  /** It announces each allowed edit with `fs/write_text_file`, and then writes the file itself. */
  announcesWrites?: boolean
  /** Commands that read and write the conversation as a file. `save` gets the session's id. */
  archive?: { file: string; load: string[]; save: string[] }
}

/** One line of the client's output, and of the transcript. */
export type ClientEvent =
  | { type: 'session'; id: string; isResumed: boolean }
  | { type: 'note' | 'prompt' | 'message' | 'thought'; text: string }
  | { type: 'tool_call'; call: ToolCallUpdate }
  | { type: 'tool_result'; call: ToolCallUpdate }
  | { type: 'refusal'; use: string; reason: string }
  | { type: 'usage'; usage: Partial<Usage>; sessionCost: number }
  | { type: 'turn'; response: PromptResponse }
  | { type: 'end'; end: End }

export type End =
  | { kind: 'result'; result: unknown }
  | { kind: 'limit'; limit: 'max_turns' | 'max_budget_usd' }
  /** The agent ended its turn for this `stopReason`. */
  | { kind: 'stopped'; reason: string }
  /** The agent answered a request with an error. `isInTurn` is false while the session is set up. */
  | { kind: 'error'; isInTurn: boolean; code?: number; message: string; data?: unknown }
  | { kind: 'unfit'; message: string; remedy: string }
  | { kind: 'exited'; how: string }

/** Ends the client's work. */
export class Ending extends Error {
  readonly end: End

  constructor(end: End) {
    super(end.kind)
    this.end = end
  }
}

export function print(event: ClientEvent): void {
  process.stdout.write(`${JSON.stringify(event)}\n`)
}
