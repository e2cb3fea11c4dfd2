import type { ErrorCode } from '../base/errors/codes.ts'
import type { Refusal } from '../base/errors/refusal.ts'
import type { InnerProgram } from '../base/installation/installation.ts'
import type { Part } from '../base/parts.ts'
import type { Context, McpClient } from './context.ts'

/** One flag or argument. Parsing, `--help`, `--stdin` and the man page are all driven by these. */
export interface Parameter {
  /** `list` repeats; `ids` repeats and also splits at commas; `pairs` repeats, with two words each time. */
  type: 'string' | 'number' | 'switch' | 'list' | 'ids' | 'pairs'
  help: string
  /** The placeholder in usage lines, such as `FILE`. */
  value?: string
  required?: boolean
  choices?: readonly string[]
  /** What a shell offers for it, where neither `choices` nor the placeholder tells. */
  completes?: Completable
  /** The error code for a wrong value, if it is not `invalid_command`. */
  refusal?: ErrorCode
  /** For a number: the least value, and whether fractions are refused. */
  minimum?: number
  whole?: boolean
  /** The man page that describes it, for one that a whole family of commands takes. */
  page?: string
  /** Given by position, not by flag. A `command` is a list that follows `--`. */
  position?: 'argument' | 'command'
}

export type Completable =
  | ('modules' | 'tasks' | 'issues' | 'revisions' | 'parts' | 'schemas' | 'pages')
  | ('runs' | 'worker-runs' | 'traces' | 'kept-work' | 'operations' | 'agents')
  | ('files' | 'folders' | 'programs' | 'nothing')

export type Parameters = Record<string, Parameter>

type Word<P> = P extends { choices: readonly (infer Choice)[] } ? Choice : string
type Single<P> = P extends { type: 'number' } ? number : Word<P>
type ValueOf<P> = P extends { type: 'switch' }
  ? boolean
  : P extends { type: 'pairs' }
    ? [string, string][]
    : P extends { type: 'list' | 'ids' }
      ? Word<P>[]
      : P extends { required: true }
        ? Single<P>
        : Single<P> | undefined

/** What a command receives for the parameters that it declared. */
export type Input<Declared extends Parameters> = {
  -readonly [Name in keyof Declared]: ValueOf<Declared[Name]>
}

export interface Reply {
  /** The JSON value for stdout; absent when stdout belongs to a program that the command ran. */
  output?: unknown
  /** What `--format` asked for in place of the JSON. */
  text?: string
  /** Words for a person, on stderr. */
  message?: string
  /** For an error: what a terminal shows in place of `message` and the JSON. */
  shortMessage?: string
  exitCode?: number
}

export interface Declaration<Declared extends Parameters = Parameters> {
  /** The words after `concorde`. */
  name: string
  part: Part
  summary: string
  parameters: Declared
  /** The file in schemas/ that describes the result. */
  result: string
  /** For a switch that changes the kind of result: the name of that type in the same schema. */
  resultWith?: Record<string, string>
  /** Files of the installation that the command reads, for the installer to copy. */
  assets?: string[]
  /** What it hands to an agent, for the build to bundle and the installer to copy. */
  programs?: InnerProgram[]
  /** For an Operation: the ids of its workers, by which a project chooses their models. */
  workers?: string[]
  /** Whether it may ask a question about the project only once. Read lib/base/memory/answers.ts first. */
  remembersAnswers?: boolean
  run(input: Input<Declared>, context: Context): Promise<Reply>
  /** Replaces `run` in an MCP server, for a command that would keep the client waiting. */
  runAsTool?(input: Input<Declared>, context: Context, client: McpClient): Promise<Reply>
  /** Shapes a refusal, where that is not `{"error": link}` with exit status 1. */
  refuse?(refusal: Refusal): Reply
}

export const COMMON_PARAMETERS = {
  root: { type: 'string', value: 'DIR', help: 'Work in the worktree that holds DIR.' },
  stdin: { type: 'switch', help: 'Read the parameters from one JSON object on standard input.' },
  jq: { type: 'string', value: 'EXPR', help: 'Filter the result with jq; strings print raw.' },
  verbose: { type: 'switch', help: 'On a terminal, print the whole error and its JSON.' },
  help: { type: 'switch', help: 'Print this help.' },
} as const satisfies Parameters
