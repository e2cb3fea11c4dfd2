/** Reads the errors that are given as the causes of an escalation or of a failed task. */
import envelopeShape from '#schemas/envelope'
import linkShape from '#schemas/link'
import { fromErrorRecord } from '../../base/errors/error-record.ts'
import { evidence, type Link, Refusal } from '../../base/errors/refusal.ts'
import { isObject, JsonFile, parseJson } from '../../base/json/json.ts'
import { requireShape } from '../../base/json/shape.ts'
import type { Project } from '../../base/project/project.ts'
import { decodeText } from '../../base/text/text.ts'
import type { Input, Parameters } from '../../cli/declaration.ts'
import { readNamedFile } from '../../cli/read.ts'
import { requireRun, resultIn } from '../../kernel/records/runs.ts'
import { requireEscalation } from './escalations.ts'
import type { Task } from './record.ts'

export const ERROR_SOURCE_PARAMETERS = {
  run: { type: 'ids', value: 'RUN_ID', help: 'Runs whose errors caused this.' },
  'error-file': {
    type: 'list',
    value: 'FILE',
    help: "A JSON file with an error that caused this, or with a command's whole output; - is standard input.",
  },
  escalation: { type: 'ids', value: 'N', help: "The task's earlier escalations that caused this." },
} as const satisfies Parameters

export type ErrorSources = Partial<Input<typeof ERROR_SOURCE_PARAMETERS>>

/** Returns the error chains unchanged: those of runs first, then of files, then of escalations. */
export async function readErrorSources(
  project: Project,
  task: Task,
  { run = [], 'error-file': files = [], escalation = [] }: ErrorSources,
): Promise<Link[]> {
  return [
    ...[...new Set(run)].map((id) => readRunError(project, id)),
    ...(await Promise.all([...new Set(files)].map(readErrorFile))),
    ...[...new Set(escalation)].map((number) => requireEscalation(task, number).error),
  ]
}

function readRunError(project: Project, id: string): Link {
  const { folder, node, status } = requireRun(project, id)
  const error = resultIn(folder)?.error ?? node.error
  if (error) return error
  if (status !== 'lost') throw nothingToEscalate(`the run ${id} is ${status}, and has no error`)
  return new Refusal({
    code: 'run_lost',
    reason: 'environment',
    detail: `the run ${id} was killed before it wrote a result`,
    evidence: [evidence('trace', folder)],
    remedy: 'Run it again.',
  }).toLink({ level: 'component', actor: 'Tasks (concorde task)' })
}

async function readErrorFile(path: string): Promise<Link> {
  const { bytes, name } = await readNamedFile(path)
  const file = parseJson(decodeText(bytes, name), name, 'invalid_error')
  const { value } = file
  if (!isObject(value) || !('error' in value)) {
    return requireShape(file, linkShape, 'invalid_error').value
  }
  if (value.error === null) throw nothingToEscalate(`${name} contains a result without an error`)
  if (envelopeShape(value) && value.error) {
    const actor = `concorde ${value.tool}`
    return fromErrorRecord(value.error).toLink({ level: 'command', actor })
  }
  const error = new JsonFile(name, file.text, value.error, ['error'])
  return requireShape(error, linkShape, 'invalid_error').value
}

function nothingToEscalate(detail: string): Refusal {
  const remedy = 'Name a run or a result that is blocked or failed, or leave this one out.'
  return new Refusal({ code: 'nothing_to_escalate', detail, remedy })
}
