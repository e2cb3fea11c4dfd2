/** Finds the drift that a change adds. The base's own imports excuse old drift, so no baseline is needed. */
import type { Pair } from '#schemas/drift-baseline'
import type { GateFinding } from '#schemas/gate'
import { groupBy } from '../../base/collections.ts'
import { DRIFT_BASELINE } from '../../base/project/file-names.ts'
import { count, listed } from '../../base/text/text.ts'
import { analyzeImports, type ImportAnalysis } from '../../spec/drift/analyze.ts'
import { readBaselineIn } from '../../spec/drift/baseline.ts'
import { Codebase } from '../../spec/drift/codebase/codebase.ts'
import { type Import, isUnresolved } from '../../spec/drift/codebase/imports.ts'
import { violationFinding } from '../../spec/drift/findings.ts'
import { hasImportRules, judgeImports, type Violation } from '../../spec/drift/rules/judge.ts'
import { findBoundImports, pairKey } from '../../spec/drift/rules/module-imports.ts'
import { readSources } from '../../spec/drift/sources.ts'
import { BASELINE_APPROVAL, judgeGaps, listUnresolvedSuspects } from './gaps.ts'
import { judgeCycles, judgeLoosenedRules, listChangedCycleEdges } from './import-rules.ts'
import { type Head, listUnloadedModules, type PullRequest } from './pull-request.ts'
import { gateFinding, toGateFinding } from './rules.ts'

export async function findImportFaults(
  change: PullRequest,
  head: Pick<Head, 'specs' | 'isEdited'>,
): Promise<GateFinding[]> {
  const { root } = change
  const analysis = await analyzeImports(head.specs, root, root, [])
  const unresolved = listUnresolvedSuspects(change, analysis)
  const closing = listChangedCycleEdges(change, analysis)
  const suspects = [...analysis.violations, ...unresolved, ...closing.flatMap(({ links }) => links)]
  const former = await readFormerImports(change, suspects)
  return [
    ...(await judgeViolations(change, head, analysis, former)),
    ...(head.isEdited ? await judgeLoosenedRules(change, analysis) : []),
    ...(await judgeCycles(analysis, closing, former.bound)),
    ...(await judgeGaps(change, analysis, unresolved.filter(former.lacks))),
  ]
}

type FormerImports = Awaited<ReturnType<typeof readFormerImports>>

/** What the files of `suspects` imported on the base, under the paths that they had there. */
async function readFormerImports(change: PullRequest, suspects: { from: string }[]) {
  const originOf = suspects.length > 0 ? await change.readOrigins() : (path: string) => path
  const paths = [...new Set(suspects.map(({ from }) => originOf(from)))]
  const codebase = paths.length > 0 ? await loadBaseCodebase(change) : undefined
  const existing = paths.filter((path) => codebase?.has(path))
  const imports = codebase ? (await readSources(codebase, existing)).imports : []

  const bound = codebase ? findBoundImports(codebase, imports) : []
  const specs = codebase && (await change.readBase())?.specs
  const violations = codebase && specs ? judgeImports(specs, codebase, imports) : []
  const broken = new Set(violations.map(pairKey))
  const allowed = new Set(bound.map(pairKey).filter((key) => !broken.has(key)))
  const pairs = new Set([
    ...broken,
    ...imports.flatMap(({ from, target }) =>
      typeof target === 'object' ? pairKey({ from, to: target.path }) : [],
    ),
  ])
  const unresolved = new Set(
    imports.filter(isUnresolved).map(({ from, specifier }) => pairKey({ from, to: specifier })),
  )
  const keyOf = ({ from, to }: Pair) => pairKey({ from: originOf(from), to: originOf(to) })
  return {
    keyOf,
    originOf,
    imports,
    bound,
    violations,
    has: (pair: Pair) => pairs.has(keyOf(pair)),
    allowed: (pair: Pair) => allowed.has(keyOf(pair)),
    lacks: ({ from, specifier }: Import) =>
      !unresolved.has(pairKey({ from: originOf(from), to: specifier })),
  }
}

async function loadBaseCodebase({ root, readBase, readBaseTree }: PullRequest): Promise<Codebase> {
  const [base, tree] = [await readBase(), await readBaseTree()]
  // The files of an unreadable Module would seem to be another's.
  if (base && listUnloadedModules(base.specs).length === 0) return Codebase.load(root, base.specs)
  return new Codebase(root, tree, (await tree.listing()).files)
}

async function judgeViolations(
  change: PullRequest,
  { specs, isEdited }: Pick<Head, 'specs' | 'isEdited'>,
  { violations, codebase }: ImportAnalysis,
  former: FormerImports,
): Promise<GateFinding[]> {
  if (violations.length === 0 && !change.changes.has(DRIFT_BASELINE)) return []
  const wasListed = new Set(
    (await readBaselineIn(await change.readBaseTree())).imports.map(pairKey),
  )
  const added = (await readBaselineIn(specs.tree)).imports.filter(
    (pair) => !wasListed.has(pairKey(pair)) && !wasListed.has(former.keyOf(pair)),
  )
  const isListed = new Set(added.map(pairKey))
  // A new rule may list the imports that are older than it. The code is no worse for that.
  const predatesRule = new Set(judgeImports(specs, codebase, former.imports).map(pairKey))
  const isExcused = (link: Violation, key = pairKey(link)) =>
    wasListed.has(key) || (link.kind !== 'undeclared' && isListed.has(key) && predatesRule.has(key))
  const fresh = dropKnown(violations, former).filter((link) => !isExcused(link))
  const known = violations.length - fresh.length
  const noun = hasImportRules(specs) ? 'undeclared or forbidden import' : 'undeclared import'
  if (known > 0) change.notes.push(`The base already had ${count(known, noun)}.`)

  const findings = fresh.map((link): GateFinding => {
    const finding = toGateFinding(violationFinding(specs, link))
    const approval = isListed.has(pairKey(link)) && { approval: BASELINE_APPROVAL }
    if (link.kind !== 'undeclared') return { ...finding, ...approval }
    // An old import between files that stayed in place can only have lost its relation by a Spec edit.
    const isMoved = former.keyOf(link) !== pairKey(link)
    if (former.has(link) && (isMoved || !isEdited)) {
      const message = `${finding.message}. The import is not new, but a file has changed its Module`
      const fix = 'To declare it, now or later, run: concorde fix --uses'
      return { ...finding, severity: 'warning', message, fix }
    }
    const fix =
      'Remove the import. If it is meant, run "concorde fix --uses" and commit the result.'
    return { ...finding, fix, ...approval }
  })
  const present = new Set(violations.map(pairKey))
  return [...findings, ...judgeBaseline(added.filter((pair) => !present.has(pairKey(pair))))]
}

/** An old violation also excuses one that replaces it, from the same file to the same Module. */
function dropKnown(violations: Violation[], former: FormerImports): Violation[] {
  const remaining = new Set(violations.map(former.keyOf))
  const routeOf = (from: string, { providers, kind, to }: Violation) =>
    `${from}\0${providers[0]?.id ?? to}\0${kind}`
  const gone = groupBy(
    former.violations.filter((link) => !remaining.has(pairKey(link))),
    (link) => routeOf(link.from, link),
  )
  return violations.filter((link) =>
    former.has(link)
      ? former.allowed(link)
      : !gone.get(routeOf(former.originOf(link.from), link))?.pop(),
  )
}

/** A pair that is no drift yet would excuse the import of a later change. */
function judgeBaseline(pairs: Pair[]): GateFinding[] {
  if (pairs.length === 0) return []
  const named = pairs.map(({ from, to }) => `${from} to ${to}`)
  return [
    gateFinding('gate.baseline-grown', {
      path: DRIFT_BASELINE,
      message: `the baseline now accepts imports that it did not: ${listed(named, 3)}`,
      fix: 'Take them out of the baseline.',
      approval: BASELINE_APPROVAL,
    }),
  ]
}
