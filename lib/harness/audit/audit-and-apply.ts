import type { ViewAudit } from '#schemas/view-audit'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { digest } from '../../base/files/digest.ts'
import { isDiskFull } from '../../base/files/disk-space.ts'
import { compareBytes, nameOf } from '../../base/files/paths.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { lock } from '../../base/locks/lock.ts'
import type { Item } from '../view/items.ts'
import type { View } from '../view/view.ts'
import { applyChanges, findConflicts } from './apply.ts'
import { explainNotApplied, withKeptWork } from './not-applied.ts'
import { saveChangedFiles, savePatches } from './patches.ts'
import { findViewChanges, type ViewChange } from './view-changes.ts'
import { findViolations, verdictOf } from './violations.ts'

export interface ApplyOptions {
  /** False after a timeout or a cancellation, when the view may hold half an edit. */
  endedByItself: boolean
  /** Files that a worker without a shell asks to have deleted. */
  deletions?: string[]
  /** Where to save the changes that are not applied. */
  folder: string
  scratch: Scratch
}

export interface ApplyResult {
  audit: ViewAudit
  /** Why the changes were not applied, although the program finished. */
  refusal?: Refusal
}

/**
 * Audits the view, then applies all of its changes to the worktree, or saves them all as patches.
 */
export async function auditAndApply(view: View, options: ApplyOptions): Promise<ApplyResult> {
  const { changes, audit, sizeRefusal } = await auditView(view, options.deletions ?? []).catch(
    (cause) => {
      throw new Refusal({
        code: 'audit_unavailable',
        reason: 'environment',
        detail: `nothing was applied, because the audit failed: ${asRefusal(cause).message}`,
        remedy: asRefusal(cause).fields.remedy,
        causes: [asRefusal(cause)],
      })
    },
  )
  let failure: Refusal | undefined
  if (options.endedByItself && audit.verdict === 'clean' && !sizeRefusal) {
    try {
      audit.conflicts = await applyUnlessConflicting(view, changes)
      audit.applied = audit.conflicts.length === 0
    } catch (error) {
      failure = asRefusal(error)
    }
  }
  if (audit.applied) return { audit }

  const violating = withSourcesOfMoves(changes, new Set(audit.violations.map(({ path }) => path)))
  try {
    audit.patches = await savePatches(
      view.project.root,
      changes,
      violating,
      options.folder,
      options.scratch,
    )
  } catch (error) {
    if (!isDiskFull(error)) throw error
    audit.kept_files = saveChangedFiles(changes, view.stage, options.scratch)
  }
  const fields = sizeRefusal ?? explainNotApplied(audit, failure)
  return { audit, refusal: fields && withKeptWork(new Refusal(fields), view.project.root, audit) }
}

/**
 * When a file was moved outside the grant, its deletion goes into the same patch as its new copy.
 */
function withSourcesOfMoves(changes: ViewChange[], violating: Set<string>): Set<string> {
  const fingerprintsOf = (path: string, item?: Item) =>
    item?.kind === 'file'
      ? [nameOf(path), ...(item.content.length > 0 ? [digest(item.content)] : [])]
      : []
  const targets = new Set(
    changes.flatMap(({ path, before, after }) =>
      !before && violating.has(path) ? fingerprintsOf(path, after) : [],
    ),
  )
  const sources = changes.filter(
    ({ path, before, after }) =>
      !after && fingerprintsOf(path, before).some((fingerprint) => targets.has(fingerprint)),
  )
  return new Set([...violating, ...sources.map(({ path }) => path)])
}

async function auditView(view: View, deletions: string[]) {
  const { project, grant, levels } = view
  const found = await findViewChanges(view)
  const { changes, refused } = withDeletions(view, found.changes, deletions)
  const contentOf = (item?: Item) => (item?.kind === 'file' ? item.content : undefined)
  const violations = await findViolations({
    root: project.root,
    grant,
    levels,
    changes,
    async glossary() {
      const change = changes.find(({ path }) => path === grant.glossary)
      return [contentOf(change?.before), contentOf(change?.after)]
    },
  })
  const pathsOf = (kind?: string) =>
    changes.filter(({ change }) => !kind || change === kind).map(({ path }) => path)
  const audit: ViewAudit = {
    verdict: verdictOf(violations),
    changed: pathsOf(),
    violations,
    added: pathsOf('added'),
    deleted: pathsOf('deleted'),
    dropped: found.dropped,
    refused_deletions: refused,
    conflicts: [],
    applied: false,
    patches: { granted: null, outside: null },
  }
  return { changes, audit, sizeRefusal: found.sizeRefusal }
}

/**
 * Adds the deletions that the worker asked for, so that they are audited and applied with its other
 * changes.
 */
function withDeletions({ levels, stage, grant }: View, found: ViewChange[], deletions: string[]) {
  const changes = new Map(found.map((change) => [change.path, change]))
  const refused: string[] = []
  for (const path of new Set(deletions)) {
    const before = stage.items.get(path)
    const isAllowed = levels.of(path) === 'rw' && path !== grant.glossary
    if (isAllowed && before) changes.set(path, { path, change: 'deleted', before })
    else if (!isAllowed || !changes.delete(path)) refused.push(path)
  }
  const sorted = [...changes.values()].sort((left, right) => compareBytes(left.path, right.path))
  return { changes: sorted, refused }
}

async function applyUnlessConflicting(
  { project, stage }: View,
  changes: ViewChange[],
): Promise<string[]> {
  if (changes.length === 0) return []
  const name = `worktrees/${digest(project.root).slice(-16)}`
  using _applying = await lock(project, name, {
    holder: 'apply',
    waitSeconds: 300,
    busy: 'worktree_busy',
  })
  const conflicts = findConflicts(project.root, changes)
  if (conflicts.length === 0) applyChanges(project.root, stage.path, changes)
  return conflicts
}
