import { asRefusal, Refusal } from '../../base/errors/refusal.ts'

/** Thrown by a step to end its run as `blocked`: nothing is broken, but a decision is needed. */
export class Blocked extends Refusal {}

export type RunOutcome =
  { status: 'ok'; summary: string } | { status: 'blocked' | 'failed'; refusal: Refusal }

export function awaitOutcome(steps: Promise<string>): Promise<RunOutcome> {
  return steps.then((summary) => ({ status: 'ok', summary }), outcomeOfError)
}

export function outcomeOfError(error: unknown): RunOutcome {
  if (error instanceof Refusal) {
    return { status: error instanceof Blocked ? 'blocked' : 'failed', refusal: error }
  }
  const refusal = new Refusal({ ...asRefusal(error).fields, code: 'host_error' })
  return { status: 'failed', refusal }
}
