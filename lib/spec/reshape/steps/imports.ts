/** Has the relations follow the imports, so that code which only changes its Module is no new drift. */
import { join } from 'node:path'
import type { DriftBaseline, Pair } from '#schemas/drift-baseline'
import type { Use } from '#schemas/metadata'
import { groupBy } from '../../../base/collections.ts'
import { Refusal } from '../../../base/errors/refusal.ts'
import { compareBytes, withoutDotSlash } from '../../../base/files/paths.ts'
import { prettyJson } from '../../../base/json/json.ts'
import { DRIFT_BASELINE } from '../../../base/project/file-names.ts'
import { count, listed } from '../../../base/text/text.ts'
import { analyzeImports, type ImportAnalysis } from '../../drift/analyze.ts'
import {
  type Baseline,
  EMPTY_BASELINE,
  readBaseline,
  toBaselineFile,
} from '../../drift/baseline.ts'
import { violationFinding } from '../../drift/findings.ts'
import { exposedMatcher } from '../../drift/rules/interfaces.ts'
import type { Violation } from '../../drift/rules/judge.ts'
import { findLimit } from '../../drift/rules/limits.ts'
import { pairKey } from '../../drift/rules/module-imports.ts'
import { withAncestors } from '../../drift/rules/nesting.ts'
import { selectSpecContext } from '../../grant/spec-context.ts'
import type { SpecModule } from '../../load/model.ts'
import type { Draft } from '../draft/draft.ts'
import { addRelation, isStockRelation, STOCK_REASONS } from './relations.ts'

const MAX_CAUSES = 20

export async function followImports(draft: Draft, keepsUses: boolean): Promise<void> {
  const analyze = (specs = draft.specs) => analyzeImports(specs, draft.root, draft.root, [])
  const was = await analyze(draft.before.specs)
  const known = new Set(was.violations.map(pairKey))
  const listFresh = ({ violations }: ImportAnalysis) =>
    violations.filter((it) => !known.has(pairKey(it)))

  let now = await analyze()
  // An import is judged by one rule at a time, and a file may be hidden by several Modules.
  while (exposeImportedFiles(draft, listFresh(now))) {
    await draft.reload()
    now = await analyze()
  }
  refuseBrokenRules(draft, listFresh(now))
  if (!keepsUses) dropUnsupportedUses(draft, was, now)
  dropForeignExposures(draft, was, now)
  const declared = declareImports(draft, was, keepsUses ? [] : listFresh(now))
  if (keepsUses && listFresh(now).length > 0) {
    draft.notes.push(
      `No "uses" allows ${count(listFresh(now).length, 'import')} between the Modules. See that with: concorde drift. Allow all with: concorde fix --uses`,
    )
  }
  const isDrift = ({ kind, users, providers }: Violation) =>
    kind !== 'undeclared' ||
    !users.some((user) =>
      providers.some(({ id }) => declared.has(pairKey({ from: user.id, to: id }))),
    )
  await updateBaseline(draft, was, { ...now, violations: now.violations.filter(isDrift) })
  await draft.reload()
}

/** For a command that moves no file. */
export function renameInBaseline(draft: Draft): Promise<void> {
  return editBaseline(draft, ({ imports, uses, cycles }) => ({
    imports,
    uses: followPairs(draft, uses),
    cycles: followPairs(draft, cycles),
  }))
}

/** These imports were allowed before, so the files that they name join the interface. */
function exposeImportedFiles(draft: Draft, fresh: Violation[]): boolean {
  const hidden = fresh.flatMap((each) => (each.kind === 'hidden' ? each : []))
  let isEdited = false
  for (const [{ id, block }, own] of groupBy(hidden, ({ by }) => by)) {
    const paths = [...new Set(own.map(({ to }) => to))].filter(
      (it) => it && !block.exposes?.includes(it),
    )
    if (paths.length === 0) continue
    draft.editBlock(id, ({ exposes }) => exposes?.push(...paths.sort(compareBytes)))
    draft.notes.push(`${id} now exposes ${listed(paths, 5)}, which other Modules already import.`)
    isEdited = true
  }
  return isEdited
}

function refuseBrokenRules({ specs }: Draft, fresh: Violation[]): void {
  const broken = fresh.filter(({ kind }) => kind !== 'undeclared')
  if (broken.length === 0) return
  throw new Refusal({
    code: 'import_forbidden',
    detail: `after this change, ${count(broken.length, 'import')} would break a ban or a limit of the Specs`,
    remedy:
      'Nothing was written. First remove those imports, or change the rule that each cause names.',
    causes: broken.slice(0, MAX_CAUSES).map((violation) => {
      const {
        message: detail,
        remediation: remedy,
        source: path,
        line,
      } = violationFinding(specs, violation)
      return new Refusal({ code: 'import_forbidden', detail, remedy, location: { path, line } })
    }),
  })
}

/** Returns the `pairKey` of each new relation. It has the `only` that all its imports had to keep. */
function declareImports(draft: Draft, was: ImportAnalysis, undeclared: Violation[]): Set<string> {
  const formerLimit = ({ from, to }: Violation) => {
    const [[user], [provider]] = [was.codebase.ownersOf(from), was.codebase.ownersOf(to)]
    return user && provider && user !== provider
      ? findLimit(was.specs, user, provider)?.only
      : undefined
  }
  // If several Modules share the file, a relation of one of them is enough.
  const byPair = groupBy(undeclared, ({ users: [user], providers: [provider] }) =>
    pairKey({ from: user?.id ?? '', to: provider?.id ?? '' }),
  )
  for (const [, links] of [...byPair].sort(([left], [right]) => compareBytes(left, right))) {
    const { users, providers } = links[0] as Violation
    const [user, provider] = [users[0], providers[0]] as [SpecModule, SpecModule]
    const [inherited, ...others] = new Set(links.map(formerLimit))
    const only =
      findLimit(draft.specs, user, provider)?.only ?? (others.length === 0 ? inherited : undefined)
    addRelation(draft, user.id, 'uses', { target: provider.id, only })
    draft.uses.added.push({ from: user.id, to: provider.id })
  }
  return new Set(byPair.keys())
}

/** A `uses` that never had an import may stand for a network call, and stays. */
function dropUnsupportedUses(draft: Draft, was: ImportAnalysis, now: ImportAnalysis): void {
  const supported = new Set(followPairs(draft, was.dependencies).map(pairKey))
  const isNew = (pair: Pair) => draft.uses.added.some((each) => pairKey(each) === pairKey(pair))
  for (const { from, to, user, index } of [...now.unused, ...now.unjudged]) {
    if (!supported.has(pairKey({ from, to })) || isNew({ from, to })) continue
    const use = user.block.uses[index] as Use
    const isAuthored = !isStockRelation(draft, user, use)
    // With no code on one side, as after a complete split, an author's relation is no drift.
    if (isAuthored && !now.unused.some((each) => pairKey(each) === pairKey({ from, to }))) continue
    draft.editBlock(from, (block) => {
      block.uses = block.uses.filter(({ target }) => target !== to)
    })
    draft.uses.removed.push({ from, to })
    if (isAuthored) draft.notes.push(`${user.entry.path} still has your text on why it used ${to}.`)
    const stillImports = was.crossing.some(
      (link) =>
        link.providers.some(({ id }) => id === to) &&
        now.codebase.ownersOf(link.from).includes(user),
    )
    if (stillImports && (isAuthored || use.relies_on)) keepReading(draft, user, to)
  }
}

/** The code has moved away from its promises, and the Module's workers still need to read those. */
function keepReading(draft: Draft, user: SpecModule, provider: string): void {
  const reason = STOCK_REASONS.used
  for (const [{ id }, reasons] of selectSpecContext(draft.specs, user)) {
    if (!reasons.every(({ relation, id }) => relation === 'uses' && id === provider)) continue
    draft.editBlock(user.id, ({ includes }) =>
      includes.push({ kind: 'document', target: id, reason }),
    )
  }
}

/** A Module stops exposing what it no longer owns. */
function dropForeignExposures(draft: Draft, was: ImportAnalysis, now: ImportAnalysis): void {
  const { specs, edits } = draft
  const holds = (side: ImportAnalysis, item: string, isIt: (id: string) => boolean) => {
    const matches = exposedMatcher(item)
    const isInside = (owner: SpecModule) =>
      withAncestors(side.specs, owner).some(({ id }) => isIt(id))
    return side.codebase.files.some(
      (path) => matches(path) && side.codebase.ownersOf(path).some(isInside),
    )
  }
  const edited = [...specs.modules.values()].filter(({ documents }) =>
    documents.some(({ metadata }) => edits.contents.has(metadata.path)),
  )
  for (const { id, block } of new Set(edited.flatMap((module) => withAncestors(specs, module)))) {
    const gone = (block.exposes ?? []).filter(
      (item) =>
        !holds(now, item, (it) => it === id) && holds(was, item, (it) => draft.follow(it) === id),
    )
    if (gone.length === 0) continue
    draft.editBlock(id, (own) => {
      own.exposes = own.exposes?.filter((item) => !gone.includes(withoutDotSlash(item)))
    })
  }
}

/** Drops the entries that this change makes stale, and accepts the cycles that it brings to light. */
async function updateBaseline(draft: Draft, was: ImportAnalysis, now: ImportAnalysis) {
  const dropStale = (accepted: Pair[], before: Pair[], after: Pair[]) => {
    const [had, has] = [before, after].map((pairs) => new Set(pairs.map(pairKey)))
    return accepted.filter((pair) => has?.has(pairKey(pair)) || !had?.has(pairKey(pair)))
  }
  const follow = (pairs?: Pair[]) => followPairs(draft, pairs)
  const onCycles = new Set(follow(was.cycleEdges).map(pairKey))
  const cycles = now.cycleEdges.filter((edge) => !onCycles.has(pairKey(edge)))
  const unshown = new Set(follow(was.unused).map(pairKey))
  const isRemoved = (pair: Pair) => draft.uses.removed.some((it) => pairKey(it) === pairKey(pair))
  for (const { from, to } of now.unused.filter(
    (it) => !unshown.has(pairKey(it)) && !isRemoved(it),
  )) {
    draft.notes.push(`${from} uses ${to} with no import, so drift will warn of that.`)
  }
  await editBaseline(draft, (baseline) => ({
    imports: dropStale(baseline.imports, was.violations, now.violations),
    uses: dropStale(
      follow(baseline.uses),
      follow(was.unused),
      now.unused.filter((it) => !isRemoved(it)),
    ),
    cycles: [
      ...dropStale(follow(baseline.cycles), follow(was.cycleEdges), now.cycleEdges),
      ...cycles,
    ],
  }))
  if (cycles.length === 0) return
  const ids = [...new Set(cycles.flatMap(({ from, to }) => [from, to]))].sort(compareBytes)
  draft.notes.push(
    `These Modules now import each other in a cycle: ${listed(ids)}. The imports are not new, so ${DRIFT_BASELINE} accepts it.`,
  )
}

async function editBaseline(
  { edits, tree, root }: Draft,
  change: (baseline: Baseline) => Baseline,
) {
  const isMissing = tree.kind(DRIFT_BASELINE) === 'missing'
  const baseline = isMissing ? EMPTY_BASELINE : await readBaseline(join(root, DRIFT_BASELINE))
  const changed = toBaselineFile({ ...baseline, ...change(baseline) })
  if (JSON.stringify(changed) === JSON.stringify(toBaselineFile(baseline))) return
  const { imports, uses, cycles } = changed
  if (isMissing) edits.create(DRIFT_BASELINE, prettyJson(changed))
  else
    edits.editJson<DriftBaseline>(DRIFT_BASELINE, (it) =>
      Object.assign(it, { imports, uses, cycles }),
    )
}

/** Pairs of Modules under their new ids, without those that are gone or have become one. */
function followPairs(draft: Draft, pairs: Pair[] = []): Pair[] {
  return pairs.flatMap((pair) => {
    const [from, to] = [draft.follow(pair.from), draft.follow(pair.to)]
    return from && to && from !== to ? { from, to } : []
  })
}
