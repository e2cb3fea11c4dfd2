import type { SyncedBranch } from '#schemas/task-synced'
import { asRefusal } from '../../base/errors/refusal.ts'
import { diffTrees } from '../../base/git/diff.ts'
import { listCommitsNotIn } from '../../base/git/history.ts'
import { type RemoteBranch, remoteBranchName } from '../../base/git/remotes.ts'
import { isMergedInto } from '../../base/git/revisions.ts'
import type { Project } from '../../base/project/project.ts'
import { findTop } from '../../base/project/subfolder.ts'
import { count, shellCommand } from '../../base/text/text.ts'
import { checkTarget, findTarget } from '../merge/target.ts'
import { fastForwardBranch } from './fast-forward.ts'

/**
 * Fast-forwards a local branch such as main to the remote's `tip`. It never makes a commit there, and
 * leaves a branch that has commits of its own. Undefined if this clone has no such branch.
 */
export async function syncLocalBranch(
  project: Project,
  branch: string,
  remote: RemoteBranch & { tip: string },
  isDryRun: boolean,
): Promise<SyncedBranch | undefined> {
  const { primary: root } = project
  const target = await findTarget(root, branch)
  if (!target) return undefined
  const name = remoteBranchName(remote)
  const result = (outcome: SyncedBranch['outcome'], detail: string, command?: string[]) => ({
    ...{ branch, outcome, detail },
    command: command ? shellCommand(command) : null,
  })
  if (await isMergedInto(root, remote.tip, target.head))
    return result('current', `it has all of ${name}`)
  const own = await listCommitsNotIn(root, [target.head], [remote.tip])
  if (own.length > 0) {
    const detail = `it has ${count(own.length, 'commit')} that ${name} lacks`
    return result('left', detail, ['git', 'rebase', name, branch])
  }
  try {
    const blocker = await checkTarget(
      root,
      target,
      await diffTrees(findTop(root), target.head, remote.tip),
    )
    if (blocker) throw blocker
    if (!isDryRun) await fastForwardBranch(project, target, remote.tip)
    return result('updated', `fast-forwarded to ${name}`)
  } catch (error) {
    const { message, fields } = asRefusal(error)
    const detail = [
      message,
      ...(fields.causes ?? []).map((cause) => asRefusal(cause).message),
    ].join(': ')
    return result('left', detail, ['git', '-C', target.checkout ?? root, 'status'])
  }
}
