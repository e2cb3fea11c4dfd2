/** Finds the rules on imports that a change loosens, and the cycles that it closes. */
import type { GateFinding } from '#schemas/gate'
import { groupBy } from '../../base/collections.ts'
import type { ImportAnalysis } from '../../spec/drift/analyze.ts'
import { readBaselineIn } from '../../spec/drift/baseline.ts'
import { cycleFinding, violationFinding } from '../../spec/drift/findings.ts'
import { type CycleEdge, describeCycles, listRunTimeEdges } from '../../spec/drift/rules/cycles.ts'
import { findRuleOwner, judgeImports } from '../../spec/drift/rules/judge.ts'
import { findLoosenedRules, ownersIn } from '../../spec/drift/rules/loosened.ts'
import { type BoundImport, pairKey } from '../../spec/drift/rules/module-imports.ts'
import { listUnloadedModules, type PullRequest } from './pull-request.ts'
import { gateFinding, toGateFinding } from './rules.ts'

/** The changed files are also held to the base's rules, until the loosening of those is approved. */
export async function judgeLoosenedRules(
  change: PullRequest,
  { specs, codebase, imports, violations }: ImportAnalysis,
): Promise<GateFinding[]> {
  const before = (await change.readBase())?.specs
  if (!before || listUnloadedModules(specs).length > 0) return []
  const loosened = await findLoosenedRules(before, specs, await change.readOrigins())
  const byModule = groupBy(loosened, ({ module }) => module)
  const changed = loosened.length > 0 ? imports.filter(({ from }) => change.changes.has(from)) : []
  const owners = {
    ownersOf: (path: string) => ownersIn(before, path),
    filesIn: (folder: string) => codebase.filesIn(folder),
  }
  const reported = new Set(violations.filter(({ kind }) => kind !== 'undeclared').map(pairKey))
  const allowedNow = judgeImports(before, owners, changed).flatMap((violation): GateFinding[] => {
    const id = findRuleOwner(violation)?.id ?? ''
    if (!byModule.has(id) || reported.has(pairKey(violation))) return []
    const finding = toGateFinding(violationFinding(before, violation))
    const message = `by the rules before this change, ${finding.message}`
    return [{ ...finding, message, fix: 'Remove the import.', approval: `imports:${id}` }]
  })
  return [
    ...loosened.map(({ module, message, location: { path = '', line } }) =>
      gateFinding('gate.rule-loosened', {
        ...{ path, line, message },
        fix: 'Take back the edit to the Specs.',
        approval: `imports:${module}`,
      }),
    ),
    ...allowedNow,
  ]
}

/** Only an edge whose imports are all in changed files can be new. */
export function listChangedCycleEdges({ changes }: PullRequest, { cycleEdges }: ImportAnalysis) {
  return cycleEdges.filter(({ links }) => links.every(({ from }) => changes.has(from)))
}

/** `former` has what the files of `suspects` imported on the base. */
export async function judgeCycles(
  { specs, cycleEdges, violations }: ImportAnalysis,
  suspects: CycleEdge[],
  former: BoundImport[],
): Promise<GateFinding[]> {
  if (suspects.length === 0) return []
  const { cycles = [] } = await readBaselineIn(specs.tree)
  const known = new Set([...cycles, ...listRunTimeEdges(former)].map(pairKey))
  // An import that is not allowed has its own finding.
  const refused = new Set(violations.map(pairKey))
  const fresh = suspects.filter(
    (edge) => !known.has(pairKey(edge)) && !refused.has(pairKey(edge.links[0])),
  )
  return describeCycles(cycleEdges, fresh).map(cycleFinding).map(toGateFinding)
}
