import { parentOf } from '../../../base/files/paths.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { type Target, targetOfPath } from '../codebase/imports.ts'
import { firstOf, memoize, upwardsFrom } from '../codebase/lookup.ts'
import type { LanguageReader, Resolve } from '../codebase/reader.ts'
import { ImportRoots } from './roots.ts'
import { type PythonImport, scanPython } from './scan.ts'
import { STANDARD_LIBRARY } from './standard-library.ts'

const MODULE_ENDINGS = ['/__init__.py', '.py', '/__init__.pyi', '.pyi', '.pyx']

export const pythonReader: LanguageReader<PythonImport[]> = {
  scan: scanPython,
  manifests: /\.(?:toml|cfg)$/,
  createResolver,
}

function createResolver(codebase: Codebase): Resolve<PythonImport[]> {
  const resolver = new Resolver(codebase)
  const targetsIn = memoize((folder) => memoize((name) => resolver.resolve(folder, name)))

  return (from, scan) =>
    scan.flatMap(({ names, ...written }) => {
      if (written.isComputed) return { ...written, from, target: 'computed' as const }
      const { specifier } = written
      const targetOf = targetsIn(parentOf(from))
      // `from package import name` imports the submodule of that name if there is one, else the package itself.
      const taken = names.map((name) => {
        const submodule = specifier.endsWith('.') ? specifier + name : `${specifier}.${name}`
        return typeof targetOf(submodule) === 'object' ? submodule : specifier
      })
      return [...new Set(names.length > 0 ? taken : [specifier])].map((module) => ({
        ...written,
        specifier: module,
        from,
        target: targetOf(module),
        ...(targetOf(module) === 'external' && { package: module.split('.')[0] }),
      }))
    })
}

class Resolver {
  readonly #codebase: Codebase
  readonly #roots: ImportRoots

  constructor(codebase: Codebase) {
    this.#codebase = codebase
    this.#roots = new ImportRoots(codebase)
  }

  resolve(folder: string, module: string): Target {
    const dots = module.search(/[^.]|$/)
    const path = module.slice(dots).replaceAll('.', '/')
    if (dots === 0) return this.#resolveAbsolute(folder, path)
    const base = upwardsFrom(folder)[dots - 1]
    if (base === undefined) return 'not_found'
    const own = `${base}__init__.py`
    if (path === '') return targetOfPath(this.#codebase.has(own) ? own : undefined)
    return targetOfPath(this.#fileOf(base + path))
  }

  #resolveAbsolute(folder: string, path: string): Target {
    const [top = ''] = path.split('/', 1)
    const isStandard = STANDARD_LIBRARY.has(top)
    const near = isStandard ? this.#roots.declaredAround(folder) : this.#roots.around(folder)
    const file = firstOf(near, (root) => this.#fileOf(root + path))
    if (file) return { path: file }
    if (isStandard) return 'external'

    const isPackageIn = (root: string) => this.#codebase.has(`${root}${top}/__init__.py`)
    if (near.some(isPackageIn)) return 'not_found'
    const far = [...this.#roots.installed, ...this.#roots.implied.filter(isPackageIn)]
    const [first, ...others] = new Set(far.flatMap((root) => this.#fileOf(root + path) ?? []))
    if (first) return others.length > 0 ? 'ambiguous' : { path: first }
    return far.some(isPackageIn) ? 'not_found' : 'external'
  }

  readonly #fileOf = memoize((path) =>
    MODULE_ENDINGS.map((ending) => path + ending).find((file) => this.#codebase.has(file)),
  )
}
