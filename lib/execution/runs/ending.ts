import { asRefusal, Refusal } from '../../base/errors/refusal.ts'

/** Thrown by a step to end its run as `blocked`: nothing is broken, but a decision is needed. */
export class Blocked extends Refusal {}

export type RunEnd =
  { status: 'ok'; summary: string } | { status: 'blocked' | 'failed'; refusal: Refusal }

export function endingOf(steps: Promise<string>): Promise<RunEnd> {
  return steps.then((summary) => ({ status: 'ok', summary }), failed)
}

export function failed(error: unknown): RunEnd {
  if (error instanceof Refusal) {
    return { status: error instanceof Blocked ? 'blocked' : 'failed', refusal: error }
  }
  const refusal = new Refusal({ ...asRefusal(error).fields, code: 'host_error' })
  return { status: 'failed', refusal }
}
