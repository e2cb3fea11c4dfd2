/** `concorde audit`: checks a change in Git against the grants that the Specs gave before it. */

import type { Audit } from '#schemas/audit'
import type { Finding } from '#schemas/envelope'
import type { Grant } from '#schemas/grant'
import { withoutSlash } from '../../base/files/paths.ts'
import { readBlobs } from '../../base/git/objects.ts'
import { Levels, type PathLevels, RANK } from '../../base/ownership/levels.ts'
import { isProtected } from '../../base/ownership/protected-paths.ts'
import { shellCommand } from '../../base/text/text.ts'
import type { RuleDescription } from '../../cli/findings/sarif.ts'
import { type ChangeSet, listChangesToAudit } from './git-changes.ts'
import { onlyCopiesMetadata, readRegistryPath } from './registry.ts'
import { findViolations, verdictOf } from './violations.ts'

export const BOUNDARY_RULE: RuleDescription = {
  id: 'CONCORDE-AUDIT-001',
  severity: 'error',
  failsWhen: 'A change touches what the approved Modules may not write.',
}

export interface GitAuditRequest {
  root: string
  base: string
  changeSet: ChangeSet
  /** One grant for each task type, all for the same Modules. */
  grants: [Grant, ...Grant[]]
  /** Files and folders that someone has approved. */
  allow: string[]
}

export async function auditChange({
  root,
  base,
  changeSet,
  grants,
  allow,
}: GitAuditRequest): Promise<Audit> {
  const levels = highestLevels(grants)
  const changes = await listChangesToAudit(root, changeSet, levels)
  const before = async (path: string) => (await readBlobs(root, [`${base}:${path}`]))[0]
  const isApproved = (path: string) =>
    allow.some((each) => `${path}/`.startsWith(`${withoutSlash(each)}/`))
  const isWritable = (path: string) => levels.of(path) === 'rw'

  const refused = changes.filter(({ path }) => path.endsWith('.json') && !isWritable(path))
  const registry = refused.length > 0 ? await readRegistryPath(before) : ''
  const isMirror =
    refused.some(({ path, specialKind }) => path === registry && !specialKind) &&
    (await onlyCopiesMetadata(registry, { before, after: changeSet.read, isWritable, isApproved }))

  const [grant] = grants
  const glossary = String(grant.glossary)
  const found = await findViolations({
    root,
    grant,
    levels,
    changes: changes.filter(({ path }) => !(isMirror && path === registry)),
    at: base,
    glossary: () => Promise.all([before(glossary), changeSet.read(glossary)]),
  })
  const violations = found.filter(({ path }) => !isApproved(path))
  return {
    verdict: verdictOf(violations),
    changed: changes.map(({ path }) => path),
    violations,
    allowed: [...new Set(found.map(({ path }) => path).filter(isApproved))],
    base,
  }
}

export function toFindings({ violations }: Audit, modules: string[]): Finding[] {
  return violations.map(({ path, change, owner, detail }) => {
    const approval = `approve the path itself with: ${shellCommand(['--allow', path])}`
    const isForeign = owner !== null && !modules.includes(owner) && !isProtected(path)
    return {
      rule_id: BOUNDARY_RULE.id,
      severity: 'error',
      source: path,
      message: `${change}: ${detail} (${owner ? `owner: ${owner}` : 'it has no owner'})`,
      remediation: isForeign
        ? `Undo this change, or have a reviewer approve ${owner} too.`
        : `Undo this change, ${isProtected(path) ? '' : 'add the task type that may write it, '}or ${approval}`,
      subject_id: owner ?? undefined,
    }
  })
}

/**
 * Grants cannot be merged, because a narrower entry may lower a level. So each grant is asked about
 * each path.
 */
function highestLevels([first, ...others]: GitAuditRequest['grants']): PathLevels {
  const all = others.map((grant) => new Levels(grant))
  const own = new Levels(first)
  const best = (path: string) =>
    all.reduce((most, each) => (RANK[each.of(path)] > RANK[most.of(path)] ? each : most), own)
  return {
    of: (path) => best(path).of(path),
    exact: (path) => best(path).exact(path),
    whyNotWritable: (path) => best(path).whyNotWritable(path),
  }
}
