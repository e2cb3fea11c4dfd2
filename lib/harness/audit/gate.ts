/** Holds any change to the grants that the Specs gave before it was made. */

import type { Audit } from '#schemas/audit'
import type { Finding } from '#schemas/envelope'
import type { Grant } from '#schemas/grant'
import { withoutSlash } from '../../base/files/paths.ts'
import { readBlobs } from '../../base/git/objects.ts'
import { Levels, type PathLevels, RANK } from '../../base/ownership/levels.ts'
import { isProtected } from '../../base/ownership/protected-paths.ts'
import { shellCommand } from '../../base/text/text.ts'
import type { RuleDescription } from '../../cli/findings/sarif.ts'
import { judgeable, type Side } from './git-changes.ts'
import { judge, verdictOf } from './judge.ts'
import { onlyMirrors, registryPath } from './registry.ts'

export const BOUNDARY_RULE: RuleDescription = {
  id: 'CONCORDE-AUDIT-001',
  severity: 'error',
  failsWhen: 'A change touches what the approved Modules may not write.',
}

export interface Gate {
  root: string
  base: string
  side: Side
  /** Of the same Modules, for one task type each. */
  grants: [Grant, ...Grant[]]
  /** Files and folders that someone has approved. */
  allow: string[]
}

export async function auditChange({ root, base, side, grants, allow }: Gate): Promise<Audit> {
  const levels = highestLevels(grants)
  const changes = await judgeable(root, side, levels)
  const before = async (path: string) => (await readBlobs(root, [`${base}:${path}`]))[0]
  const isApproved = (path: string) =>
    allow.some((each) => `${path}/`.startsWith(`${withoutSlash(each)}/`))
  const isWritable = (path: string) => levels.of(path) === 'rw'

  const refused = changes.filter(({ path }) => path.endsWith('.json') && !isWritable(path))
  const registry = refused.length > 0 ? await registryPath(before) : ''
  const isMirror =
    refused.some(({ path, oddity }) => path === registry && !oddity) &&
    (await onlyMirrors(registry, { before, after: side.read, isWritable, isApproved }))

  const [grant] = grants
  const glossary = String(grant.glossary)
  const found = await judge({
    root,
    grant,
    levels,
    changes: changes.filter(({ path }) => !(isMirror && path === registry)),
    at: base,
    glossary: () => Promise.all([before(glossary), side.read(glossary)]),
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

export function findingsOf({ violations }: Audit, modules: string[]): Finding[] {
  return violations.map(({ path, change, owner, detail }) => {
    const approval = `approve the path itself with: ${shellCommand(['--allow', path])}`
    const isForeign = owner !== null && !modules.includes(owner) && !isProtected(path)
    return {
      rule_id: BOUNDARY_RULE.id,
      severity: 'error',
      source: path,
      message: `${change}: ${detail} (${owner ? `owner: ${owner}` : 'it has no owner'})`,
      remediation: isForeign
        ? `Take this out of the change, or have a reviewer approve ${owner} too.`
        : `Take this out of the change, ${isProtected(path) ? '' : 'add the task type that may write it, '}or ${approval}`,
      subject_id: owner ?? undefined,
    }
  })
}

/** Within one grant a narrower entry may lower a level, so each path is asked of each grant. */
function highestLevels([first, ...others]: Gate['grants']): PathLevels {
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
