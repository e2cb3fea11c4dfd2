/** A gap is source that drift did not read, or an import that it could not follow. Either may hide drift. */
import type { UnreadFiles, UnresolvedImport } from '#schemas/drift'
import type { AcceptedImport, DriftBaseline, Pair } from '#schemas/drift-baseline'
import type { ImportAnalysis } from './analyze.ts'
import { findFixtureFolder } from './codebase/fixtures.ts'
import type { Import } from './codebase/imports.ts'
import { pairKey } from './rules/module-imports.ts'
import { kindOf } from './unread.ts'

export type AcceptedGaps = Pick<DriftBaseline, 'unread' | 'unresolved'>

/** As `to`, stands for every import in the folder `from`. */
const ANY = '*'

/** Splits the gaps by whether `accepted` lists them. */
export function compareGaps(analysis: ImportAnalysis, accepted: AcceptedGaps) {
  const names = new Set(accepted.unread)
  const keys = new Set(accepted.unresolved?.map(pairKey))
  const used = new Set<string>()
  const mark = (known: Set<string>, ...candidates: string[]) => {
    const found = candidates.filter((key) => known.has(key))
    for (const key of found) used.add(key)
    return found.length > 0 && { accepted: true }
  }
  const unread: UnreadFiles[] = analysis.unread.map((each) => ({
    ...each,
    ...mark(names, each.name, unreadName(each)),
  }))
  const unresolved = analysis.imports.flatMap(unresolvedOf).map((each): UnresolvedImport => {
    const exact = pairKey({ from: each.path, to: each.specifier })
    return { ...each, ...(isGap(each) && mark(keys, exact, pairKey(unresolvedEntry(each)))) }
  })

  const { codebase, imports } = analysis
  // With other packages installed, or other `--edges`, these entries are needed although they are not now.
  const isNameNeeded = (name: string) =>
    used.has(name) || (name.startsWith('*') && codebase.files.some((it) => kindOf(it) === name))
  const isEntryNeeded = ({ from, to, reason }: AcceptedImport) =>
    used.has(pairKey({ from, to })) ||
    (to === ANY && codebase.filesBelow(from).length > 0) ||
    (reason === 'not_installed' && imports.some((it) => it.from === from && it.specifier === to))
  const remaining = {
    unread: accepted.unread?.filter(isNameNeeded) ?? [],
    unresolved: accepted.unresolved?.filter(isEntryNeeded) ?? [],
  }
  const needed = new Set<unknown>([...remaining.unread, ...remaining.unresolved])
  const stale: Pair[] = [
    ...(accepted.unread ?? []).flatMap((name) => (needed.has(name) ? [] : { from: name, to: '' })),
    ...(accepted.unresolved ?? []).flatMap((it) =>
      needed.has(it) ? [] : { from: it.from, to: it.to },
    ),
  ]
  const fresh = {
    unread: unread.filter((each) => !each.accepted),
    unresolved: unresolved.filter((each) => !each.accepted && isGap(each)),
  }
  return { unread, unresolved, fresh, stale, remaining }
}

/** The entries of a baseline that accepts every gap: those of `earlier` that are still needed, and new ones. */
export function acceptGaps(analysis: ImportAnalysis, earlier: AcceptedGaps = {}) {
  const { fresh, remaining } = compareGaps(analysis, earlier)
  return {
    unread: [...remaining.unread, ...fresh.unread.map(unreadName)],
    unresolved: [...remaining.unresolved, ...fresh.unresolved.map(unresolvedEntry)],
  }
}

/** A generated file has no Module, and does not lie among another Module's files. */
function isGap({ reason }: UnresolvedImport): boolean {
  return reason !== 'generated'
}

/** A folder of fixtures is accepted whole, so that a new fixture needs no entry. */
function unreadName({ name }: UnreadFiles): string {
  return findFixtureFolder(name) ?? name
}

function unresolvedEntry({ path, specifier, reason }: UnresolvedImport): AcceptedImport {
  const folder = findFixtureFolder(path)
  return folder ? { from: folder, to: ANY } : { from: path, to: specifier, reason }
}

function unresolvedOf({ from, line, specifier, target }: Import): UnresolvedImport[] {
  if (typeof target === 'object' || target === 'external') return []
  return [{ path: from, line: line ?? null, specifier, reason: target }]
}
