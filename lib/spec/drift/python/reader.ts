import { parentOf } from '../../../base/files/paths.ts'
import type { Codebase } from '../codebase/codebase.ts'
import type { Import, Resolution } from '../codebase/imports.ts'
import { memoize, upwardsFrom } from '../codebase/lookup.ts'
import type { LanguageReader, Resolve } from '../codebase/reader.ts'
import { REQUIREMENTS_FILE } from './projects.ts'
import { Resolver } from './resolver.ts'
import { type PythonScan, scanPython } from './scan.ts'

const SETTINGS =
  /\.(?:toml|cfg|ini)$|(?:^|\/)(?:(?:setup|conftest|__init__)\.py|pyrightconfig\.json)$/

export const pythonReader: LanguageReader<PythonScan> = {
  scan: scanPython,
  manifests: new RegExp(`${SETTINGS.source}|${REQUIREMENTS_FILE.source}`),
  createResolver,
}

function createResolver(
  codebase: Codebase,
  scanOf: (path: string) => PythonScan | undefined,
): Resolve<PythonScan> {
  const resolver = new Resolver(codebase, scanOf)
  const resolverFor = (folder: string, own: string[]) => {
    const byPytest = upwardsFrom(folder).flatMap(
      (it) => scanOf(`${it}conftest.py`)?.addedPaths ?? [],
    )
    return memoize((module) => resolver.resolve(folder, module, [...own, ...byPytest]))
  }
  const sharedIn = memoize((folder) => resolverFor(folder, []))

  return (from, { imports, addedPaths }) => {
    const folder = parentOf(from)
    const resolve = addedPaths.length > 0 ? resolverFor(folder, addedPaths) : sharedIn(folder)
    return imports.flatMap(({ names, isComputed, prefix, ...rest }): Import[] => {
      const written = { ...rest, from, ...(from.endsWith('.pyi') && { isTypeOnly: true }) }
      if (isComputed)
        return [{ ...written, ...computedBelow(prefix ? resolve(prefix) : undefined) }]
      const { specifier } = written
      // `from package import name` imports the submodule of that name if there is one, else the package itself.
      const taken = names.map((name) => {
        const submodule = specifier.endsWith('.') ? specifier + name : `${specifier}.${name}`
        const { target } = resolve(submodule)
        const isNamespace = () => resolve(specifier).target === 'external'
        const isModule =
          typeof target === 'object' || (/ambiguous|unmapped/.test(target) && isNamespace())
        return isModule ? submodule : specifier
      })
      const modules = new Set(names.length > 0 ? taken : [specifier])
      return [...modules].map((module) => ({ ...written, specifier: module, ...resolve(module) }))
    })
  }
}

/** `parent` is the package that a computed name starts with. */
function computedBelow(parent: Resolution | undefined): Resolution {
  const { target } = parent ?? {}
  return { target: 'computed', ...(typeof target === 'object' && { places: [target.path] }) }
}
