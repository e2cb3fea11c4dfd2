/** Finds the tsconfig that applies to a file, and the options in it that decide where an import leads. */
import { nameOf, parentOf } from '../../../base/files/paths.ts'
import { hasTooManyWildcards, patternMatcher } from '../../../base/ownership/patterns.ts'
import { folderAt } from '../../repository/ecosystem.ts'
import { pairsAt, textsAt } from '../../repository/fields.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { memoize, pathFrom, upwardsFrom } from '../codebase/lookup.ts'
import type { Alias } from './aliases.ts'
import type { Packages } from './packages.ts'
import { type Key, type MissingBase, type Settings, TsconfigFiles } from './tsconfig-file.ts'

const NAMES = ['tsconfig.json', 'jsconfig.json', 'tsconfig.base.json']
const VARIANT = /^[jt]sconfig[.-].*\.json$/

/** Each folder is a project path. */
export interface Options {
  path: string
  baseUrl?: string
  /** `outDir` and `declarationDir`. */
  outDirs: string[]
  rootDir?: string
  rootDirs: string[]
  paths: Alias[]
  moduleSuffixes: string[]
  customConditions: string[]
  /** For `paths` and `baseUrl`: the base that may set it, but is not installed or generated. */
  unknown: { paths?: MissingBase; baseUrl?: MissingBase }
  /** The folders below which its files lie. */
  sourceFolders: string[]
  includes(file: string): boolean
}

export class Tsconfigs {
  readonly #codebase: Codebase
  readonly #files: TsconfigFiles

  constructor(codebase: Codebase, packages: Packages) {
    this.#codebase = codebase
    this.#files = new TsconfigFiles(codebase, packages)
  }

  /**
   * First the tsconfig that includes the file, found as an editor finds it. Then the nearest one, which a
   * bundler uses whether or not it includes the file.
   */
  optionsFor(file: string): Options[] {
    const folder = parentOf(file)
    const nearest = this.optionsIn(folder)
    if (nearest.length === 0) return nearest
    const own = nearest[0]?.includes(file)
      ? undefined
      : this.#mayInclude(folder).find((it) => it.includes(file))
    return own ? [...new Set([own, ...nearest])] : nearest
  }

  /** The nearest tsconfig, and those that it references, unless they belong to another folder's code. */
  readonly optionsIn: (folder: string) => Options[] = memoize((folder) => {
    const path = this.#mainIn(folder)
    if (!path) return folder === '' ? [] : this.optionsIn(parentOf(folder))
    const referenced = this.#files
      .referencesOf(path)
      .filter((other) => parentOf(other) === folder || !NAMES.includes(nameOf(other)))
      .map(this.#optionsOf)
      .filter(
        (it) =>
          parentOf(it.path) === folder ||
          it.sourceFolders.some(
            (source) => !source.startsWith(parentOf(it.path)) && source.startsWith(folder),
          ),
      )
    return [this.#optionsOf(path), ...referenced]
  })

  /** Also the tsconfigs beside the main one, such as `tsconfig.build.json`, which say where a build goes. */
  readonly buildOptionsIn = memoize((home) => [
    ...this.optionsIn(home),
    ...this.#variantsIn(home).map(this.#optionsOf),
  ])

  readonly #mayInclude = memoize((folder) =>
    upwardsFrom(folder)
      .flatMap(this.#reachedFrom)
      .filter(({ sourceFolders }) => sourceFolders.some((source) => folder.startsWith(source))),
  )

  /** The folder's tsconfig, all that it references at any depth, and the others in the folder. */
  readonly #reachedFrom = memoize((folder) => {
    const main = this.#mainIn(folder)
    const paths = new Set(main ? [main] : [])
    for (const path of paths) for (const other of this.#files.referencesOf(path)) paths.add(other)
    return [...new Set([...paths, ...this.#variantsIn(folder)])].map(this.#optionsOf)
  })

  readonly #optionsOf = memoize((path) => toOptions(path, this.#files.settingsOf(path)))

  #mainIn(folder: string): string | undefined {
    return NAMES.map((name) => folder + name).find((each) => this.#codebase.has(each))
  }

  #variantsIn(folder: string): string[] {
    return this.#codebase.filesIn(folder).filter((path) => VARIANT.test(nameOf(path)))
  }
}

function toOptions(path: string, settings: Settings): Options {
  const configDir = parentOf(path)
  const place = (folder: string, written: string) => {
    const value = written.replaceAll('\\', '/')
    const [, fromConfigDir] = /^\$\{configDir\}\/?(.*)/.exec(value) ?? []
    return fromConfigDir === undefined
      ? pathFrom(folder, value)
      : pathFrom(configDir, fromConfigDir)
  }
  const placesOf = (key: Key) =>
    textsAt([settings[key]?.value].flat()).map((each) => place(settings[key]?.folder ?? '', each))
  const foldersOf = (key: Key) => placesOf(key).map((each) => folderAt('', each))

  const [baseUrl] = foldersOf('baseUrl')
  const aliasBase = baseUrl ?? settings.paths?.folder ?? ''
  const listed = new Set(placesOf('files'))
  const included = settings.include || settings.files ? placesOf('include') : [configDir]
  const [isIncluded, isExcluded] = [matcherOf(included), matcherOf(placesOf('exclude'))]
  const suffixes = textsAt(settings.moduleSuffixes?.value).slice(0, 10)
  return {
    path,
    baseUrl,
    unknown: { paths: settings.paths?.missing, baseUrl: settings.baseUrl?.missing },
    outDirs: [...foldersOf('outDir'), ...foldersOf('declarationDir')],
    rootDir: foldersOf('rootDir')[0],
    rootDirs: foldersOf('rootDirs'),
    paths: pairsAt(settings.paths?.value).map(([pattern, targets]) => ({
      pattern,
      targets: textsAt(targets).map((target) => place(aliasBase, target)),
    })),
    moduleSuffixes: suffixes.length > 0 ? suffixes : [''],
    customConditions: textsAt(settings.customConditions?.value),
    sourceFolders: [...new Set([...[...listed].map(parentOf), ...included.map(fixedFolderOf)])],
    includes: (file) => listed.has(file) || (isIncluded(file) && !isExcluded(file)),
  }
}

/** An entry of `include` or `exclude` names files, or a folder with everything below it. */
function matcherOf(entries: string[]): (file: string) => boolean {
  const matchers = entries.map((entry) => {
    const glob = entry.replace(/(?:^|(?<=\/))\*\*(?:\/\*)?$/, '')
    const folder = folderAt('', glob)
    if (!/[*?]/.test(glob)) return (file: string) => file === glob || file.startsWith(folder)
    if (hasTooManyWildcards(glob)) return () => false
    return patternMatcher(glob)
  })
  return (file) => matchers.some((matches) => matches(file))
}

function fixedFolderOf(entry: string): string {
  const star = entry.search(/[*?]/)
  if (star >= 0) return parentOf(`${entry.slice(0, star)}x`)
  return /\.\w+$/.test(entry) ? parentOf(entry) : folderAt('', entry)
}
