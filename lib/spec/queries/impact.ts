import type { Impact, PathImpact } from '#schemas/impact'
import { groupBy } from '../../base/collections.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import type { Specs } from '../load/model.ts'
import { affectedModules } from './affected.ts'
import { type Change, changedTerms } from './change.ts'
import { type Concern, concernsOf } from './path-modules.ts'

/** Which Modules a change to each of `paths`, and the whole of `change`, concerns. */
export async function impactOf(
  specs: Specs,
  paths: string[],
  { change, withoutDependents }: { change?: Change; withoutDependents?: boolean } = {},
): Promise<Impact> {
  specs.faults.refuse()
  const concerns = [
    ...(await concernsOf(specs, [...new Set(paths)])),
    ...(change ? await concernsOfChange(specs, change) : []),
  ]
  const byPath = groupBy(concerns, ({ path }) => path)
  const impacts = sortedByBytes(byPath.keys()).map((path) =>
    impact(specs, path, byPath.get(path) ?? []),
  )
  const modules = new Set(impacts.flatMap((each) => each.modules))
  const affected = withoutDependents ? [] : await affectedModules(specs, impacts, change)
  const dependents = affected.filter((id) => !modules.has(id))
  return { paths: impacts, modules: sortedByBytes(modules), dependents: sortedByBytes(dependents) }
}

/** What is gone, be it a file or a term, can only be looked up in the Specs that still had it. */
async function concernsOfChange(specs: Specs, { paths, deleted, before }: Change) {
  if (!before) return concernsOf(specs, paths)
  const terms = changedTerms(before, specs)
  const outdated = [...deleted, ...paths.filter((path) => path === before.glossary?.path)]
  return [
    ...(await concernsOf(specs, paths, terms)),
    ...(await concernsOf(before, outdated, terms)),
  ]
}

function impact({ modules }: Specs, path: string, concerns: Concern[]): PathImpact {
  // No other command could be given the id of a Module that is gone.
  const existing = (ids: string[]) => sortedByBytes(new Set(ids.filter((id) => modules.has(id))))
  const owners = concerns.flatMap((concern) => concern.owners)
  const readers = concerns.flatMap((concern) => concern.readers)
  const kind = concerns.find((concern) => concern.kind !== 'unbound')?.kind ?? 'unbound'
  return { path, kind, modules: existing([...owners, ...readers]), owners: existing(owners) }
}
