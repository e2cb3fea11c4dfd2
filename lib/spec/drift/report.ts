import type { Drift, UnresolvedImport } from '#schemas/drift'
import type { Survey } from './analyze.ts'
import { type Accepted, against } from './baseline.ts'
import type { Import } from './codebase/imports.ts'
import { undeclaredFinding, unusedFinding } from './findings.ts'

/** The findings that `accepted` does not list, the result, and what is left of `accepted`. */
export function report(survey: Survey, accepted: Accepted) {
  const imports = against(survey.undeclared, accepted.imports)
  const uses = against(survey.unused, accepted.uses)
  const unresolved = survey.imports.flatMap(unresolvedOf)
  const external = survey.imports.filter(({ target }) => target === 'external').length
  const result: Drift = {
    summary: {
      errors: imports.fresh.length,
      warnings: uses.fresh.length,
      baselined: imports.known.length + uses.known.length,
      files: survey.files,
      imports: survey.imports.length,
      internal: survey.links.length - survey.crossing.length,
      crossing: survey.crossing.length,
      external,
      unbound: survey.imports.length - survey.links.length - external - unresolved.length,
      unresolved: unresolved.length,
    },
    dependencies: survey.dependencies,
    unresolved,
    unjudged_uses: survey.unjudged.map(({ from, to }) => ({ from, to })),
    stale_baseline: [...imports.stale, ...uses.stale],
    notes: survey.notes,
  }
  const findings = [
    ...imports.fresh.map((link) => undeclaredFinding(survey.specs, link)),
    ...uses.fresh.map(unusedFinding),
  ]
  return { findings, result, remaining: { imports: imports.known, uses: uses.known } }
}

function unresolvedOf({ from, line, specifier, target }: Import): UnresolvedImport[] {
  if (typeof target === 'object' || target === 'external') return []
  return [{ path: from, line: line ?? null, specifier, reason: target }]
}
