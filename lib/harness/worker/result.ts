import { isAbsolute, normalize, relative } from 'node:path'
import schemaShape from '#schemas/draft-07'
import resultShape, { type WorkerResult } from '#schemas/worker-result'
import resultSchema from '../../../schemas/worker-result.json'
import { EXPLANATIONS, type Link, Refusal } from '../../base/errors/refusal.ts'
import { isWithin } from '../../base/files/paths.ts'
import { isObject, isTooDeep, parseJson } from '../../base/json/json.ts'
import { mismatches, type Shape } from '../../base/json/shape.ts'
import { MAX_DEPTH } from '../../base/json/syntax-errors.ts'
import { decodeText } from '../../base/text/text.ts'

const AJV_OPTIONS = {
  allErrors: true,
  verbose: true,
  strictTypes: false,
  validateFormats: false,
  // `schemaShape` does that, and is compiled already.
  validateSchema: false,
  code: { optimize: false },
}

/**
 * The schema of a worker's result: the common fields, plus an `output` whose shape the Operation
 * gives.
 */
export class ResultSchema {
  /** The schema of `output` alone, as the caller gave it. */
  readonly outputSchema: Record<string, unknown> | undefined
  readonly #outputShape: Shape<unknown> | undefined

  static readonly ANY_OUTPUT: ResultSchema = new ResultSchema()

  static async parse(bytes: Buffer, name: string): Promise<ResultSchema> {
    const file = parseJson(decodeText(bytes, name), name, 'invalid_schema')
    const refuse = (detail: string) =>
      file.refusal(
        'invalid_schema',
        [],
        detail,
        'Give a JSON Schema for the "output" object, in the keywords of draft 7.',
      )
    if (!isObject(file.value)) throw refuse('a schema is a JSON object')
    if (![file.value.type ?? 'object'].flat().includes('object')) {
      throw refuse(
        `"output" is an object, but the schema's type is ${JSON.stringify(file.value.type)}`,
      )
    }
    // Claude Code refuses to start on a newer draft's "$schema".
    const { $schema, $id, ...schema } = file.value
    const { Ajv } = await import('ajv')
    const ajv = new Ajv(AJV_OPTIONS)
    if (!schemaShape(schema))
      throw refuse(`schema is invalid: ${ajv.errorsText(schemaShape.errors)}`)
    try {
      return new ResultSchema(schema, ajv.compile(schema))
    } catch (error) {
      throw refuse((error as Error).message)
    }
  }

  private constructor(outputSchema?: Record<string, unknown>, outputShape?: Shape<unknown>) {
    this.outputSchema = outputSchema
    this.#outputShape = outputShape
  }

  /** The schema of the whole result, for the agent. */
  get schema(): object {
    const { $schema, ...common } = resultSchema
    if (!this.outputSchema) return common
    const here = '"$ref":"#/properties/output/anyOf/0'
    const nested = JSON.parse(JSON.stringify(this.outputSchema).replaceAll('"$ref":"#', here))
    const output = {
      description: 'Required when the status is "ok".',
      anyOf: [nested, { type: 'null' }],
    }
    return {
      ...common,
      required: [...common.required, 'output'],
      properties: { ...common.properties, output },
    }
  }

  /** Returns the result with its optional fields filled in, or throws if it is invalid. */
  validate(given: unknown, { needsOutput }: { needsOutput: boolean }): Required<WorkerResult> {
    if (isTooDeep(given)) throw invalidResult(`the result is nested over ${MAX_DEPTH} deep`)
    const value = withoutBlanks(given)
    if (value === undefined) throw invalidResult('the worker ended without a result')
    if (!resultShape(value)) throw invalidResult(describe('the result', resultShape, value))
    const { status, summary, error = null, proposed_deletions = [], output = null } = value
    if ((status === 'ok') !== (error === null)) {
      throw invalidResult(
        `the status is "${status}", so "error" must ${error ? 'be null' : 'say why'}`,
      )
    }
    const shape = this.#outputShape
    const isChecked = output !== null || (status === 'ok' && needsOutput)
    if (shape && isChecked && !shape(output)) {
      const keys = [this.outputSchema?.required ?? []].flat().join(', ')
      const absent = `the status is "ok", so "output" must be an object${keys && ` with: ${keys}`}`
      throw invalidResult(output === null ? absent : describe('"output"', shape, output))
    }
    return { status, summary, error, proposed_deletions, output }
  }
}

/** Models write null for a field that they mean to leave out, and `{}` for the output of a job not done. */
function withoutBlanks(result: unknown): unknown {
  if (!isObject(result)) return result
  const filled = (fields: object) =>
    Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null))
  const { status, error, output } = result
  const hasNoOutput = status !== 'ok' && isObject(output) && Object.keys(output).length === 0
  return filled({
    ...result,
    ...(isObject(error) && { error: filled(error) }),
    ...(hasNoOutput && { output: null }),
  })
}

function describe(subject: string, shape: Shape<unknown>, value: unknown): string {
  const faults = mismatches(shape, value).slice(0, 5)
  return `${subject} does not fit its schema: ${faults.map(({ detail }) => detail).join('; ')}`
}

export function invalidResult(detail: string): Refusal {
  const remedy =
    "Read the worker's transcript, then run it again. To see the format of a result: concorde schema worker-result"
  return new Refusal({ code: 'worker_result_invalid', reason: 'capability', detail, remedy })
}

/** Workers often answer with absolute paths, or with `./`. One outside the worktree stays as it is. */
export function toWorktreePath(root: string, typed: string): string {
  const path = normalize(typed)
  return isAbsolute(path) && isWithin(path, root) ? relative(root, path) : path
}

/** Turns the error that the worker reported into a link of the error chain. */
export function toWorkerLink(
  root: string,
  actor: string,
  { status, error }: WorkerResult,
): Link | undefined {
  if (!error) return undefined
  const { code, detail, evidence = [], attempts = [], options = [], recommendation = '' } = error
  const reason = status === 'blocked' ? 'decision' : 'capability'
  return {
    level: 'worker',
    actor,
    code,
    detail,
    evidence: evidence.map((item) =>
      isAbsolute(item.ref) ? { ...item, ref: toWorktreePath(root, item.ref) } : item,
    ),
    attempts,
    unhandled: error.unhandled ?? { reason, explanation: EXPLANATIONS[reason] },
    options,
    recommendation,
    causes: [],
  }
}
