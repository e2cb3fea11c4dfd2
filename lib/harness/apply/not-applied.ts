/** The error messages for a round whose changes were not applied to the worktree. */

import type { ViewAudit } from '#schemas/view-audit'
import { evidence, Refusal, type RefusalFields } from '../../base/errors/refusal.ts'
import { isProtected } from '../../base/ownership/protected-paths.ts'
import { REDACTED } from '../../base/secrets/secrets.ts'
import { count, listed } from '../../base/text/text.ts'
import { violationText } from '../audit/violations.ts'
import { applyCommand } from './apply-command.ts'

const KEPT_AS_FILES =
  'the changed files, because no patch could be written; take what you need, then delete the folder'

const REPLACED = 'the earlier content of the files that were saved meanwhile'

export function explainNotApplied(
  { violations, conflicts, changed_in_worktree: inWorktree }: ViewAudit,
  failure?: Refusal,
): RefusalFields | undefined {
  if (failure?.code === 'cancelled') return failure.fields
  if (inWorktree) {
    return {
      code: 'worktree_changed',
      reason: 'environment',
      explanation: 'the confinement "copy" cannot tell who changed a file outside the copy',
      detail: `nothing was applied, because these real files changed while the program ran on its copy: ${listed(inWorktree)}`,
      remedy:
        'If you did not change them, the program did: look at them, and restore them or install the packages again. Then run the command again.',
    }
  }
  if (violations.length > 0 && violations.every(({ secrets }) => secrets)) {
    return {
      code: 'secret_in_change',
      reason: 'permission',
      detail: `nothing was applied, because ${listed(violations.map(({ detail }) => detail))}`,
      remedy: `Have the code read the value from its environment. outside.patch has the changes to these files, with ${REDACTED} for the value.`,
    }
  }
  if (violations.length > 0) {
    const mayAddModules = !violations.some(({ path }) => isProtected(path))
    return {
      code: 'audit_violation',
      reason: 'permission',
      detail: `nothing was applied, because of ${count(violations.length, 'change')} outside the grant: ${listed(violations.map(({ path }) => path))}`,
      evidence: violations
        .slice(0, 20)
        .map((each) => evidence('audit', each.path, violationText(each))),
      remedy: `If the work needs these paths, ${mayAddModules ? 'add their Modules to --modules, or ' : ''}give --allow PATH to concorde task open or concorde sandbox.`,
    }
  }
  if (conflicts.length > 0) {
    return {
      code: 'worktree_changed',
      reason: 'environment',
      explanation: 'applying would have overwritten something that the program never saw',
      detail: `nothing was applied, because these paths changed in the worktree meanwhile, are open for writing, or clash with a hidden file: ${listed(conflicts)}`,
      remedy: 'Run the command again, or merge the changes by hand.',
    }
  }
  return (
    failure && {
      code: 'apply_failed',
      reason: 'environment',
      detail: `the changes could not be written to the worktree: ${failure.message}`,
      remedy: failure.fields.remedy,
      causes: [failure],
    }
  )
}

/**
 * Adds the paths of the saved patches, and the command that applies the changes within the grant.
 */
export function withKeptWork({ fields }: Refusal, root: string, audit: ViewAudit): Refusal {
  const { granted, outside } = audit.patches
  const forbidden = new Set(audit.violations.map(({ path }) => path))
  const paths = audit.changed.filter((path) => !forbidden.has(path))
  const apply =
    granted && applyCommand(root, granted, paths, audit.conflicts.length > 0 ? ['--reject'] : [])
  return new Refusal({
    ...fields,
    evidence: [
      ...(fields.evidence ?? []),
      ...(granted ? [evidence('patch', granted, 'the changes within the grant')] : []),
      ...(outside ? [evidence('patch', outside, 'the other changes')] : []),
      ...(audit.kept_files ? [evidence('files', audit.kept_files, KEPT_AS_FILES)] : []),
      ...(audit.replaced ? [evidence('files', audit.replaced.folder, REPLACED)] : []),
    ],
    remedy: apply
      ? `${fields.remedy} To apply the changes within the grant: ${apply}`
      : fields.remedy,
  })
}
