/**
 * Finds the rules on imports that a change makes weaker. It compares what they allow for the same files, so
 * renaming or dividing a Module is no difference, and moving one out from under a ban is.
 */
import { groupBy } from '../../../base/collections.ts'
import type { Location } from '../../../base/errors/refusal.ts'
import { isDirectoryEntry } from '../../../base/files/paths.ts'
import type { Field } from '../../../base/json/json.ts'
import { hasWildcard } from '../../../base/ownership/patterns.ts'
import { listed, singleSpaced } from '../../../base/text/text.ts'
import { ownershipOf } from '../../grant/bindings.ts'
import type { SpecModule, Specs } from '../../load/model.ts'
import { coversPackage, type DeclaredBan, findModuleBan, listBansOn } from './bans.ts'
import { exposedMatcher, hidesFrom, isExposed, listHidingModules } from './interfaces.ts'
import { hasImportRules } from './judge.ts'
import { findLimit } from './limits.ts'
import { withAncestors } from './nesting.ts'

export interface LoosenedRule {
  /** The id of the Module that declared the rule. */
  module: string
  message: string
  location: Location
}

/** A Module before the change, and one that has some of its files after it. */
type Succession = [before: SpecModule, after: SpecModule]

interface Sides {
  before: Specs
  after: Specs
  files: string[]
  originOf(path: string): string
}

/** One rule, and one Module or file for which it no longer holds. */
interface Loss {
  by: SpecModule
  key: keyof SpecModule['block']
  thing: string
  describe(things: string): string
}

/** `originOf` gives the path that a moved file had before. */
export async function findLoosenedRules(
  before: Specs,
  after: Specs,
  originOf = (path: string) => path,
): Promise<LoosenedRule[]> {
  if (!hasImportRules(before)) return []
  const sides = { before, after, originOf, files: (await after.tree.listing()).files }
  const all = listSuccessions(sides)
  const losses = [
    ...findLostPackageBans(sides, all),
    ...findLostModuleRules(sides, all),
    ...findUncoveredFiles(sides, all),
    ...findWiderExposures(sides),
  ]
  return [...groupBy(losses, ({ by, describe }) => by.id + describe('')).values()].map((own) => {
    const { by, key, describe } = own[0] as Loss
    const things = listed([...new Set(own.map(({ thing }) => thing))], 5)
    return {
      module: by.id,
      message: describe(things),
      location: locate(after, by, ['module', key]),
    }
  })
}

function listSuccessions(sides: Sides): Succession[] {
  const { before, after, files } = sides
  const kept = [...before.modules.values()].flatMap((module): Succession[] => {
    const same = after.modules.get(module.id)
    return same ? [[module, same]] : []
  })
  const existing = files.filter((path) => before.tree.kind(sides.originOf(path)) === 'file')
  const all = [...kept, ...existing.flatMap((path) => successionsOf(sides, path))]
  return [...new Map(all.map((each) => [`${each[0].id} ${each[1].id}`, each])).values()]
}

/** A file that moves to another Module's folder is ordinary work, and leaves its old rules behind. */
function successionsOf({ before, after, originOf }: Sides, path: string): Succession[] {
  const origin = originOf(path)
  const [former, present] = [ownersIn(before, origin), ownersIn(after, path)]
  return former.flatMap((was) => {
    const same = present.filter(({ id }) => id === was.id)
    const hasLeft = origin !== path && after.modules.has(was.id)
    return (same.length > 0 || hasLeft ? same : present).map((is): Succession => [was, is])
  })
}

function* findLostPackageBans({ before, after }: Sides, all: Succession[]): Generator<Loss> {
  for (const [was, is] of all) {
    const present = listBansOn(after, is).filter(({ kind }) => kind === 'package')
    for (const ban of listBansOn(before, was)) {
      if (ban.kind !== 'package' || present.some((it) => coversPackage(it.target, ban.target)))
        continue
      yield lostBan(ban, is)
    }
  }
}

/** To drop a limited `uses` counts too, since anybody could then declare it anew without the limit. */
function* findLostModuleRules({ before, after }: Sides, all: Succession[]): Generator<Loss> {
  const targets = new Set(
    [...before.modules.values()].flatMap(({ block: { forbids = [], uses } }) =>
      [...forbids, ...uses.filter(({ only }) => only)].map(({ target }) => target),
    ),
  )
  const providers = all.filter(([was]) =>
    withAncestors(before, was).some(({ id }) => targets.has(id)),
  )
  for (const [oldProvider, provider] of providers) {
    for (const [oldUser, user] of all) {
      if (oldUser === oldProvider || findModuleBan(after, user, provider)) continue
      const ban = findModuleBan(before, oldUser, oldProvider)
      const limit = ban ? undefined : findLimit(before, oldUser, oldProvider)
      if (ban) yield lostBan(ban, user)
      if (!limit || findLimit(after, user, provider)?.only === limit.only) continue
      const scope = limit.only === 'tests' ? 'in tests' : 'for types'
      const describe = (users: string) => `${users} may now use ${limit.target} not only ${scope}`
      yield { by: limit.by, key: 'uses', thing: user.id, describe }
    }
  }
}

function lostBan({ by, kind, target, reason }: DeclaredBan, user: SpecModule): Loss {
  const what = kind === 'package' ? `the package ${target}` : target
  const describe = (users: string) =>
    `${users} may now import ${what}, which was forbidden: "${singleSpaced(reason)}"`
  return { by, key: 'forbids', thing: user.id, describe }
}

/** The files that an interface hid, or would have hidden had they existed, from a Module that may now import them. */
function* findUncoveredFiles(sides: Sides, all: Succession[]): Generator<Loss> {
  const { before, after, files, originOf } = sides
  const verdicts = new Map<string, boolean>()
  for (const path of files) {
    for (const [was, is] of successionsOf(sides, path)) {
      for (const by of listHidingModules(before, was, originOf(path))) {
        if (isExposed(by.block.exposes ?? [], path)) continue
        const hiders = listHidingModules(after, is, path)
        const key = [was, is, by, ...hiders].map(({ id }) => id).join(' ')
        const isUncovered =
          verdicts.get(key) ??
          all.some(
            ([oldUser, user]) =>
              hidesFrom(before, by, oldUser, was) &&
              // A file that joins the Module is inside its interface. The gate holds that as a wider grant.
              (user !== is || !after.modules.has(oldUser.id)) &&
              !hiders.some((hider) => hidesFrom(after, hider, user, is)),
          )
        verdicts.set(key, isUncovered)
        if (isUncovered) yield newlyExposed(by, path)
      }
    }
  }
}

/** A new folder or pattern also exposes files that nobody has written yet. */
function* findWiderExposures({ before, after, files, originOf }: Sides): Generator<Loss> {
  for (const by of before.modules.values()) {
    const [old, module] = [by.block.exposes, after.modules.get(by.id)]
    if (!old || !module) continue
    if (!module.block.exposes) yield newlyExposed(by, 'every file')
    for (const item of module.block.exposes ?? []) {
      const isOpenEnded = isDirectoryEntry(item) || (hasWildcard(item) && !files.includes(item))
      const isCovered = old.some(
        (it) => it === item || (isDirectoryEntry(it) && item.startsWith(it)),
      )
      if (!isOpenEnded || isCovered) continue
      const matched = files.filter(exposedMatcher(item))
      const hasMoved = matched.length > 0 && matched.every((path) => originOf(path) !== path)
      if (!hasMoved) yield newlyExposed(by, item)
    }
  }
}

function newlyExposed(by: SpecModule, thing: string): Loss {
  return { by, key: 'exposes', thing, describe: (things) => `${by.id} now exposes ${things}` }
}

export function ownersIn(specs: Specs, path: string): SpecModule[] {
  const ids = ownershipOf(specs)
    .of(path)
    .map(({ module }) => module)
  return [...new Set(ids)].flatMap((id) => specs.modules.get(id) ?? [])
}

function locate(after: Specs, by: SpecModule, field: Field): Location {
  return after.modules.get(by.id)?.entry.metadata.locate(field) ?? { path: by.entry.metadata.path }
}
