/** Finds what a task changed that other Modules own. The base's Specs say who owns what. */
import { isWithin } from '../../../base/files/paths.ts'
import { modulesNeededFor } from '../../../base/ownership/ownership.ts'
import { findOwningBindings, ownershipOf } from '../../grant/bindings.ts'
import { ancestorsOf, type SpecBinding, type Specs } from '../../load/model.ts'
import { documentAt } from '../document-at.ts'
import { findSuccessors } from '../successors.ts'
import { isUpkeep } from './upkeep.ts'

/** What a task may change, besides the open files and the Modules that it adds. */
export interface TaskScope {
  modules: string[]
  /** Modules whose Specs it may change, but not their code. */
  described: string[]
  /** Files and folders of code, whoever owns them. */
  allowed: string[]
}

export interface SpecsChange {
  root: string
  before: Specs
  after: Specs
}

export interface ForeignChange {
  path: string
  module: string
}

/** A file that several other Modules share is listed once for each. */
export async function findForeignChanges(
  change: SpecsChange,
  paths: string[],
  scope: TaskScope,
): Promise<ForeignChange[]> {
  const { before, after } = change
  const successors = findSuccessors(before)
  const isAmong = (ids: string[], module: string) =>
    ids.some((id) => (successors.get(id) ?? id) === module)
  const isOwn = (module: string) => isAmong(scope.modules, module) || !before.modules.has(module)
  const owning = await findOwningBindings(before, paths)

  const findOwners = async (path: string): Promise<string[]> => {
    const isNew = before.tree.kind(path) === 'missing'
    const document = documentAt(before, path) ?? (isNew ? documentAt(after, path) : undefined)
    if (document) {
      const { owner } = document
      if (isOwn(owner) || isAmong(scope.described, owner)) return []
      return (await isUpkeep(change, document.path, isOwn)) ? [] : [owner]
    }
    // Every Module defines its terms in the one glossary.
    if (isNew && path === after.glossary?.path) return []
    if (scope.allowed.some((each) => isWithin(path, each))) return []
    const bindings = owning.get(path) ?? []
    if (isNew && isTakenFromAbove(after, path, bindings, isOwn)) return []
    return modulesNeededFor(path, bindings).filter((module) => !isOwn(module))
  }

  const found: ForeignChange[] = []
  for (const path of paths) {
    for (const module of await findOwners(path)) found.push({ path, module })
  }
  return found
}

/**
 * A Module may bind a new file that only the tree of a Module around it would have owned. Otherwise no
 * Module could grow, because the root's tree covers the whole project.
 */
function isTakenFromAbove(
  after: Specs,
  path: string,
  former: SpecBinding[],
  isOwn: (module: string) => boolean,
): boolean {
  return ownershipOf(after)
    .of(path)
    .some(({ module }) => {
      const around = ancestorsOf(after, module)
      return isOwn(module) && former.every((it) => it.kind === 'tree' && around.includes(it.module))
    })
}
