import { existsSync, realpathSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import { listIfPresent } from '../../base/files/files.ts'
import { isWithin, withoutSlash } from '../../base/files/paths.ts'
import { modulesNeededFor } from '../../base/ownership/ownership.ts'
import { listed } from '../../base/text/text.ts'
import { requireSingleRoot } from '../edit/identity.ts'
import { findOwningBindings } from '../grant/bindings.ts'
import type { SpecModule, Specs } from '../load/model.ts'
import { requireModule } from '../load/specs.ts'
import { documentAt } from '../queries/document-at.ts'
import { findPathModules } from '../queries/path-modules.ts'
import { projectPath } from '../queries/project-path.ts'

/** Where a command runs, for the paths that its user types. */
export interface Place {
  root: string
  folder: string
}

/** The Module that a user names by its id, by the id without `module.`, or by a path that it owns. */
export async function findNamedModule(
  specs: Specs,
  { root, folder }: Place,
  name: string,
): Promise<SpecModule> {
  const byId = findModuleById(specs, name)
  if (byId) return byId
  if (isProjectRoot({ root, folder }, name)) return requireSingleRoot(specs)
  const path = projectPath(root, folder, name)
  if (specs.tree.kind(path) === 'missing') {
    refuseMistypedPath(folder, name)
    return requireModule(specs, name)
  }
  const owners = await findOwners(specs, path)
  if (owners[0] && owners.length === 1) return requireModule(specs, owners[0])
  throw new Refusal({
    code: 'module_needed',
    detail: `${path} belongs to ${owners.length > 0 ? `several Modules: ${listed(owners)}` : 'no Module'}`,
    remedy: 'Name a Module by its id. List them with: concorde modules',
  })
}

/** The ids for a Module's name, or for a path. A folder stands for every Module in it. */
export async function findModulesAt(specs: Specs, place: Place, name: string): Promise<string[]> {
  const byId = findModuleById(specs, name)
  if (byId) return [byId.id]
  if (isProjectRoot(place, name)) return [...specs.modules.keys()]
  const path = projectPath(place.root, place.folder, name)
  if (specs.tree.kind(path) !== 'folder') {
    const isShared = specs.tree.kind(path) === 'file' && (await findOwners(specs, path)).length > 1
    return isShared ? findOwners(specs, path) : [(await findNamedModule(specs, place, name)).id]
  }
  const inside = (await findPathModules(specs, [path])).slice(1).flatMap(({ owners }) => owners)
  const ids = [...new Set([...(await findOwners(specs, path)), ...inside])]
  if (ids.length === 0) return [(await findNamedModule(specs, place, name)).id]
  return ids.length === 1 ? ids : withoutOpenOwners(specs, ids, `${withoutSlash(path)}/`)
}

export function findModuleById(specs: Specs, name: string): SpecModule | undefined {
  return specs.modules.get(name) ?? specs.modules.get(`module.${name}`)
}

export function isProjectRoot({ root, folder }: Place, typed: string): boolean {
  return resolve(realpathSync(folder), typed) === root
}

/** Otherwise a shared `tests/` would stand for the code of every Module that has a test there. */
async function withoutOpenOwners(specs: Specs, ids: string[], folder: string): Promise<string[]> {
  const isNeeded = (id: string) => {
    const { bindings, owns } = requireModule(specs, id)
    return [...owns, ...bindings.flatMap(({ open, path }) => (open ? [] : path))].some((path) =>
      isWithin(path, folder),
    )
  }
  const needed = ids.filter(isNeeded)
  if (needed.length > 0) return needed
  const above = modulesNeededFor(
    folder,
    (await findOwningBindings(specs, [folder])).get(folder) ?? [],
  )
  if (above.length > 0) return above
  throw new Refusal({
    code: 'module_needed',
    detail: `${folder} holds open files of several Modules, and those may be edited under any focus`,
    remedy: 'Name the code that you are working on, or one of the files.',
  })
}

/** No id has a slash. `shop.cart` is how Python and Java name the folder `shop/cart`. */
function refuseMistypedPath(folder: string, name: string): void {
  const undotted = name.replaceAll('.', '/')
  const isDotted = /^\w+(?:\.\w+)+$/.test(name) && existsSync(resolve(folder, undotted))
  if (!isDotted && !name.includes('/')) return
  const parent = dirname(name)
  const siblings = listIfPresent(resolve(folder, parent)).map((entry) => entry.name)
  const hint = isDotted
    ? `Did you mean ${undotted}? `
    : didYouMean(basename(name), siblings, (nearest) => join(parent, nearest))
  throw new Refusal({
    code: 'unknown_module',
    detail: `there is no file, folder or Module "${name}"`,
    remedy: `${hint}A path starts from the current folder. List the Modules with: concorde modules`,
  })
}

/** A folder that is bound itself belongs to that Module, even if others own files in it. */
async function findOwners(specs: Specs, path: string): Promise<string[]> {
  const document = documentAt(specs, path)
  if (document) return [document.owner]
  const asked = specs.tree.kind(path) === 'folder' ? path.replace(/\/?$/, '/') : path
  const bindings = (await findOwningBindings(specs, [asked])).get(asked) ?? []
  const exact = bindings.filter((binding) => binding.path === asked).map(({ module }) => module)
  if (exact.length > 0) return [...new Set(exact)]
  const found = await findPathModules(specs, [path])
  // The first is the folder itself, which a tree far above it may own.
  const inside = found.slice(1).flatMap(({ owners }) => owners)
  return [...new Set(inside.length > 0 ? inside : found[0]?.owners)]
}
