import type { Codebase } from '../drift/codebase/codebase.ts'
import type { Import } from '../drift/codebase/imports.ts'
import { languageOf } from '../drift/codebase/languages.ts'
import { READERS } from '../drift/readers.ts'
import { countDependencies, findBoundImports } from '../drift/rules/module-imports.ts'
import { readSources } from '../drift/sources.ts'

/** `from` depends on `to`. Each is a Module's id, or a language that stands for all code in it. */
export interface Dependency {
  from: string
  to: string
}

/**
 * Which Modules import from which, whatever their Specs declare. A Module whose imports cannot all be
 * followed is taken to import from every Module with code in the same language.
 */
export async function readModuleImports(codebase: Codebase): Promise<Dependency[]> {
  const { imports } = await readSources(codebase)
  const isUnclear = ({ target }: Import) =>
    typeof target === 'object'
      ? languageOf(target.path) !== undefined && codebase.ownersOf(target.path).length === 0
      : target !== 'external'
  const unclear = new Set([
    ...imports.filter(isUnclear).map(({ from }) => from),
    ...codebase.notes.map(({ path }) => path),
  ])
  const throughLanguages = codebase.files.flatMap((path) => {
    const language = languageOf(path)
    if (!language) return []
    const mayImportAny = !READERS[language] || unclear.has(path)
    return codebase
      .ownersOf(path)
      .flatMap(({ id }) => [
        { from: language, to: id },
        ...(mayImportAny ? [{ from: id, to: language }] : []),
      ])
  })
  return [...countDependencies(findBoundImports(codebase, imports)).values(), ...throughLanguages]
}
