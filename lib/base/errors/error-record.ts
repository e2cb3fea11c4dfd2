import type { ErrorRecord } from '#schemas/envelope'
import { codeFromData } from './codes.ts'
import { type Link, Refusal } from './refusal.ts'

/** The shape in which the Spec tools print a refusal. */
export function toErrorRecord(error: Refusal | Link): ErrorRecord {
  if (!(error instanceof Refusal)) {
    const { code, detail, recommendation: remedy, unhandled, causes } = error
    return toErrorRecord(
      new Refusal({ code: codeFromData(code), detail, remedy, ...unhandled, causes }),
    )
  }
  const { code, remedy, location = {}, causes = [] } = error.fields
  const { path = null, line = null, column = null, field = null, subject = null } = location
  return {
    code,
    message: error.message,
    reason: error.explanation,
    location: { path, line, column, field, subject },
    remediation: remedy,
    causes: causes.map(toErrorRecord),
  }
}

/** A Spec tool's refusal as another command receives it. */
export function fromErrorRecord(record: ErrorRecord): Refusal {
  const known = Object.entries(record.location).filter(([, value]) => value !== null)
  return new Refusal({
    code: codeFromData(record.code),
    detail: record.message,
    explanation: record.reason,
    remedy: record.remediation,
    location: Object.fromEntries(known),
    causes: record.causes.map(fromErrorRecord),
  })
}
