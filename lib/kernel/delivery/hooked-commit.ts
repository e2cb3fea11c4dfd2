/** Makes the delivery commit. Hooks run as for any commit, so what they did is looked at afterwards. */

import { join } from 'node:path'
import type { Inputs } from '#schemas/readiness'
import { asRefusal, evidence, Refusal } from '../../base/errors/refusal.ts'
import { statIfPresent } from '../../base/files/files.ts'
import { exportCommitFiles } from '../../base/git/checkout.ts'
import { commitIndex, commitTree } from '../../base/git/commit.ts'
import { diffTrees, type TrackedChange } from '../../base/git/diff.ts'
import { readCommit } from '../../base/git/log.ts'
import { formatCommitMessage } from '../../base/git/message.ts'
import type { PrivateIndex } from '../../base/git/private-index.ts'
import { branchRef, moveRef, setRef } from '../../base/git/refs.ts'
import { listed } from '../../base/text/text.ts'
import { reportActivity } from '../activity/record.ts'
import { keptRefs } from '../kept/store.ts'
import { isValidDelivery } from './deliveries.ts'
import { listChangedBetween, measureWorkspace, type Workspace } from './measure.ts'

/** No commit was kept, because a hook changed these files on disk. They have to be validated anew. */
export interface HookChanges {
  changedByHook: string[]
  /** What Git said, if the hook also rejected the commit. */
  cause?: Refusal
}

export async function commitThroughHooks(
  index: PrivateIndex,
  workspace: Workspace,
  { validated, tree, message }: { validated: Inputs; tree: string; message: string },
): Promise<{ commit: string } | HookChanges> {
  const { root, branch } = workspace
  const { head } = validated
  const listChangedOnDisk = async () =>
    listChangedBetween(validated, await measureWorkspace(workspace))
  try {
    for (const warning of await commitIndex(index, message)) reportActivity('note', warning)
  } catch (cause) {
    // The pre-commit framework fails whenever one of its hooks has formatted a file.
    const changedByHook = await listChangedOnDisk().catch(() => [])
    if (changedByHook.length > 0) return { changedByHook, cause: asRefusal(cause) }
    throw commitFailed(asRefusal(cause))
  }

  const ref = branchRef(branch)
  const made = await readCommit(root, ref)
  const { commit } = made
  const changedOnDisk = await listChangedOnDisk()
  const followsHead = made.parents.join() === head
  const isIntact = followsHead && made.tree === tree && (await isValidDelivery(workspace, made))
  if (isIntact && changedOnDisk.length === 0) return { commit }

  await moveRef(root, ref, { from: commit, to: head, reason: 'concorde: take back a delivery' })
  if (!followsHead) throw takenBack(commit, `it does not follow ${head} alone`)
  const rewritten = await diffTrees(root, tree, commit)
  const onlyStaged = rewritten
    .filter((change) => !changedOnDisk.includes(change.path) && isSafeToWrite(root, change))
    .map(({ path }) => path)
  if (onlyStaged.length > 0) {
    await keepValidatedFiles(workspace, tree, head)
    await exportCommitFiles(root, commit, onlyStaged, root)
  }
  const changedByHook = onlyStaged.length > 0 ? await listChangedOnDisk() : changedOnDisk
  if (changedByHook.length > 0) return { changedByHook }
  const paths = listed(rewritten.map(({ path }) => path))
  throw takenBack(
    commit,
    paths ? `it differs from what was validated in ${paths}` : 'its message lost a trailer',
  )
}

/** Whether a change that a hook made only in the index can go to disk without deleting a file there. */
function isSafeToWrite(root: string, { path, change }: TrackedChange): boolean {
  const stats = statIfPresent(join(root, path))
  return change === 'added' ? !stats : change === 'modified' && stats?.isFile() === true
}

/** A hook that edits only the index may drop content on purpose, and the worktree has the only copy of that. */
async function keepValidatedFiles({ root, workspace }: Workspace, tree: string, parent: string) {
  const subject = `concorde: keep the files of ${workspace} as they were before a hook ran`
  const message = formatCommitMessage(root, { subject })
  const commit = await commitTree(root, { tree, parents: [parent], message })
  const ref = `${keptRefs(root)}${workspace}/${commit.slice(0, 12)}`
  await setRef(root, ref, commit)
  reportActivity('note', `the files as they were before the Git hook ran are kept as ${ref}`)
}

function commitFailed(cause: Refusal): Refusal {
  return new Refusal({
    code: 'commit_failed',
    reason: 'environment',
    detail: 'Git did not make the delivery commit',
    remedy:
      'Fix what Git reports, then deliver again. If a hook refused the message, give another with --message TEXT.',
    causes: [cause],
  })
}

function takenBack(commit: string, mismatch: string): Refusal {
  return new Refusal({
    code: 'commit_unverified',
    reason: 'decision',
    explanation:
      "a delivery holds exactly what was validated, and the repository's hooks are never bypassed",
    detail: `a hook changed the delivery commit, so it was taken back: ${mismatch}`,
    evidence: [evidence('commit', commit, 'on no branch now')],
    remedy:
      'Make the same change in the worktree, or stop the hook from making it. Then deliver again.',
  })
}
