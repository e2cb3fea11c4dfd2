/** The `forbids` of a Module. A ban also holds for the Modules inside the one that declares it. */
import type { Ban } from '#schemas/metadata'
import type { SpecModule, Specs } from '../../load/model.ts'
import type { Import } from '../codebase/imports.ts'
import { languageOf } from '../codebase/languages.ts'
import { isWithinModule, withAncestors } from './nesting.ts'

export interface DeclaredBan extends Ban {
  /** The Module that declares it. */
  by: SpecModule
  index: number
}

/** What comes between a package's name and a part of it. In JavaScript, `lodash.merge` is another package. */
const SEPARATORS: Record<string, string> = { python: '.', java: '.', rust: '::' }

/** The bans that `user` must keep, its own first. */
export function listBansOn(specs: Specs, user: SpecModule): DeclaredBan[] {
  return withAncestors(specs, user).flatMap((by) =>
    (by.block.forbids ?? []).flatMap((ban, index) =>
      ban.except?.some((id) => isWithinModule(specs, user, id)) ? [] : { ...ban, by, index },
    ),
  )
}

export function findModuleBan(specs: Specs, user: SpecModule, provider: SpecModule) {
  if (user === provider) return undefined
  return listBansOn(specs, user).find(({ kind, target, by }) => {
    if (kind !== 'module') return false
    // A Module that forbids its parent does not mean its siblings.
    if (isWithinModule(specs, by, target)) return provider.id === target
    return isWithinModule(specs, provider, target) && !isWithinModule(specs, user, target)
  })
}

/** Goes by the name as written, so that it also holds for a package that is not installed. */
export function findPackageBan(specs: Specs, user: SpecModule, each: Import) {
  const bans = listBansOn(specs, user).filter(({ kind }) => kind === 'package')
  if (bans.length === 0 || each.specifier.startsWith('.')) return undefined
  const names = [each.specifier, each.package ?? []].flat()
  const language = languageOf(each.from)
  return bans.find(({ target }) => names.some((name) => coversPackage(target, name, language)))
}

/** Whether `name` is the package `target` or a part of it. A `*` at the end of `target` stands for any text. */
export function coversPackage(target: string, name: string, language = ''): boolean {
  const [wanted, found] = [plainName(target, language), plainName(name, language)]
  if (wanted.endsWith('*')) return found.startsWith(wanted.slice(0, -1))
  return found === wanted || found.startsWith(wanted + (SEPARATORS[language] ?? '/'))
}

/** A registry may spell `Flask-Login` what the code imports as `flask_login`. */
function plainName(name: string, language: string): string {
  const plain = name.replace(/^(?:node|npm):/, '').toLowerCase()
  return language === 'python' || language === 'rust' ? plain.replaceAll('-', '_') : plain
}
