import type { SpecModule, Specs } from '../load/model.ts'
import type { Codebase } from './codebase/codebase.ts'
import { languageOf } from './codebase/languages.ts'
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
  const languages = new Map([...specs.modules.keys()].map((id) => [id, new Set<string>()]))
  for (const path of codebase.files) {
    const language = languageOf(path)
    if (language) for (const { id } of codebase.ownersOf(path)) languages.get(id)?.add(language)
  }
  const couldBeSeen = ({ from, to }: Use) => {
    const common = [...(languages.get(from) ?? [])].filter((each) => languages.get(to)?.has(each))
    return common.length > 0 && common.every((language) => read.has(language))
  }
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
