import { parentOf } from '../../../base/files/paths.ts'
import type { Codebase } from '../codebase/codebase.ts'
import type { Import, Resolution } from '../codebase/imports.ts'
import { memoize } from '../codebase/lookup.ts'
import type { LanguageReader, Resolve } from '../codebase/reader.ts'
import { BUNDLER_CONFIG } from './bundler-aliases.ts'
import { createGlobber } from './globs.ts'
import { splitSpecifier } from './packages.ts'
import { type Importer, RELATIVE, Resolver } from './resolver.ts'
import type { ScannedImport } from './scan/found.ts'
import { scanWebFile } from './scan/scan.ts'

/** A bundler's `loader!./file` and `./file?raw`, and a URL's fragment. */
const DECORATION = /^.*!|\?.*$|(?<=\.\w+)#.*$/g
const DECLARATION_FILE = /\.d\.[cm]?ts$/

export const javascriptReader: LanguageReader<ScannedImport[]> = {
  scan: scanWebFile,
  manifests: new RegExp(`\\.json$|(?:^|/)pnpm-workspace\\.yaml$|${BUNDLER_CONFIG.source}`),
  createResolver,
}

function createResolver(codebase: Codebase): Resolve<ScannedImport[]> {
  const resolver = new Resolver(codebase)
  const glob = createGlobber(codebase)
  const answersOf = memoize(() => new Map<string, Resolution>())

  return (from, scan) => {
    if (scan.length === 0) return []
    const [folder, configs] = [parentOf(from), resolver.tsconfigs.optionsFor(from)]
    const answers = answersOf(`${folder}\0${configs[0]?.path}`)
    const resolve = (importer: Importer, specifier: string) => {
      const key = `${importer.kind} ${specifier}`
      const answer =
        answers.get(key) ?? resolver.resolve(importer, specifier.replace(DECORATION, ''))
      answers.set(key, answer)
      return answer
    }

    return scan.flatMap(
      ({ style, isOptional, isComputed, prefix, excluded = [], ...rest }): Import[] => {
        const written = { ...rest, from, ...(DECLARATION_FILE.test(from) && { isTypeOnly: true }) }
        const kind = written.isTypeOnly
          ? 'types'
          : style === 'glob'
            ? 'import'
            : (style ?? 'import')
        const importer: Importer = { folder, configs, kind }
        if (isComputed)
          return [{ ...written, ...resolveComputed(codebase, resolver, importer, prefix) }]
        if (style === 'glob') {
          const place = (pattern: string) =>
            pattern.startsWith('**') ? pattern : resolver.listPlaces(importer, pattern)[0]
          const pattern = place(written.specifier)
          const files =
            pattern &&
            glob(
              pattern,
              excluded.flatMap((each) => place(each) ?? []),
            )
          if (!files) return [{ ...written, target: 'computed' }]
          return files
            .filter((path) => path !== from)
            .map((path) => ({ ...written, target: { path } }))
        }
        const found = resolve(importer, written.specifier)
        return isOptional && typeof found.target !== 'object' ? [] : [{ ...written, ...found }]
      },
    )
  }
}

/** The fixed start of a computed name may show that it is an outside package's, or which folder it is in. */
function resolveComputed(
  codebase: Codebase,
  resolver: Resolver,
  importer: Importer,
  prefix = '',
): Resolution {
  const folder = prefix.slice(0, prefix.lastIndexOf('/') + 1)
  if (/^(?:node|data|https?|blob):/.test(prefix)) return { target: 'external' }
  if (folder === '') return { target: 'computed' }
  const holdsFiles = (place: string) => codebase.filesBelow(place).length > 0
  const namesPackage = !RELATIVE.test(folder) && /^(?:@[^/]+\/)?[^/@]+\//.test(folder)
  const found = namesPackage ? resolver.resolve(importer, splitSpecifier(folder).name) : undefined
  if (found?.target === 'external' && !resolver.listPlaces(importer, folder).some(holdsFiles))
    return found
  const places =
    typeof found?.target === 'object'
      ? [found.target.path]
      : resolver.listPlaces(importer, folder).slice(0, 1)
  return { target: 'computed', places }
}
