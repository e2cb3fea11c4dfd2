import type { ViewAudit } from '#schemas/view-audit'
import { asRefusal, evidence, Refusal } from '../../base/errors/refusal.ts'
import { mayAccess } from '../../base/files/files.ts'
import { compareBytes, sortedByBytes } from '../../base/files/paths.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { repeatIfInterrupted } from '../../base/process/cancellation.ts'
import { chosenConfinement } from '../../base/programs/confinement.ts'
import { redact } from '../../base/secrets/known.ts'
import { withSecretViolations } from '../audit/secrets.ts'
import { findViewChanges, type ViewChange } from '../audit/view-changes.ts'
import { findViolations, verdictOf } from '../audit/violations.ts'
import { type Item, readItem } from '../view/items.ts'
import type { View } from '../view/view.ts'
import { findConflicts } from './conflicts.ts'
import type { RoundFiles } from './journal.ts'
import { explainNotApplied, withKeptWork } from './not-applied.ts'
import { saveChangedFiles, savePatches, saveStage } from './patches.ts'
import { applyChanges } from './transaction.ts'

const UNAUDITED = 'the files as the program left them; take what you need, then delete the folder'

export interface ApplyOptions extends RoundFiles {
  /** False after a timeout, a cancellation or a crash, when the view may hold half an edit. */
  endedByItself: boolean
  /** Files that a worker without a shell asks to have deleted. */
  deletions?: string[]
  scratch: Scratch
  /** If this aborts before the last file is in place, nothing is applied. */
  stop: AbortSignal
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
  const { root } = view.project
  const audited = await repeatIfInterrupted(() => auditView(view, options.deletions ?? [])).catch(
    (cause) => {
      throw new Refusal({
        code: 'audit_unavailable',
        reason: 'environment',
        detail: `nothing was applied, because the audit failed: ${asRefusal(cause).message}`,
        evidence: [evidence('files', saveStage(view.stage, options.scratch), UNAUDITED)],
        remedy: asRefusal(cause).fields.remedy,
        causes: [asRefusal(cause)],
      })
    },
  )
  const { changes, audit, sizeRefusal } = audited
  let failure: Refusal | undefined
  if (
    options.endedByItself &&
    audit.verdict === 'clean' &&
    !sizeRefusal &&
    !audit.changed_in_worktree
  ) {
    const { failure: why, ...outcome } = await applyChanges(view, changes, options)
    Object.assign(audit, outcome)
    failure = why
  }
  if (audit.applied) return { audit: redact(audit) }

  const fields = sizeRefusal ?? explainNotApplied(audit, failure)
  try {
    await repeatIfInterrupted(() => keepAsPatches(view, audited, options))
  } catch {
    audit.kept_files = saveChangedFiles(changes, view.stage, options.scratch)
  }
  return {
    audit: redact(audit),
    refusal: fields && withKeptWork(new Refusal(redact(fields)), root, audit),
  }
}

async function keepAsPatches(
  { project, stage }: View,
  { changes, audit, sizeRefusal, droppedCopies }: Awaited<ReturnType<typeof auditView>>,
  { folder, scratch }: ApplyOptions,
): Promise<void> {
  const withheld = new Set(audit.violations.map(({ path }) => path))
  // Whatever stopped the round, the command that applies its patch must allow for these.
  const granted = changes.filter(({ path }) => !withheld.has(path))
  const conflicts = new Set([...audit.conflicts, ...findConflicts(project.root, granted)])
  audit.conflicts = sortedByBytes(conflicts)
  audit.patches = await savePatches(changes, {
    project,
    folder,
    scratch,
    withheld,
    unwritten: readUnwritten(
      changes.filter(({ path }) => conflicts.has(path)),
      droppedCopies,
      stage.path,
    ),
    isIncomplete: sizeRefusal !== undefined,
  })
}

/** Reads one dropped file at a time, because no limit applies to them. */
function* readUnwritten(conflicting: ViewChange[], dropped: string[], stage: string) {
  yield* conflicting
  for (const path of dropped) {
    const file = `${stage}/${path}`
    if (mayAccess(file, 'read')) yield { path, after: readItem(file) }
  }
}

async function auditView(view: View, deletions: string[]) {
  const { project, grant, levels } = view
  const found = await findViewChanges(view)
  const { changes, refused } = withDeletions(view, found.changes, deletions)
  const contentOf = (item?: Item) => (item?.kind === 'file' ? item.content : undefined)
  const outsideGrant = await findViolations({
    root: project.root,
    grant,
    levels,
    changes,
    async glossary() {
      const change = changes.find(({ path }) => path === grant.glossary)
      return [contentOf(change?.before), contentOf(change?.after)]
    },
  })
  const violations = withSecretViolations(outsideGrant, changes, levels)
  const pathsOf = (kind?: string) =>
    changes.filter(({ change }) => !kind || change === kind).map(({ path }) => path)
  const realChanges = view.listRealChanges()
  const audit: ViewAudit = {
    confinement: chosenConfinement().name,
    verdict: verdictOf(violations),
    changed: pathsOf(),
    violations,
    added: pathsOf('added'),
    deleted: pathsOf('deleted'),
    dropped: found.dropped,
    refused_deletions: refused,
    conflicts: [],
    ...(realChanges.length > 0 && { changed_in_worktree: realChanges }),
    applied: false,
    patches: { granted: null, outside: null },
  }
  return { changes, audit, sizeRefusal: found.sizeRefusal, droppedCopies: found.droppedCopies }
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
