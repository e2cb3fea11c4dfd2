import type { ErrorCode } from '../base/errors/codes.ts'
import { Refusal } from '../base/errors/refusal.ts'
import { isObject, JsonFile, parseJson } from '../base/json/json.ts'
import { requireShape, type Shape } from '../base/json/shape.ts'
import { decodeText } from '../base/text/text.ts'

/** Reads what a Spec tool printed: its whole envelope, or the `result` alone. */
export function parseResult<Result>(
  bytes: Buffer,
  source: string,
  shape: Shape<Result>,
  code: ErrorCode,
): JsonFile<Result> {
  const file = parseJson(decodeText(bytes, source), source, code)
  const { value } = file
  if (!isObject(value) || !('tool' in value && 'result' in value)) {
    return requireShape(file, shape, code)
  }
  if (isObject(value.error)) {
    throw new Refusal({
      code,
      detail: `this is a refusal of concorde ${value.tool}: ${value.error.message} (${value.error.code})`,
      remedy: String(value.error.remediation),
      location: { path: source },
    })
  }
  return requireShape(new JsonFile(source, file.text, value.result, ['result']), shape, code)
}
