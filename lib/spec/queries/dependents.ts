import { append } from '../../base/collections.ts'
import { sortedByBytes } from '../../base/paths.ts'
import type { Specs } from '../load/model.ts'

/** The other Modules that use one of `ids`, directly or through others. */
export function dependentsOf(specs: Specs, ids: string[]): string[] {
  const users = new Map<string, string[]>()
  for (const { id, block } of specs.modules.values()) {
    for (const { target } of block.uses) append(users, target, id)
  }
  const reached = new Set(ids)
  for (const id of reached) for (const user of users.get(id) ?? []) reached.add(user)
  for (const id of ids) reached.delete(id)
  return sortedByBytes(reached)
}
