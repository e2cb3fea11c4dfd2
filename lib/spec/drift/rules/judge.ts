/** Judges one import by the Specs. `drift`, the gate, a worker's rounds and the guard all ask here. */
import { isDirectoryEntry } from '../../../base/files/paths.ts'
import type { SpecModule, Specs } from '../../load/model.ts'
import type { Codebase } from '../codebase/codebase.ts'
import type { Import } from '../codebase/imports.ts'
import { type DeclaredBan, findModuleBan, findPackageBan } from './bans.ts'
import { hidesFrom, listHidingModules } from './interfaces.ts'
import { findLimit, keepsLimit, type Limit } from './limits.ts'
import { type BoundImport, crossesModules, isDeclared } from './module-imports.ts'

/** Only `undeclared` is mended by a new `uses`. The others break a rule that somebody chose. */
export type Breach =
  | { kind: 'forbidden'; ban: DeclaredBan }
  | { kind: 'hidden'; by: SpecModule }
  | { kind: 'limited'; limit: Limit }
  | { kind: 'undeclared' }

/** For an outside package, `to` is `package:NAME` and there are no providers. */
export type Violation = BoundImport & Breach

export type Owners = Pick<Codebase, 'ownersOf' | 'filesIn'>

/** Undefined if the import is allowed. A shared file must keep the rules of all its Modules. */
function judgeImport(specs: Specs, owners: Owners, each: Import): Violation | undefined {
  const { from, line, column, target } = each
  const users = owners.ownersOf(from)
  if (users.length === 0) return undefined
  const to = typeof target === 'object' ? target.path : undefined
  const providers = to === undefined ? [] : owners.ownersOf(to)
  const link = { from, line, column, to: to ?? '', users, providers }
  if (!crossesModules(link)) return undefined

  for (const user of users) {
    const ban = findPackageBan(specs, user, each)
    if (ban)
      return {
        ...link,
        to: to ?? `package:${each.package ?? each.specifier}`,
        kind: 'forbidden',
        ban,
      }
  }
  if (providers.length === 0) return undefined
  const pairs = users.flatMap((user) => providers.map((provider) => [user, provider] as const))
  for (const [user, provider] of pairs) {
    const ban = findModuleBan(specs, user, provider)
    if (ban) return { ...link, kind: 'forbidden', ban }
  }
  for (const [user, provider] of pairs) {
    const by = findHider(specs, owners, user, provider, link.to)
    if (by) return { ...link, kind: 'hidden', by }
  }
  for (const [user, provider] of pairs) {
    const limit = findLimit(specs, user, provider)
    if (limit && !keepsLimit(limit, each)) return { ...link, kind: 'limited', limit }
  }
  return isDeclared(link) ? undefined : { ...link, kind: 'undeclared' }
}

export function judgeImports(specs: Specs, owners: Owners, imports: Import[]): Violation[] {
  return imports.flatMap((each) => judgeImport(specs, owners, each) ?? [])
}

/** The Module that declares the rule which is broken. */
export function findRuleOwner(breach: Breach): SpecModule | undefined {
  if (breach.kind === 'forbidden') return breach.ban.by
  if (breach.kind === 'limited') return breach.limit.by
  return breach.kind === 'hidden' ? breach.by : undefined
}

/** Whether any Module has a ban, an interface or an `only`. */
export function hasImportRules({ modules }: Specs): boolean {
  return [...modules.values()].some(
    ({ block }) => block.exposes || block.forbids?.length || block.uses.some(({ only }) => only),
  )
}

/** A folder, such as a Go package, is imported as a whole, so one exposed file in it is enough. */
function findHider(
  specs: Specs,
  owners: Owners,
  user: SpecModule,
  provider: SpecModule,
  to: string,
) {
  const hiders = listHidingModules(specs, provider, to).filter((hider) =>
    hidesFrom(specs, hider, user, provider),
  )
  if (hiders.length === 0 || (to !== '' && !isDirectoryEntry(to))) return hiders[0]
  return hiders.find((hider) =>
    owners.filesIn(to).every((file) => listHidingModules(specs, provider, file).includes(hider)),
  )
}
