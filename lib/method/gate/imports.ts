/** Finds the drift that a change adds. The base's own imports excuse old drift, so no baseline is needed. */
import type { Pair } from '#schemas/drift-baseline'
import type { GateFinding } from '#schemas/gate'
import { groupBy } from '../../base/collections.ts'
import { DRIFT_BASELINE } from '../../base/project/file-names.ts'
import { count, listed } from '../../base/text/text.ts'
import { analyzeImports, type ImportAnalysis } from '../../spec/drift/analyze.ts'
import { readBaselineIn } from '../../spec/drift/baseline.ts'
import { Codebase } from '../../spec/drift/codebase/codebase.ts'
import type { Import } from '../../spec/drift/codebase/imports.ts'
import { languageOf } from '../../spec/drift/codebase/languages.ts'
import { undeclaredFinding } from '../../spec/drift/findings.ts'
import {
  type BoundImport,
  crossesModules,
  findBoundImports,
  isDeclared,
  pairKey,
} from '../../spec/drift/module-imports.ts'
import { READERS } from '../../spec/drift/readers.ts'
import { readSources } from '../../spec/drift/sources.ts'
import { type Head, listUnloadedModules, type PullRequest } from './pull-request.ts'
import { gateFinding, toGateFinding } from './rules.ts'

const BASELINE_APPROVAL = 'drift-baseline'
const UNREAD_APPROVAL = 'unread-imports'

export async function findImportFaults(change: PullRequest, head: Head): Promise<GateFinding[]> {
  const { root } = change
  const analysis = await analyzeImports(head.specs, root, root, [])
  const unclear = analysis.imports.filter(
    ({ from, target }) =>
      typeof target === 'string' &&
      target !== 'external' &&
      change.changes.has(from) &&
      mayImportUndeclared(analysis, from),
  )
  const former = await readFormerImports(change, [...analysis.undeclared, ...unclear])
  noteUnreadLanguages(change, analysis)
  return [
    ...(await judgeUndeclared(change, head, analysis.undeclared, former)),
    ...judgeUnclear(change, analysis, unclear.filter(former.lacks)),
    ...judgeUnreadFiles(change, analysis),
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
  const written = new Set(imports.map(({ from, specifier }) => pairKey({ from, to: specifier })))
  const keyOf = ({ from, to }: Pair) => pairKey({ from: originOf(from), to: originOf(to) })
  return {
    keyOf,
    originOf,
    undeclared: bound.filter(isDrift),
    has: (pair: Pair) => pairs.has(keyOf(pair)),
    allowed: (pair: Pair) => allowed.has(keyOf(pair)),
    lacks: ({ from, specifier }: Import) =>
      !written.has(pairKey({ from: originOf(from), to: specifier })),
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
  const wasListed = new Set((await readBaselineIn(await change.readBaseTree())).map(pairKey))
  const added = (await readBaselineIn(specs.tree)).filter(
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

/** Installing the dependencies settles some imports, so those fail. Nothing would settle the others. */
function judgeUnclear(
  { notes }: PullRequest,
  analysis: ImportAnalysis,
  imports: Import[],
): GateFinding[] {
  const byCause = groupBy(imports, ({ target }) => target === 'not_installed')
  const others = (byCause.get(false) ?? []).map(({ from, line }) => `${from}:${line}`)
  if (others.length > 0) {
    const amount = count(others.length, 'new import')
    notes.push(
      `Not followed, since the name is computed or fits no one file: ${amount}, at ${listed(others, 5)}.`,
    )
  }
  const causes = analysis.notes
    .filter(({ message }) => message.startsWith('it extends '))
    .map(({ path, message }) => path + message.slice('it'.length))
  return (byCause.get(true) ?? []).map(({ from, line, column, specifier }) =>
    gateFinding('gate.unjudged', {
      ...{ path: from, line, column },
      message: `"${specifier}" is not among the dependencies, and may be an alias of another Module's file: ${listed(causes, 3)}`,
      fix: "Install the project's dependencies, and generate what the tsconfig extends, before the gate runs.",
      approval: UNREAD_APPROVAL,
    }),
  )
}

/** A source file that was not read may import anything. A manifest that was not read is often a test's input. */
function judgeUnreadFiles(change: PullRequest, analysis: ImportAnalysis): GateFinding[] {
  return analysis.notes.flatMap(({ path, message }) => {
    if (!change.changes.has(path)) return []
    if (!languageOf(path)) change.notes.push(`${path}: ${message}.`)
    if (!languageOf(path) || !mayImportUndeclared(analysis, path)) return []
    return gateFinding('gate.unjudged', {
      path,
      message: `the file's imports are unknown: ${message}`,
      fix: 'If it is generated, stop tracking it, or move it to a folder named generated at the root.',
      approval: UNREAD_APPROVAL,
    })
  })
}

/** Whether the file could import some Module that it has no relation to. */
function mayImportUndeclared({ specs, codebase }: ImportAnalysis, from: string): boolean {
  const users = codebase.ownersOf(from)
  return [...specs.modules.values()].some((provider) => {
    const link = { from, to: '', users, providers: [provider] }
    return provider.bindings.length > 0 && crossesModules(link) && !isDeclared(link)
  })
}

function noteUnreadLanguages({ changes, notes }: PullRequest, { codebase }: ImportAnalysis): void {
  const unread = [...changes.keys()].filter((path) => {
    const language = languageOf(path)
    return language && !READERS[language] && codebase.isBound(path)
  })
  if (unread.length === 0) return
  const endings = new Set(unread.map((path) => path.slice(path.lastIndexOf('.'))))
  notes.push(
    `No imports were read from ${count(unread.length, 'changed file')} (${listed([...endings])}): Concorde reads only those of JavaScript, TypeScript and Python.`,
  )
}
