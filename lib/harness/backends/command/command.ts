import type { AgentCommand } from '#schemas/model-map'
import { evidence, Refusal } from '../../../base/errors/refusal.ts'
import { isObject, jsonOrUndefined, prettyJson } from '../../../base/json/json.ts'
import { modelMapFile } from '../../../base/programs/model-map.ts'
import { shellCommand } from '../../../base/text/text.ts'
import { readOnly } from '../../../kernel/sandbox/mounts.ts'
import {
  type Agent,
  type AgentOutcome,
  type AgentSettings,
  ALL_LEVELS,
  type Backend,
  type Launch,
  type LaunchRequest,
} from '../common/backend.ts'
import { AGENT_FOLDER } from '../common/folders.ts'
import { findOwnProgram, prepareOwnProgram } from '../common/own-program.ts'
import { readActivity } from './activity.ts'
import { CommandOutput } from './output.ts'

const SCHEMA_FILE = `${AGENT_FOLDER}/result-schema.json`
const LONGEST_SUMMARY = 4000

/** Any program that takes a brief on stdin and prints a worker result. */
export const command: Backend<AgentCommand> = {
  findProgram: findOwnProgram,
  placeholderId: { argv: ['PROGRAM'] },
  levels: ALL_LEVELS,
  prepare,
}

async function prepare({
  model,
  id: entry,
  reasoning,
}: AgentSettings<AgentCommand>): Promise<Agent> {
  const { argv, ...agent } = prepareOwnProgram(entry, `the "command" of "${model}"`)
  if (reasoning) agent.access.env.CONCORDE_REASONING = reasoning
  return { ...agent, launch: (request) => launch(argv, request) }
}

function launch(argv: string[], request: LaunchRequest): Launch {
  const output = new CommandOutput()
  return {
    argv,
    input: request.messages.join('\n\n'),
    env: {
      CONCORDE_ROUND: String(request.round),
      CONCORDE_WORKER: request.worker,
      CONCORDE_RESULT_SCHEMA: SCHEMA_FILE,
      ...(request.budgetLeft !== null && { CONCORDE_BUDGET_USD: `${request.budgetLeft}` }),
    },
    mounts: [
      readOnly(
        request.scratch.file('result-schema.json', prettyJson(request.resultSchema)),
        SCHEMA_FILE,
      ),
    ],
    handleLine(line) {
      output.add(line)
      return JSON.stringify({ type: 'stdout', text: line })
    },
    readActivity,
    isFinished: () => output.endsWithResult,
    finish: (exitCode, stderr) =>
      exitCode
        ? commandFailed(argv, exitCode, stderr)
        : { usage: {}, ...readResult(output, request) },
  }
}

function readResult(output: CommandOutput, { grant }: LaunchRequest): Omit<AgentOutcome, 'usage'> {
  const { text } = output
  const result = output.result ?? jsonOrUndefined(text)
  if (isObject(result)) return { result }
  // The checks verify code anyway, so an `implement` worker may be a plain script that prints no
  // JSON.
  const isPlain = !text.startsWith('{') && grant.task_type === 'implement'
  if (!isPlain) return {}
  const summary = text.slice(-LONGEST_SUMMARY) || 'The program printed nothing.'
  return { result: { status: 'ok', summary }, isPlainText: true, isSilent: text === '' }
}

function commandFailed(argv: string[], exitCode: number, stderr: string): AgentOutcome {
  const failure = new Refusal({
    code: 'command_failed',
    reason: 'environment',
    detail: `${shellCommand(argv)} exited with status ${exitCode}`,
    evidence: stderr ? [evidence('stderr', '', stderr)] : [],
    remedy: `It sees the grant, without Git, and the files that "argv" names by absolute path. If it lacks another file, a variable or the network, add "read", "env" or "network" in ${modelMapFile()}.`,
  })
  return { usage: {}, failure }
}
