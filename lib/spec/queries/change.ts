import type { Finding } from '#schemas/envelope'
import { Refusal } from '../../base/errors/refusal.ts'
import { canonicalJson } from '../../base/files/digest.ts'
import { diffTrees, diffWorktree } from '../../base/git/diff.ts'
import { requireMergeBase } from '../../base/git/revisions.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import type { Specs } from '../load/model.ts'
import { openSpecs } from '../load/specs.ts'

/** What a worktree, or a later commit, has changed since a commit. */
export interface Change {
  base: string
  paths: string[]
  deleted: string[]
  /** The Specs of that commit, as far as they can be read. */
  before?: Specs
  /** A warning if the Specs of that commit have faults. A refusal would block the branch that repairs them. */
  findings: Finding[]
}

export async function readChangeSince(
  root: string,
  revision: string,
  head?: string,
): Promise<Change> {
  const commit = await requireMergeBase(root, revision, head)
  // Git compares the files while the Specs are read.
  const opened = openSpecs(root, { at: commit })
  opened.catch(() => {})
  const changes = await (head ? diffTrees(root, commit, head) : diffWorktree(root, commit))
  const change: Change = {
    base: commit,
    paths: changes.map(({ path }) => path),
    deleted: changes.filter(({ change }) => change === 'deleted').map(({ path }) => path),
    findings: [],
  }
  try {
    change.before = await opened
    change.before.faults.refuse()
  } catch (error) {
    if (!(error instanceof Refusal) || error.code === 'git_failed') throw error
    if (error.code !== 'not_initialized') change.findings.push(unreadableBase(commit, error))
  }
  return change
}

/** The ids of the glossary entries that were added, changed or removed. */
export function changedTerms(before: Specs, after: Specs): Set<string> {
  if (before.glossary?.file?.text === after.glossary?.file?.text) return new Set()
  const ids = [before, after].flatMap(({ glossary }) => [...(glossary?.concepts.keys() ?? [])])
  const entryIn = ({ glossary }: Specs, id: string) =>
    canonicalJson(glossary?.concepts.get(id) ?? null)
  return new Set(ids.filter((id) => entryIn(before, id) !== entryIn(after, id)))
}

function unreadableBase(commit: string, refusal: Refusal): Finding {
  return {
    rule_id: 'CONCORDE-SOURCE-008',
    severity: 'warning',
    source: refusal.fields.location?.path ?? CONFIG,
    message: 'the Specs of the merge base have errors, so some affected Modules may be missing',
    remediation: `See the faults with: concorde modules --at ${commit}`,
  }
}
