import type { DeliveryOutput } from '#schemas/delivery-output'
import type { Inputs } from '#schemas/readiness'
import { evidence, Refusal } from '../../base/errors/refusal.ts'
import { commitIndex } from '../../base/git/commit.ts'
import { diffIndex, diffTrees } from '../../base/git/diff.ts'
import { listConflictedPaths } from '../../base/git/list-files.ts'
import { readCommit } from '../../base/git/log.ts'
import { findMergeHead } from '../../base/git/merge.ts'
import { PrivateIndex } from '../../base/git/private-index.ts'
import { branchRef, moveRef } from '../../base/git/refs.ts'
import { resetIndex, writeTree } from '../../base/git/staging.ts'
import { listed } from '../../base/text/text.ts'
import { deliverySubject, listDeliveries } from './deliveries.ts'
import { rethrowAs } from './failure.ts'
import { requireBranch, requireSameInputs, stageAndMeasure, type Workspace } from './measure.ts'
import { findStagingMismatch } from './staging-mismatch.ts'

/**
 * Commits exactly what `validated` measured, or nothing. Call it with the workspace's lock held.
 * The commit is the only record, so after a kill at any point a second call finishes the work.
 */
export async function commitDelivery(
  workspace: Workspace,
  validated: Inputs,
): Promise<DeliveryOutput> {
  const { root, branch } = workspace
  const { head, base } = validated
  await requireCommittable(workspace)
  using index = new PrivateIndex(root)
  const { entries, inputs } = await stageAndMeasure(index, workspace).catch(
    rethrowAs('stage_failed', 'Git could not stage the change'),
  )
  requireSameInputs(validated, inputs)
  const mismatch = await findStagingMismatch(index, entries)
  if (mismatch) throw mismatch

  const earlier = await listDeliveries(root, workspace.workspace, base, head)
  const latest = earlier.at(-1)
  const isAtDelivery = latest?.commit === head && latest.mismatches.length === 0
  const recovered = isAtDelivery && (await diffIndex(index, head)).length === 0
  const commit = recovered ? head : await commitAndVerify(index, workspace, head)
  await resetIndex(root).catch(
    rethrowAs(
      'index_unrecorded',
      `the delivery is committed as ${commit}, but the index lags behind`,
    ),
  )
  return { commit, branch, sequence: earlier.length + (recovered ? 0 : 1), recovered }
}

/** Measures the workspace, and tells in `mismatch` why a commit would not hold what was measured. */
export async function measureForDelivery(workspace: Workspace) {
  await requireBranch(workspace)
  using index = new PrivateIndex(workspace.root)
  const { entries, inputs } = await stageAndMeasure(index, workspace).catch(
    rethrowAs('measurement_failed', `the change in ${workspace.root} could not be measured`),
  )
  return { inputs, mismatch: await findStagingMismatch(index, entries) }
}

/** Refuses a worktree that no delivery could be committed in. Call it before slow checks. */
export async function requireCommittable(workspace: Workspace): Promise<void> {
  const [unfinished] = await Promise.all([
    findUnfinishedMerge(workspace.root),
    requireBranch(workspace),
  ])
  if (unfinished) throw unfinished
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

/** Hooks run as for any commit, so what they made of it is looked at afterwards. */
async function commitAndVerify(
  index: PrivateIndex,
  workspace: Workspace,
  head: string,
): Promise<string> {
  const { root, branch, goal } = workspace
  const subject = deliverySubject(workspace.workspace)
  const tree = await writeTree(index)
  await commitIndex(index, `${subject}\n\n${goal.trimEnd()}\n`).catch(
    rethrowAs('commit_failed', 'Git did not make the delivery commit; nothing has changed'),
  )

  const ref = branchRef(branch)
  const { commit, parents, subject: written } = await readCommit(root, ref)
  const rewritten = (await diffTrees(root, tree, commit)).map(({ path }) => path)
  const mismatches = [
    rewritten.length > 0 && `it differs from what was validated in ${listed(rewritten)}`,
    written !== subject && `its subject is "${written}", not "${subject}"`,
    parents.join() !== head && `it does not follow ${head} alone`,
  ].filter(Boolean)
  if (mismatches.length === 0) return commit

  await moveRef(root, ref, { from: commit, to: head, reason: 'concorde: take back a delivery' })
  throw new Refusal({
    code: 'commit_unverified',
    reason: 'decision',
    explanation:
      "a delivery holds exactly what was validated, and the repository's hooks are never bypassed",
    detail: `a hook changed the delivery commit, so it was taken back: ${mismatches.join('; ')}`,
    evidence: [evidence('commit', commit, 'on no branch now')],
    remedy:
      'If the hook has changed the files on disk, deliver again to validate them. Otherwise make it leave this commit as it is.',
  })
}
