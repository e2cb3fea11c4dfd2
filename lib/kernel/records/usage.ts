import type { Usage } from '#schemas/trace'
import { sum } from '../../base/collections.ts'
import { NO_USAGE } from './trace.ts'

/** Field by field. What none of the parts measured stays null. */
export function sumUsage(parts: Partial<Usage>[]): Usage {
  const total = { ...NO_USAGE }
  for (const key of Object.keys(total) as (keyof Usage)[]) {
    const measured = parts.map((part) => part[key]).filter(isAmount)
    if (measured.length > 0) total[key] = Number(sum(measured).toFixed(9))
  }
  return total
}

/** An agent reports these figures itself, so they are not trusted to be numbers. */
export function isAmount(value: unknown): value is number {
  return Number.isFinite(value) && (value as number) >= 0
}
