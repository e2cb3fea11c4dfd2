import type { SpecModule, Specs } from '../load/model.ts'
import type { Codebase } from './codebase/codebase.ts'
import { familyOf, languageOf } from './codebase/languages.ts'
import { findModuleBan } from './rules/bans.ts'
import { pairKey } from './rules/module-imports.ts'

/** One `uses` of a Module's entry. */
export interface Use {
  from: string
  to: string
  user: SpecModule
  index: number
}

/**
 * Finds the `uses` that no import supports. One is `unused` only if an import could have been seen: the
 * two Modules share a language, and every language that they share was read.
 */
export function findUsesWithoutImport(
  specs: Specs,
  codebase: Codebase,
  shown: { has(pair: string): boolean },
  read: Set<string>,
) {
  const couldBeSeen = createVisibilityTest(
    codebase.files,
    (path) => codebase.ownersOf(path).map(({ id }) => id),
    read,
  )
  const unshown = [...specs.modules.values()]
    .flatMap((user) =>
      user.block.uses.map(({ target }, index) => ({ from: user.id, to: target, user, index })),
    )
    .filter((use) => !shown.has(pairKey(use)) && !isForbidden(specs, use))
  return { unused: unshown.filter(couldBeSeen), unjudged: unshown.filter((it) => !couldBeSeen(it)) }
}

/** Such a `uses` can only stand for something other than an import, such as a network call. */
function isForbidden(specs: Specs, { user, to }: Use): boolean {
  const provider = specs.modules.get(to)
  return provider !== undefined && findModuleBan(specs, user, provider) !== undefined
}

/** Returns a function that tells whether an import from one Module to another would have been seen. */
export function createVisibilityTest(
  files: string[],
  ownersOf: (path: string) => string[],
  read: Set<string>,
) {
  const families = new Map<string, Map<string, { isRead: boolean }>>()
  for (const path of files) {
    const family = familyOf(path)
    if (!family) continue
    for (const id of ownersOf(path)) {
      const own = families.get(id) ?? new Map()
      const isRead = own.get(family)?.isRead !== false && read.has(languageOf(path) ?? '')
      families.set(id, own.set(family, { isRead }))
    }
  }
  return ({ from, to }: { from: string; to: string }) => {
    const common = [...(families.get(from) ?? [])].filter(([name]) => families.get(to)?.has(name))
    return common.length > 0 && common.every(([, { isRead }]) => isRead)
  }
}
