/** The `exposes` of a Module: the only files that other Modules may import from it. */
import { isDirectoryEntry, pathProblem } from '../../../base/files/paths.ts'
import { patternMatcher, patternProblem } from '../../../base/ownership/patterns.ts'
import type { SpecModule, Specs } from '../../load/model.ts'
import { isWithinModule, withAncestors } from './nesting.ts'

const matchers = new WeakMap<string[], (path: string) => boolean>()

/** The Modules whose interface leaves out `path`, which is a file of `provider`. Innermost first. */
export function listHidingModules(specs: Specs, provider: SpecModule, path: string): SpecModule[] {
  return withAncestors(specs, provider).filter(
    ({ block: { exposes } }) => exposes && !isExposed(exposes, path),
  )
}

/** An interface also hides the Modules inside its own, but not from each other. */
export function hidesFrom(specs: Specs, hider: SpecModule, user: SpecModule, provider: SpecModule) {
  return user !== provider && (hider === provider || !isWithinModule(specs, user, hider.id))
}

/** The items of `exposes` that match no file. */
export async function listEmptyExposures({ modules, tree }: Specs) {
  const all = [...modules.values()].flatMap((module) =>
    (module.block.exposes ?? []).map((item, index) => ({ module, item, index })),
  )
  const unsure = all.filter(
    ({ item }) => !pathProblem(item) && (isDirectoryEntry(item) || tree.kind(item) !== 'file'),
  )
  const files = unsure.length > 0 ? (await tree.listing()).files : []
  return unsure.filter(({ item }) => !files.some(exposedMatcher(item)))
}

export function isExposed(exposes: string[], path: string): boolean {
  let matches = matchers.get(exposes)
  if (!matches) {
    const all = exposes.map(exposedMatcher)
    matches = (each) => all.some((one) => one(each))
    matchers.set(exposes, matches)
  }
  return matches(path)
}

/** A file's own name may look like a pattern, as `[id].ts` does. */
export function exposedMatcher(item: string): (path: string) => boolean {
  if (isDirectoryEntry(item)) return (path) => path.startsWith(item)
  const matches = patternProblem(item) ? () => false : patternMatcher(item)
  return (path) => path === item || matches(path)
}
