import { Refusal } from '../../../base/errors/refusal.ts'
import { refusalText } from '../../../base/errors/text.ts'
import { toPrintable } from '../../../base/terminal/printable.ts'

/** A refusal's stack is of no use to whoever wrote the Specs. */
export function reportError(error: unknown): void {
  console.error(error instanceof Refusal ? toPrintable(refusalText(error)) : error)
}
