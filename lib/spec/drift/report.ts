import type { Drift } from '#schemas/drift'
import { groupBy, sum } from '../../base/collections.ts'
import type { ImportAnalysis } from './analyze.ts'
import { type Baseline, compareWithBaseline } from './baseline.ts'
import { listImportFindings, unusedFinding } from './findings.ts'
import { compareGaps } from './gaps.ts'
import { describeCycles } from './rules/cycles.ts'
import { type BoundImport, pairKey } from './rules/module-imports.ts'

/**
 * Returns the findings that `accepted` does not list, the result, and the part of `accepted` that still
 * applies.
 */
export function buildReport(analysis: ImportAnalysis, baseline: Baseline) {
  const imports = compareWithBaseline(analysis.violations, baseline.imports)
  const cycleEdges = compareWithBaseline(analysis.cycleEdges, baseline.cycles ?? [])
  const cycles = describeCycles(analysis.cycleEdges, cycleEdges.fresh)
  const judged = listImportFindings(analysis.specs, imports.fresh, cycles)
  const uses = compareWithBaseline(analysis.unused, baseline.uses)
  const gaps = compareGaps(analysis, baseline)
  const { unread, unresolved } = gaps
  const external = analysis.imports.filter(({ target }) => target === 'external').length
  const result: Drift = {
    summary: {
      errors: imports.fresh.length,
      warnings: uses.fresh.length + judged.length - imports.fresh.length,
      baselined: imports.known.length + uses.known.length,
      files: analysis.files,
      unread: sum(unread.map(({ files }) => files)),
      imports: analysis.imports.length,
      internal: analysis.links.length - analysis.crossing.length,
      crossing: analysis.crossing.length,
      external,
      unbound: analysis.imports.length - analysis.links.length - external - unresolved.length,
      unresolved: unresolved.length,
    },
    dependencies: analysis.dependencies,
    undeclared: listUndeclaredPairs(
      analysis.violations.filter(({ kind }) => kind === 'undeclared'),
    ),
    cycles: [
      ...cycleEdges.fresh.map(({ from, to }) => ({ from, to, accepted: false })),
      ...cycleEdges.known.map(({ from, to }) => ({ from, to, accepted: true })),
    ],
    unread,
    unresolved,
    unjudged_uses: analysis.unjudged.map(({ from, to }) => ({ from, to })),
    stale_baseline: [...imports.stale, ...uses.stale, ...cycleEdges.stale, ...gaps.stale],
    notes: analysis.notes,
  }
  const findings = [...judged, ...uses.fresh.map(unusedFinding)]
  const remaining = {
    imports: imports.known,
    uses: uses.known,
    cycles: cycleEdges.known,
    ...gaps.remaining,
  }
  return { findings, result, remaining, gaps: gaps.fresh }
}

function listUndeclaredPairs(links: BoundImport[]): Drift['undeclared'] {
  const pairs = links.flatMap(({ from: path, line, users, providers }) =>
    users.flatMap((user) =>
      providers.map(({ id }) => ({ from: user.id, to: id, path, line: line ?? null })),
    ),
  )
  return [...groupBy(pairs, pairKey).values()].flatMap(([first]) => first ?? [])
}
