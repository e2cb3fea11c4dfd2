import type { ErrorCode } from '../../base/errors/codes.ts'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'

/** A `catch` handler that says which step failed, and keeps Git's own words as the cause. */
export function rethrowAs(code: ErrorCode, detail: string): (cause: unknown) => never {
  return (cause) => {
    const remedy = 'Fix the cause, then run the command again.'
    throw new Refusal({ code, reason: 'environment', detail, remedy, causes: [asRefusal(cause)] })
  }
}
