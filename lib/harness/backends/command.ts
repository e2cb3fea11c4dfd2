import { isAbsolute } from 'node:path'
import type { AgentCommand } from '#schemas/model-map'
import { evidence, Refusal } from '../../base/errors/refusal.ts'
import { isFile } from '../../base/files/files.ts'
import { isObject, jsonOrUndefined, prettyJson } from '../../base/json/json.ts'
import { inherited } from '../../base/process/environment.ts'
import { findCommandAgent } from '../../base/programs/agents.ts'
import { modelMapFile } from '../../base/programs/model-map.ts'
import { shellCommand } from '../../base/text/text.ts'
import { readOnly } from '../../kernel/bubblewrap/mounts.ts'
import { needsOfProgram } from '../view/toolchains.ts'
import {
  type Agent,
  ALL_LEVELS,
  type Backend,
  type Conclusion,
  type Job,
  type Launch,
  type Terms,
} from './backend.ts'
import { CONTROL } from './places.ts'
import { Printed } from './printed.ts'

const SCHEMA_FILE = `${CONTROL}/result-schema.json`
const LONGEST_SUMMARY = 4000

/** Any program that takes a brief on stdin and prints a worker result. */
export const command: Backend<AgentCommand> = {
  placeholderId: { argv: ['PROGRAM'] },
  levels: ALL_LEVELS,
  prepare,
}

function prepare({ id: entry, reasoning }: Terms<AgentCommand>): Agent {
  const { env = [], network = false } = entry
  const { name, program, args, shown } = findCommandAgent(entry)
  const passed = inherited(env)
  const scripts = args.filter((word) => isAbsolute(word) && isFile(word))
  return {
    access: {
      network,
      read: [...(program ? [program, ...needsOfProgram(program)] : []), ...scripts, ...shown],
      env: { ...passed, ...(reasoning && { CONCORDE_REASONING: reasoning }) },
    },
    secrets: Object.values(passed),
    launch: (job) => launch([program ?? name, ...args], job),
  }
}

function launch(argv: string[], job: Job): Launch {
  const printed = new Printed()
  return {
    argv,
    input: job.messages.join('\n\n'),
    env: {
      CONCORDE_ROUND: String(job.round),
      CONCORDE_WORKER: job.worker,
      CONCORDE_RESULT_SCHEMA: SCHEMA_FILE,
    },
    mounts: [
      readOnly(job.scratch.file('result-schema.json', prettyJson(job.resultSchema)), SCHEMA_FILE),
    ],
    hear(line) {
      printed.add(line)
      return JSON.stringify({ type: 'stdout', text: line })
    },
    isFinished: () => printed.endsWithResult,
    conclude: (exitCode, stderr) =>
      exitCode ? failed(argv, exitCode, stderr) : { usage: {}, ...concluded(printed, job) },
  }
}

function concluded(printed: Printed, { grant }: Job): Omit<Conclusion, 'usage'> {
  const { text } = printed
  const result = printed.result ?? jsonOrUndefined(text)
  if (isObject(result)) return { result }
  // Code is verified by the checks anyway, so there a plain script needs to know nothing of Concorde.
  const isPlain = !text.startsWith('{') && grant.task_type === 'implement'
  if (!isPlain) return {}
  const summary = text.slice(-LONGEST_SUMMARY) || 'The program printed nothing.'
  return { result: { status: 'ok', summary }, isPlainText: true, isSilent: text === '' }
}

function failed(argv: string[], exitCode: number, stderr: string): Conclusion {
  const failure = new Refusal({
    code: 'command_failed',
    reason: 'environment',
    detail: `${shellCommand(argv)} exited with status ${exitCode}`,
    evidence: stderr ? [evidence('stderr', '', stderr)] : [],
    remedy: `It sees the grant, without Git, and the files that "argv" names by absolute path. If it lacks another file, a variable or the network, add "read", "env" or "network" in ${modelMapFile()}.`,
  })
  return { usage: {}, failure }
}
