/**
 * The main path of `task publish`:
 *
 * 1. Fetch, and refuse what may not be pushed.
 * 2. Commit the decision log and the Issues on top of the delivery.
 * 3. Push.
 * 4. Open or update the pull request.
 *
 * Each step skips what is done already, so running it again finishes an interrupted publish.
 */

import type { Publication } from '#schemas/task'
import type { TaskPublished } from '#schemas/task-published'
import { Refusal } from '../../base/errors/refusal.ts'
import { diffTrees } from '../../base/git/diff.ts'
import { readCommit } from '../../base/git/log.ts'
import { fetchBranches, pushCommit, remoteBranchName } from '../../base/git/remotes.ts'
import { isMergedInto, requireMergeBase } from '../../base/git/revisions.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { isCommittedRecord } from '../../base/project/committed-records.ts'
import { listed } from '../../base/text/text.ts'
import { progress } from '../../cli/output.ts'
import { readAcceptances } from '../../kernel/delivery/acceptances.ts'
import { skipRecordCommits } from '../../kernel/delivery/record-commits.ts'
import type { LockedTask } from '../closing/locks.ts'
import { requireDelivery } from '../closing/require-delivery.ts'
import { checkSessionChanges } from '../closing/session-changes.ts'
import { updateTaskRecord } from '../closing/write-records.ts'
import { checkTaskWorktree } from '../merge/blockers.ts'
import { requireDeliveryRules } from '../merge/hand-made.ts'
import { computeMergedTree } from '../merge/merged-tree.ts'
import { changeTask } from '../tasks/change.ts'
import { appendToLog, checkLogReadable, readLog } from '../tasks/decision-log.ts'
import { checkWorktreeNotMoved } from '../tasks/missing-worktree.ts'
import { readCurrentRecord } from '../tasks/state.ts'
import { isWorktree } from '../tasks/uncommitted.ts'
import { commitRecords, undoInterruptedRecords } from './commit-records.ts'
import { describeTask } from './describe.ts'
import { type Destination, findDestination, targetMissing } from './destination.ts'
import { openPullRequest } from './host/pull-request.ts'
import { findLanding, type Landing, publishedSentence } from './landing.ts'
import { collectRecords } from './records.ts'
import {
  type Commits,
  requireNothingLost,
  requireNotLanded,
  requireOnlyOwnCommits,
} from './requirements.ts'

export interface PublishRequest {
  into?: string
  branch?: string
  draft: boolean
  'with-unpushed': boolean
}

export async function publishTask(
  locked: LockedTask,
  request: PublishRequest,
  signal: AbortSignal,
): Promise<TaskPublished> {
  const { project, task } = locked
  const { primary: root } = project
  const { id, worktree, published: former } = task.record
  await undoInterruptedRecords(task.record)
  const head = await requirePublishable(locked)
  const delivery = await skipRecordCommits(root, id, await readCommit(root, head))
  const destination = await findDestination(root, task.record, request)
  const { source } = destination
  const commits = await fetchCommits(root, id, destination, head, signal)
  const landing = await findLanding(project, task.record, head, commits.target)
  await requireNotLanded(root, id, head, landing)
  const replacing = await requireNothingLost(root, task.record, destination, commits)
  const isAllowed = request['with-unpushed']
  const ofOthers = await requireOnlyOwnCommits(root, task.record, destination, commits, isAllowed)
  const unallowed = await checkSessionChanges(root, task, head, commits.target)
  if (unallowed) throw unallowed
  await requireDeliveryRules(locked, head, signal, 'published')
  if (signal.aborted) throw cancelled(signal)

  await logPublication(locked, delivery.commit)
  const records = await collectRecords(project, task, commits)
  const commit = await commitRecords(locked, head, records.files)
  const pushed = commit !== commits.remote
  if (pushed) {
    progress(`pushing ${remoteBranchName(source)}`)
    const checkout = isWorktree(worktree) ? worktree : root
    // A pre-push hook may run `concorde check`.
    await locked.openWorktree(() =>
      pushCommit(checkout, commit, source, { replacing, stop: signal }),
    )
  }

  const sent = { ...source, commit, delivery: delivery.commit, log: records.log }
  const published = buildPublication(sent, former, commits, landing)
  const target_branch = request.into ?? task.record.target_branch
  await updateTaskRecord(locked, () => ({ published, target_branch }))

  const { warnings, ...pull_request } = await openPullRequest(root, destination, {
    ...{ draft: request.draft, retargets: request.into !== undefined, known: published, signal },
    folder: task.folder,
    describe: () => describeTask(locked, delivery),
  })
  const { url, number } = pull_request
  await updateTaskRecord(locked, () => ({ published: { ...published, url, number } }))
  const accepted = readAcceptances(task.workspaceFolder)
  const conflict = await warnOfConflicts(locked, destination, commit, commits.target)
  return {
    record: await readCurrentRecord(project, task),
    pushed,
    pull_request,
    records: await listRecordsBrought(root, commit, commits.target),
    ...(accepted.length > 0 && { accepted }),
    warnings: [ofOthers ?? [], records.warnings, conflict ?? [], warnings].flat(),
  }
}

/** Returns the head of the task's branch. */
async function requirePublishable({ project, task }: LockedTask): Promise<string> {
  const { record } = task
  const moved = checkWorktreeNotMoved(project, record)
  if (moved) throw moved
  const head = await requireDelivery(project.primary, record)
  const refusal = (await checkTaskWorktree(project.primary, record)) ?? checkLogReadable(task)
  if (refusal) throw refusal
  return head
}

async function fetchCommits(
  root: string,
  id: string,
  { target, source }: Destination,
  head: string,
  signal: AbortSignal,
) {
  if (source.branch === target.branch) {
    throw new Refusal({
      code: 'invalid_input',
      detail: `the task would be pushed straight to ${source.branch}, the branch that takes its pull request`,
      remedy: 'Give --branch and --into different names.',
    })
  }
  progress(`fetching ${remoteBranchName(target)}`)
  const isFork = source.remote !== target.remote
  const branches = isFork ? [target.branch] : [target.branch, source.branch]
  const tips = await fetchBranches(root, target.remote, branches, signal)
  const own = isFork ? await fetchBranches(root, source.remote, [source.branch], signal) : tips
  const tip = tips.get(target.branch)
  if (!tip) throw targetMissing(id, target)
  return { head, target: tip, remote: own.get(source.branch) } satisfies Commits
}

async function logPublication({ project, task }: LockedTask, delivery: string): Promise<void> {
  const sentence = publishedSentence(delivery)
  if (readLog(task).includes(sentence)) return
  await changeTask(project, task.record.id, 'publish', (current, at) =>
    appendToLog(current, 'Published', at, sentence),
  )
}

function buildPublication(
  sent: Omit<Publication, 'shared' | 'url' | 'number' | 'at'>,
  former: Publication | undefined,
  { head, remote }: Commits,
  landing?: Landing,
): Publication {
  const same = former && remoteBranchName(former) === remoteBranchName(sent) ? former : undefined
  const hasOthers = remote !== undefined && remote !== head && remote !== same?.commit
  // The pull request of a delivery that has landed is closed.
  const open = landing?.delivery === same?.delivery ? undefined : same
  return {
    ...sent,
    shared: same?.shared || hasOthers,
    url: open?.url ?? null,
    number: open?.number ?? null,
    at: same?.commit === sent.commit ? same.at : new Date().toISOString(),
  }
}

async function listRecordsBrought(root: string, commit: string, target: string) {
  const changes = await diffTrees(root, await requireMergeBase(root, target, commit), commit)
  const written = changes.filter(({ change }) => change !== 'deleted')
  return written.map(({ path }) => path).filter(isCommittedRecord)
}

async function warnOfConflicts(
  { project, task: { record } }: LockedTask,
  { target }: Destination,
  commit: string,
  tip: string,
): Promise<string | undefined> {
  if (await isMergedInto(project.primary, tip, commit)) return undefined
  const options = { isDryRun: true, checkouts: [record.worktree, project.primary] }
  const { conflicts, combined } = await computeMergedTree(project, tip, commit, options)
  const paths = [...conflicts, ...combined]
  if (paths.length === 0) return undefined
  return `The branch conflicts with ${remoteBranchName(target)} in ${listed(paths)}. Bring it up to date with: concorde task sync ${record.id}`
}
