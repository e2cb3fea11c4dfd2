import type { DeliveryOutput } from '#schemas/delivery-output'
import type { Inputs } from '#schemas/readiness'
import { Refusal } from '../../base/errors/refusal.ts'
import { listConflictedPaths } from '../../base/git/list-files.ts'
import { listCommitsSince } from '../../base/git/log.ts'
import { findMergeHead } from '../../base/git/merge.ts'
import { PrivateIndex } from '../../base/git/private-index.ts'
import { resetIndex, writeTree } from '../../base/git/staging.ts'
import { forgetAnswers } from '../../base/memory/answers.ts'
import { listed } from '../../base/text/text.ts'
import {
  type DeliveryTerms,
  formatDeliveryMessage,
  hasSameAcceptances,
  selectDeliveries,
} from './deliveries.ts'
import { rethrowAs } from './failure.ts'
import { commitThroughHooks, type HookChanges } from './hooked-commit.ts'
import { requireHead, requireSameInputs, stageAndMeasure, type Workspace } from './measure.ts'
import { findAddedSecrets } from './secrets.ts'
import { findStagingMismatch } from './staging-mismatch.ts'

/**
 * Commits exactly what `validated` measured, or nothing. Call it with the workspace's lock held.
 * The commit is the only record, so after a kill at any point a second call finishes the work.
 */
export async function commitDelivery(
  workspace: Workspace,
  validated: Inputs,
  terms: DeliveryTerms,
  ownMessage?: string,
): Promise<DeliveryOutput | HookChanges> {
  const { root, branch } = workspace
  const { head, base } = validated
  const headNow = await requireCommittable(workspace)
  using index = new PrivateIndex(root)
  const { entries, inputs } = await stageAndMeasure(index, workspace, headNow).catch(
    rethrowAs('stage_failed', 'Git could not stage the change'),
  )
  requireSameInputs(validated, inputs)
  const mismatch =
    (await findAddedSecrets(workspace, entries)) ?? (await findStagingMismatch(index, entries))
  if (mismatch) throw mismatch

  const tree = await writeTree(index)
  const message = formatDeliveryMessage(workspace, tree, terms, ownMessage)
  const commits = await listCommitsSince(root, base, head)
  const earlier = await selectDeliveries(workspace, commits)
  const [last, latest] = [commits.at(-1), earlier.at(-1)]
  // A hook may have added to the subject, for example a ticket's number.
  const hasSubject = !ownMessage || last?.subject.includes(message.slice(0, message.indexOf('\n')))
  const isAtDelivery = latest?.commit === head && latest.mismatches.length === 0
  const recovered =
    isAtDelivery &&
    last?.tree === tree &&
    hasSubject === true &&
    hasSameAcceptances(last.message, message)
  const made = recovered
    ? { commit: head }
    : await commitThroughHooks(index, workspace, { validated, tree, message })
  if ('changedByHook' in made) return made
  const { commit } = made
  await resetIndex(root).catch(
    rethrowAs(
      'index_unrecorded',
      `the delivery is committed as ${commit}, but the index lags behind`,
    ),
  )
  const { accepted } = terms
  const sequence = earlier.length + (recovered ? 0 : 1)
  return { commit, branch, sequence, recovered, ...(accepted.length > 0 && { accepted }) }
}

export interface Measurement {
  inputs: Inputs
  /** Why what was measured cannot be committed as it is. */
  mismatch?: Refusal
}

/** Give `head` if `requireCommittable` has just returned it. */
export async function measureForDelivery(
  workspace: Workspace,
  head?: string,
): Promise<Measurement> {
  head ??= await requireHead(workspace)
  using index = new PrivateIndex(workspace.root)
  const { entries, inputs } = await stageAndMeasure(index, workspace, head).catch(
    rethrowAs('measurement_failed', `the change in ${workspace.root} could not be measured`),
  )
  const mismatch =
    (await findAddedSecrets(workspace, entries)) ?? (await findStagingMismatch(index, entries))
  return { inputs, mismatch }
}

/** Refuses a worktree that no delivery could be committed in, and returns its commit. Call it before slow checks. */
export async function requireCommittable(workspace: Workspace): Promise<string> {
  forgetAnswers()
  const [unfinished, head] = await Promise.all([
    findUnfinishedMerge(workspace.root),
    requireHead(workspace),
  ])
  if (unfinished) throw unfinished
  return head
}

export async function findUnfinishedMerge(root: string): Promise<Refusal | undefined> {
  const [merging, conflicts] = await Promise.all([findMergeHead(root), listConflictedPaths(root)])
  if (!merging && conflicts.length === 0) return undefined
  return new Refusal({
    code: 'index_unrecorded',
    detail:
      conflicts.length > 0
        ? `the index has unresolved conflicts: ${listed(conflicts)}`
        : `the merge of ${merging} is not committed, and a delivery is never a merge commit`,
    remedy: 'Resolve any conflict, conclude with git add and git commit, then deliver again.',
  })
}
