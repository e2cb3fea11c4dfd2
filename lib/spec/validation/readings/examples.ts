import type { Ajv, ErrorObject, Options, Schema, ValidateFunction } from 'ajv'
import type { Contract } from '#schemas/contract'
import { pathProblem } from '../../../base/files/paths.ts'
import { fieldAt, fieldName } from '../../../base/json/json.ts'
import type { Mismatch } from '../../../base/json/shape.ts'
import { excerpt } from '../text/wording.ts'
import { prepareSchema, regExpOf } from './contract-schema.ts'
import { OutOfTime, TimeBudget } from './time-budget.ts'

/** The schema's keywords are checked already, and its code runs once: compiling is all the cost. */
const OPTIONS: Options = {
  meta: false,
  validateSchema: false,
  strict: false,
  logger: false,
  inlineRefs: false,
  ownProperties: true,
  verbose: true,
  code: {
    optimize: false,
    regExp: Object.assign((source: string) => regExpOf(source), { code: '' }),
  },
  formats: { 'project-path': (path: string) => pathProblem(path) === undefined },
}

/** Checks contracts' examples against their schemas, within a time limit. */
export class ExampleChecker {
  readonly #ajv: Ajv
  readonly #budget = new TimeBudget()
  readonly #compiled = new Map<string, ValidateFunction>()

  static async load(): Promise<ExampleChecker> {
    const { Ajv } = await import('ajv')
    return new ExampleChecker(new Ajv(OPTIONS))
  }

  private constructor(ajv: Ajv) {
    this.#ajv = ajv
  }

  findMismatch({ schema, example }: Contract): Mismatch | undefined {
    const fault = prepareSchema(schema)
    if (fault) return fault
    try {
      const error = this.#budget.run(() => this.#errorOf(schema as Schema, example))
      return error && describe(error)
    } catch (error) {
      return { field: ['schema'], ...whyUnchecked(error as Error) }
    }
  }

  #errorOf(schema: Schema, example: unknown): ErrorObject | undefined {
    const key = JSON.stringify(schema)
    const validate = this.#compiled.get(key) ?? this.#ajv.compile(schema)
    this.#compiled.set(key, validate)
    // Where every branch of a choice fails, the last error is that of the choice itself.
    return validate(example) ? undefined : validate.errors?.at(-1)
  }
}

function describe({ instancePath, message, params, data }: ErrorObject): Mismatch {
  const inside = fieldAt(instancePath)
  const field = ['example', ...inside]
  const allowed = params.allowedValues ?? params.allowedValue
  const expected = allowed === undefined ? message : `${message} ${JSON.stringify(allowed)}`
  const found =
    params.additionalProperty === undefined
      ? `is ${excerpt(JSON.stringify(data)).slice(1, -1)}`
      : `has ${excerpt(params.additionalProperty)}`
  return {
    field,
    detail: `by the schema, ${fieldName(field)} ${expected}, but ${found}`,
    remedy: 'Correct that value in "example", or change "schema" to allow it.',
  }
}

function whyUnchecked(error: Error): Pick<Mismatch, 'detail' | 'remedy'> {
  if (error instanceof OutOfTime) {
    return {
      detail: `the example could not be checked: ${error.message}`,
      remedy:
        'In the slow contracts, rewrite each "pattern" that repeats a repetition, as (a+)+ does, and use fewer layers of "$ref".',
    }
  }
  if (error instanceof RangeError) {
    return {
      detail:
        'checking the example must end, but "$ref" leads round in a circle, or the schema is too large',
      remedy: 'Let a definition refer to itself only under "properties" or "items".',
    }
  }
  return { detail: `the schema cannot be used: ${error.message}`, remedy: 'Correct "schema".' }
}
