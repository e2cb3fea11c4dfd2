import { groupBy } from '../../base/collections.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import { ancestorsOf, type Specs } from '../load/model.ts'
import type { Dependency } from './imports-between.ts'

/** The other Modules that use one of `ids`, directly or through others. */
export function dependentsOf(specs: Specs, ids: string[]): string[] {
  const reached = dependingOn(usesIn(specs), ids)
  for (const id of ids) reached.delete(id)
  return sortedByBytes(reached)
}

/** `ids`, and all that depend on one of them, directly or through others. */
export function dependingOn(dependencies: Dependency[], ids: string[]): Set<string> {
  const byProvider = groupBy(dependencies, ({ to }) => to)
  const reached = new Set(ids)
  for (const id of reached) for (const { from } of byProvider.get(id) ?? []) reached.add(from)
  return reached
}

/** Each `uses`. A Module that uses a parent from outside relies on the Modules inside it too. */
export function declaredDependencies(specs: Specs): Dependency[] {
  const uses = usesIn(specs)
  const fromOutside = uses.filter(({ from, to }) => !ancestorsOf(specs, from).includes(to))
  const users = groupBy(fromOutside, ({ to }) => to)
  const inherited = [...specs.modules.keys()].flatMap((id) =>
    ancestorsOf(specs, id)
      .flatMap((above) => users.get(above) ?? [])
      .map(({ from }) => ({ from, to: id })),
  )
  return [...uses, ...inherited]
}

function usesIn({ modules }: Specs): Dependency[] {
  return [...modules.values()].flatMap(({ id, block }) =>
    block.uses.map(({ target }) => ({ from: id, to: target })),
  )
}
