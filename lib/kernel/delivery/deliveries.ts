/** A delivery is a commit whose trailers name its workspace and the tree that was validated. */
import { type CommitSummary, listCommitsSince } from '../../base/git/log.ts'
import { formatCommitMessage, hasConventionalType } from '../../base/git/message.ts'
import { readCommitSettings } from '../../base/project/commit-settings.ts'
import type { Workspace } from './measure.ts'

const WORKSPACE_TRAILER = 'Concorde-Delivery: '
const TREE_TRAILER = 'Concorde-Tree: '

/** A commit that says that it delivers a workspace. It is valid if it has no mismatch. */
export interface Delivery {
  commit: string
  mismatches: string[]
}

/** The delivery commits on the first-parent history from `base` to `head`, oldest first. */
export async function listDeliveries(
  root: string,
  workspace: string,
  base: string,
  head: string,
): Promise<Delivery[]> {
  const commits = await listCommitsSince(root, base, head)
  return commits.flatMap((commit) => asDelivery(commit, workspace) ?? [])
}

export function isValidDelivery(commit: CommitSummary, workspace: string): boolean {
  return asDelivery(commit, workspace)?.mismatches.length === 0
}

/** `message` is the user's own. Lines after its first replace the goal as the body. */
export function formatDeliveryMessage(workspace: Workspace, tree: string, message?: string) {
  const [subject = '', ...lines] = splitLines(message ?? chooseSubject(workspace))
  return formatCommitMessage(workspace.root, {
    subject,
    body: lines.join('\n').replace(/^\n+/, '') || workspace.goal,
    trailers: [WORKSPACE_TRAILER + workspace.workspace, TREE_TRAILER + tree],
  })
}

/**
 * Every line of the message is searched. Git's own parser reads only the last paragraph, which a hook
 * or a squash may have added.
 */
function asDelivery(summary: CommitSummary, workspace: string): Delivery | undefined {
  const { commit, parents, tree, subject, message } = summary
  const lines = splitLines(message)
  const trees = lines.filter((line) => line.startsWith(TREE_TRAILER))
  // Release 0.1.0 wrote no trailer, and knew a delivery by its subject.
  const hasTrailers = trees.length > 0
  const isClaimed = hasTrailers
    ? lines.includes(WORKSPACE_TRAILER + workspace)
    : subject === defaultSubject(workspace)
  if (!isClaimed) return undefined
  const mismatches = []
  if (parents.length !== 1) {
    mismatches.push(`it has ${parents.length} parents, and a delivery has one`)
  }
  if (hasTrailers && !trees.includes(TREE_TRAILER + tree)) {
    mismatches.push('its files are not those that were validated, as after an amend or a rebase')
  }
  return { commit, mismatches }
}

function chooseSubject({ root, workspace, goal }: Workspace): string {
  const { convention, delivery_subject: template } = readCommitSettings(root)
  const [headline = ''] = splitLines(goal)
  const fill = (name: string) => (name === '{task}' ? workspace : headline)
  const subject = template?.replace(/\{task\}|\{goal\}/g, fill).trim()
  if (subject) return subject
  const isGoalUsable = convention === 'conventional' && hasConventionalType(headline)
  return isGoalUsable ? headline : defaultSubject(workspace)
}

function defaultSubject(workspace: string): string {
  return `concorde: deliver ${workspace}`
}

function splitLines(text: string): string[] {
  return text
    .trim()
    .split('\n')
    .map((line) => line.trimEnd())
}
