/** The steps of every delivery. `concorde delivery` and `concorde task deliver` differ only in what they validate. */
import type { DeliveryOutput } from '#schemas/delivery-output'
import type { Inputs } from '#schemas/readiness'
import { cancelled } from '../../base/process/cancellation.ts'
import type { Trace } from '../records/trace.ts'
import { commitDelivery, requireCommittable } from './commit.ts'
import { measureWorkspace, type Workspace } from './measure.ts'

/** Edits to the worktree that are undone on disposal, unless they were kept. */
export interface TemporaryEdits extends Disposable {
  keep(): void
}

export interface DeliverySteps {
  signal: AbortSignal
  /** The record that will name the commit. */
  trace: Trace
  /** May edit the worktree before it is validated. The edits stay only if the commit is made. */
  prepare?(change: Inputs): Promise<TemporaryEdits>
  /** Throws if the change may not be delivered. Otherwise it returns the change as it validated it. */
  validate(change: Inputs): Promise<Inputs>
}

/** Call with the workspace's lock held. */
export async function deliver(workspace: Workspace, steps: DeliverySteps): Promise<DeliveryOutput> {
  await requireCommittable(workspace)
  const change = await measureWorkspace(workspace)
  using edits = await steps.prepare?.(change)
  const validated = await steps.validate(change)
  if (steps.signal.aborted) throw cancelled(steps.signal)
  const delivery = await commitDelivery(workspace, validated)
  edits?.keep()
  steps.trace.refer(delivery.recovered ? 'found_commit' : 'commit', delivery.commit)
  return delivery
}
