import { isDirectoryEntry } from '../../base/files/paths.ts'
import type { Codebase } from '../drift/codebase/codebase.ts'
import type { Import } from '../drift/codebase/imports.ts'
import { familyOf, languageOf } from '../drift/codebase/languages.ts'
import { READERS } from '../drift/readers.ts'
import { countDependencies, findBoundImports } from '../drift/rules/module-imports.ts'
import { readSources } from '../drift/sources.ts'

/** `from` depends on `to`. Each is a Module's id, a language that stands for all code in it, or a build unit. */
export interface Dependency {
  from: string
  to: string
}

/** The imports of a Go package in testdata are not read, although a test may import that package. */
const UNREAD_PACKAGE = /(?:^|\/)testdata\/(?:.*(?:\/|\.go))?$/

/**
 * Which Modules import from which, whatever their Specs declare. A Module whose imports cannot all be
 * followed is taken to import from every Module with code in the same language.
 */
export async function readModuleImports(codebase: Codebase): Promise<Dependency[]> {
  const { imports } = await readSources(codebase)
  const isUnclear = ({ target }: Import) =>
    typeof target === 'object'
      ? (isCode(target.path) && codebase.ownersOf(target.path).length === 0) ||
        UNREAD_PACKAGE.test(target.path)
      : target !== 'external'
  const unclear = new Set([
    ...imports.filter(isUnclear).map(({ from }) => from),
    ...codebase.notes.map(({ path }) => path),
  ])
  const throughLanguages = codebase.files.flatMap((path) => {
    const language = languageOf(path)
    const family = familyOf(path)
    if (!language || !family) return []
    const mayImportAny = !READERS[language] || unclear.has(path)
    return codebase
      .ownersOf(path)
      .flatMap(({ id }) => [
        { from: family, to: id },
        ...(mayImportAny ? [{ from: id, to: family }] : []),
      ])
  })
  return [
    ...countDependencies(findBoundImports(codebase, imports)).values(),
    ...throughLanguages,
    ...(await listBuildDependencies(codebase)),
  ]
}

function isCode(path: string): boolean {
  return path === '' || isDirectoryEntry(path) || languageOf(path) !== undefined
}

/** The Modules that share a build unit depend on each other, and on the units that theirs is built with. */
async function listBuildDependencies(codebase: Codebase): Promise<Dependency[]> {
  const bound = codebase.files.filter((path) => codebase.isBound(path))
  const dependencies: Dependency[] = []
  for (const language of new Set(bound.map(languageOf))) {
    const reader = await READERS[language ?? '']?.()
    const nameOf = (unit: string) => `${language} ${unit}`
    const all = `all of ${language}`
    for (const { id, files, needs } of reader?.listBuildUnits?.(codebase) ?? []) {
      const unit = nameOf(id)
      const owners = new Set(files.flatMap((path) => codebase.ownersOf(path)))
      const providers = needs === 'all' ? [all] : needs.map(nameOf)
      dependencies.push({ from: all, to: unit })
      for (const to of providers) dependencies.push({ from: unit, to })
      for (const owner of owners) {
        dependencies.push({ from: owner.id, to: unit }, { from: unit, to: owner.id })
      }
    }
  }
  return dependencies
}
