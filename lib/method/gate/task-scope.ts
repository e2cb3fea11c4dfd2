/** Holds a branch that came from a task to the Modules that its deliveries name. */

import type { GateFinding } from '#schemas/gate'
import { groupBy } from '../../base/collections.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import { diffTrackedFiles, diffTrees, diffWithParent } from '../../base/git/diff.ts'
import { type CommitSummary, listAllCommitsSince } from '../../base/git/log.ts'
import { isShallow } from '../../base/git/revisions.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import { findPrefix, isOutsideProject } from '../../base/project/subfolder.ts'
import { listed } from '../../base/text/text.ts'
import { type DeliveryClaim, readDeliveryClaim } from '../../kernel/delivery/deliveries.ts'
import type { DeliveryScope } from '../../kernel/delivery/scope.ts'
import { requireModule } from '../../spec/load/specs.ts'
import { findForeignChanges } from '../../spec/queries/foreign/changes.ts'
import type { Head, PullRequest } from './pull-request.ts'
import { gateFinding } from './rules.ts'

/** `modules` replace those of the deliveries. */
export async function findStrayChanges(change: PullRequest, head: Head, modules: string[]) {
  if (modules.length > 0) {
    const base = await change.readBase()
    for (const id of modules) if (!base?.specs.modules.has(id)) requireModule(head.specs, id)
    const scope = { modules, described: [], allowed: [] }
    // The listing leaves out the untracked files that tools leave behind.
    const files = new Set((await head.specs.tree.listing()).files)
    const paths = [...change.changes.values()].flatMap(({ path, mode }) =>
      mode || files.has(path) ? path : [],
    )
    return findOutside(change, head, paths, scope)
  }
  const commits = await listAllCommitsSince(change.root, change.base, change.head ?? 'HEAD')
  await requireWholeHistory(change, commits)
  const foreign = await findForeignDeliveries(change.root, commits)
  const latest = findLatestDelivery(
    commits.map((it) => (foreign.has(it) ? { ...it, message: '' } : it)),
  )
  if (!latest) return []

  const claims = commits.flatMap((commit) =>
    foreign.has(commit) ? [] : (readDeliveryClaim(commit) ?? []),
  )
  const tasks = listed([...new Set(claims.flatMap(({ tasks }) => tasks))])
  const unscoped = claims.filter(
    ({ tasks }) => !claims.some((other) => other.scope && other.tasks.includes(tasks[0] ?? '')),
  )
  if (unscoped.length > 0 || !latest.claim.scope) {
    change.notes.push(
      `The branch came from ${tasks}, but an earlier release delivered it, which named no Modules. To hold it to some, give --modules.`,
    )
    return showAcceptances(claims)
  }
  const union = (key: keyof DeliveryScope) => [
    ...new Set(claims.flatMap(({ scope }) => scope?.[key] ?? [])),
  ]
  const scope = {
    modules: union('modules'),
    described: union('described'),
    allowed: union('allowed'),
  }
  change.notes.push(`The branch came from ${tasks}, and was held to ${listed(scope.modules)}.`)
  const paths = await listUndelivered(change, latest)
  return [...(await findOutside(change, head, paths, scope)), ...showAcceptances(claims)]
}

/** The deliveries of the repository's other projects, whose Modules may have the same ids as this one's. */
async function findForeignDeliveries(root: string, commits: CommitSummary[]) {
  const foreign = new Set<CommitSummary>()
  for (const each of findPrefix(root) ? commits.filter((it) => readDeliveryClaim(it)) : []) {
    const changes = await diffWithParent(root, each.commit)
    if (changes.length > 0 && changes.every(({ path }) => isOutsideProject(path))) foreign.add(each)
  }
  return foreign
}

interface FoundDelivery {
  commit: string
  claim: DeliveryClaim
}

/**
 * Follows the branch's own line, from its head. If that is a merge into the base, as CI makes for a pull
 * request, the line starts in its second parent. Further down, such a merge brought a task into a shared
 * branch like develop, which is not held to it.
 */
function findLatestDelivery(commits: CommitSummary[]): FoundDelivery | undefined {
  const byId = new Map(commits.map((each) => [each.commit, each]))
  const next = (at: CommitSummary) =>
    byId.get((at === commits[0] ? at.parents.find((id) => byId.has(id)) : at.parents[0]) ?? '')
  for (let at = commits[0]; at; at = next(at)) {
    const claim = readDeliveryClaim(at)
    if (claim) return { commit: at.commit, claim }
  }
  return undefined
}

/** An intact delivery has judged all that it holds, from the task's own base, which may lie on another branch. */
async function listUndelivered({ root, head, changes }: PullRequest, latest: FoundDelivery) {
  const tracked = [...changes.values()].flatMap(({ path, mode }) => (mode ? path : []))
  if (!latest.claim.isIntact) return tracked
  const later = await (head
    ? diffTrees(root, latest.commit, head)
    : diffTrackedFiles(root, { commit: latest.commit }))
  const differing = new Set(later.map(({ path }) => path))
  return tracked.filter((path) => differing.has(path))
}

async function findOutside(
  change: PullRequest,
  head: Head,
  paths: string[],
  scope: DeliveryScope,
): Promise<GateFinding[]> {
  // An accepted exception may be about a document, which `scope.allowed` does not cover by itself.
  const wanted = sortedByBytes(paths.filter((path) => !scope.allowed.includes(path)))
  const base = wanted.length > 0 ? await change.readBase() : undefined
  if (!base) return []
  const sides = { root: change.root, before: base.written, after: head.written }
  const foreign = await findForeignChanges(sides, wanted, scope)
  return [...groupBy(foreign, ({ module }) => module)].map(([module, own]) => {
    const about = own.map(({ path }) => path)
    return gateFinding('gate.outside-modules', {
      path: about[0] ?? '',
      message: `the branch changes ${listed(about)} of ${module}, but is held to ${listed(scope.modules)}`,
      fix: 'Move that change to a pull request of its own. In a task, you can also add the Module with "concorde task amend" and deliver again.',
      approval: module,
    })
  })
}

/** The reviewer should see them. They approve nothing, since anyone can write a trailer. */
function showAcceptances(claims: DeliveryClaim[]): GateFinding[] {
  return [...new Set(claims.flatMap(({ accepted }) => accepted))].map((text) =>
    gateFinding('gate.accepted-exception', {
      severity: 'warning',
      path: CONFIG,
      message: `a delivery says that this exception was accepted: ${text}`,
      fix: 'Check that you agree with the reason.',
    }),
  )
}

/** A delivery could lie in the commits that a shallow clone lacks. */
async function requireWholeHistory({ root }: PullRequest, commits: CommitSummary[]): Promise<void> {
  if (commits.every(({ parents }) => parents.length > 0) || !(await isShallow(root))) return
  throw new Refusal({
    code: 'no_merge_base',
    detail: "this clone is shallow, and lacks some of the branch's commits",
    remedy: 'Fetch them with: git fetch --unshallow',
  })
}
