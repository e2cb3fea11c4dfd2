/** The error messages for a round whose changes were not applied to the worktree. */

import type { ViewAudit } from '#schemas/view-audit'
import { evidence, Refusal, type RefusalFields } from '../../base/errors/refusal.ts'
import { isProtected } from '../../base/ownership/protected-paths.ts'
import { count, listed, shellCommand } from '../../base/text/text.ts'
import { violationText } from './violations.ts'

const KEPT_AS_FILES =
  'the changed files, as no patch had room; take what you need, then delete the folder'

export function explainNotApplied(
  { violations, conflicts }: ViewAudit,
  failure?: Refusal,
): RefusalFields | undefined {
  if (violations.length > 0) {
    return {
      code: 'audit_violation',
      reason: 'permission',
      detail: `nothing was applied, for ${count(violations.length, 'change')} outside the grant: ${listed(violations.map(({ path }) => path))}`,
      evidence: violations
        .slice(0, 20)
        .map((each) => evidence('audit', each.path, violationText(each))),
      remedy: violations.some(({ path }) => isProtected(path))
        ? 'If the work needs these paths, name them with --allow on task open or sandbox.'
        : 'If the work needs these paths, bind their Modules too, or name the paths with --allow on task open or sandbox.',
    }
  }
  if (conflicts.length > 0) {
    return {
      code: 'worktree_changed',
      reason: 'environment',
      explanation: 'applying would have overwritten something that the program never saw',
      detail: `nothing was applied, since the worktree changed meanwhile, or holds something hidden, at: ${listed(conflicts)}`,
      remedy: 'Run the command again, or merge the two by hand.',
    }
  }
  const remedy = 'Put right what the cause names.'
  const detail = 'the changes could not be written to the worktree'
  return (
    failure && { code: 'apply_failed', reason: 'environment', detail, remedy, causes: [failure] }
  )
}

/**
 * Adds the paths of the saved patches, and the command that applies the changes within the grant.
 */
export function withKeptWork({ fields }: Refusal, root: string, audit: ViewAudit): Refusal {
  const { granted, outside } = audit.patches
  const flags = ['--whitespace=nowarn', ...(audit.conflicts.length > 0 ? ['--reject'] : [])]
  const apply = granted && shellCommand(['git', '-C', root, 'apply', ...flags, granted])
  return new Refusal({
    ...fields,
    evidence: [
      ...(fields.evidence ?? []),
      ...(granted ? [evidence('patch', granted, 'the changes within the grant')] : []),
      ...(outside ? [evidence('patch', outside, 'the changes outside it')] : []),
      ...(audit.kept_files ? [evidence('files', audit.kept_files, KEPT_AS_FILES)] : []),
    ],
    remedy: apply
      ? `${fields.remedy} To take the changes within the grant: ${apply}`
      : fields.remedy,
  })
}
