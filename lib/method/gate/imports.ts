/** Finds the drift that a change adds. The base's own imports excuse old drift, so no baseline is needed. */
import type { Pair } from '#schemas/drift-baseline'
import type { GateFinding } from '#schemas/gate'
import { groupBy } from '../../base/collections.ts'
import { DRIFT_BASELINE } from '../../base/project/file-names.ts'
import { count, listed } from '../../base/text/text.ts'
import { analyzeImports } from '../../spec/drift/analyze.ts'
import { readBaselineIn } from '../../spec/drift/baseline.ts'
import { Codebase } from '../../spec/drift/codebase/codebase.ts'
import { type Import, isUnresolved } from '../../spec/drift/codebase/imports.ts'
import { undeclaredFinding } from '../../spec/drift/findings.ts'
import {
  type BoundImport,
  crossesModules,
  findBoundImports,
  isDeclared,
  pairKey,
} from '../../spec/drift/module-imports.ts'
import { readSources } from '../../spec/drift/sources.ts'
import { BASELINE_APPROVAL, judgeGaps, listUnresolvedSuspects } from './gaps.ts'
import { type Head, listUnloadedModules, type PullRequest } from './pull-request.ts'
import { gateFinding, toGateFinding } from './rules.ts'

export async function findImportFaults(change: PullRequest, head: Head): Promise<GateFinding[]> {
  const { root } = change
  const analysis = await analyzeImports(head.specs, root, root, [])
  const unresolved = listUnresolvedSuspects(change, analysis)
  const former = await readFormerImports(change, [...analysis.undeclared, ...unresolved])
  return [
    ...(await judgeUndeclared(change, head, analysis.undeclared, former)),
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
  const isDrift = (link: BoundImport) => crossesModules(link) && !isDeclared(link)
  const allowed = new Set(bound.filter((link) => !isDrift(link)).map(pairKey))
  const pairs = new Set(
    imports.flatMap(({ from, target }) =>
      typeof target === 'object' ? pairKey({ from, to: target.path }) : [],
    ),
  )
  const unresolved = new Set(
    imports.filter(isUnresolved).map(({ from, specifier }) => pairKey({ from, to: specifier })),
  )
  const keyOf = ({ from, to }: Pair) => pairKey({ from: originOf(from), to: originOf(to) })
  return {
    keyOf,
    originOf,
    undeclared: bound.filter(isDrift),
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

async function judgeUndeclared(
  change: PullRequest,
  { specs, isEdited }: Head,
  undeclared: BoundImport[],
  former: FormerImports,
): Promise<GateFinding[]> {
  if (undeclared.length === 0 && !change.changes.has(DRIFT_BASELINE)) return []
  const wasListed = new Set(
    (await readBaselineIn(await change.readBaseTree())).imports.map(pairKey),
  )
  const added = (await readBaselineIn(specs.tree)).imports.filter(
    (pair) => !wasListed.has(pairKey(pair)) && !wasListed.has(former.keyOf(pair)),
  )
  const isListed = new Set(added.map(pairKey))
  const fresh = dropKnown(undeclared, former).filter((link) => !wasListed.has(pairKey(link)))
  const known = undeclared.length - fresh.length
  if (known > 0) change.notes.push(`The base already had ${count(known, 'undeclared import')}.`)

  const findings = fresh.map((link): GateFinding => {
    const finding = toGateFinding(undeclaredFinding(specs, link))
    // An old import between files that stayed in place can only have lost its relation by a Spec edit.
    const isMoved = former.keyOf(link) !== pairKey(link)
    if (former.has(link) && (isMoved || !isEdited)) {
      const message = `${finding.message}. The import is not new, but a file has changed its Module`
      const fix = 'To declare it, now or later, run: concorde fix --uses'
      return { ...finding, severity: 'warning', message, fix }
    }
    const fix =
      'Remove the import. If it is meant, run "concorde fix --uses" and commit the result.'
    return { ...finding, fix, ...(isListed.has(pairKey(link)) && { approval: BASELINE_APPROVAL }) }
  })
  const present = new Set(undeclared.map(pairKey))
  return [...findings, ...judgeBaseline(added.filter((pair) => !present.has(pairKey(pair))))]
}

/** An old undeclared import also excuses one that replaces it, from the same file to the same Module. */
function dropKnown(undeclared: BoundImport[], former: FormerImports): BoundImport[] {
  const remaining = new Set(undeclared.map(former.keyOf))
  const routeOf = (from: string, { providers }: BoundImport) => `${from}\0${providers[0]?.id}`
  const gone = groupBy(
    former.undeclared.filter((link) => !remaining.has(pairKey(link))),
    (link) => routeOf(link.from, link),
  )
  return undeclared.filter((link) =>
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
