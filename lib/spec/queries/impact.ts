import type { Impact, PathImpact } from '#schemas/impact'
import { groupBy } from '../../base/collections.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import type { Specs } from '../load/model.ts'
import { findAffectedModules } from './affected.ts'
import { type Change, changedTerms } from './change.ts'
import { findPathModules, type PathModules } from './path-modules.ts'

/** Which Modules a change to each of `paths`, and the whole of `change`, concerns. */
export async function computeImpact(
  specs: Specs,
  paths: string[],
  { change, withoutDependents }: { change?: Change; withoutDependents?: boolean } = {},
): Promise<Impact> {
  specs.faults.refuse()
  const lookups = [
    ...(await findPathModules(specs, [...new Set(paths)])),
    ...(change ? await findChangeModules(specs, change) : []),
  ]
  const byPath = groupBy(lookups, ({ path }) => path)
  const impacts = sortedByBytes(byPath.keys()).map((path) =>
    impact(specs, path, byPath.get(path) ?? []),
  )
  const modules = new Set(impacts.flatMap((each) => each.modules))
  const affected = withoutDependents ? [] : await findAffectedModules(specs, impacts, change)
  const dependents = affected.filter((id) => !modules.has(id))
  return { paths: impacts, modules: sortedByBytes(modules), dependents: sortedByBytes(dependents) }
}

/** A deleted file or term can be looked up only in the Specs that still had it. */
async function findChangeModules(specs: Specs, { paths, deleted, before }: Change) {
  if (!before) return findPathModules(specs, paths)
  const terms = changedTerms(before, specs)
  const outdated = [...deleted, ...paths.filter((path) => path === before.glossary?.path)]
  return [
    ...(await findPathModules(specs, paths, terms)),
    ...(await findPathModules(before, outdated, terms)),
  ]
}

function impact({ modules }: Specs, path: string, lookups: PathModules[]): PathImpact {
  // Removed Modules are left out, because other commands would refuse their ids.
  const existing = (ids: string[]) => sortedByBytes(new Set(ids.filter((id) => modules.has(id))))
  const owners = lookups.flatMap((lookup) => lookup.owners)
  const readers = lookups.flatMap((lookup) => lookup.readers)
  const kind = lookups.find((lookup) => lookup.kind !== 'unbound')?.kind ?? 'unbound'
  return { path, kind, modules: existing([...owners, ...readers]), owners: existing(owners) }
}
