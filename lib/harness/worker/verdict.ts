import type { WorkerResult } from '#schemas/worker-result'
import { Refusal } from '../../base/errors/refusal.ts'
import type { Settlement } from '../audit/transaction.ts'
import { withKeptWork } from '../audit/withheld.ts'
import type { Attempt } from './attempt.ts'
import { invalidResult, workerLink } from './result.ts'

export interface RoundFacts {
  root: string
  actor: string
  outcome: Attempt
  /** The worker's result, or why there is none. */
  claim: WorkerResult | Refusal
  settlement: Settlement
}

/** Why a round is not `ok`. What the host saw comes before anything that the worker says. */
export function roundFailure({
  root,
  actor,
  outcome,
  claim,
  settlement,
}: RoundFacts): Refusal | undefined {
  const { audit, refusal } = settlement
  if (outcome.failure) {
    const failure = new Refusal({ ...outcome.failure.fields, causes: refusal ? [refusal] : [] })
    return refusal ? failure : withKeptWork(failure, root, audit)
  }
  if (refusal) return refusal
  if (claim instanceof Refusal) return claim
  if (outcome.isSilent && audit.changed.length === 0) {
    return invalidResult('the worker ended without a result, and changed nothing')
  }

  const account = workerLink(root, actor, claim)
  if (!account) return undefined
  const isBlocked = claim.status === 'blocked'
  return new Refusal({
    code: isBlocked ? 'worker_blocked' : 'worker_failed',
    reason: isBlocked ? 'decision' : 'capability',
    detail: isBlocked ? 'the worker stopped for a decision' : 'the worker could not do the job',
    remedy: "Read the worker's own account in the cause.",
    causes: [account],
  })
}
