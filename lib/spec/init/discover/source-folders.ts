import { extname } from 'node:path'
import { groupBy, sum } from '../../../base/collections.ts'
import { isDirectoryEntry, nameOf, withoutSlash } from '../../../base/files/paths.ts'
import { isContainer, isProductCode } from '../../repository/folder-names.ts'
import type { Repository } from '../../repository/repository.ts'
import { isSource } from './file-names.ts'
import { childOf, nearestEnclosing, type Unit } from './units.ts'

/** The most Modules that the subfolders of one folder become. */
const MOST_SUBFOLDERS = 40
/** A minor folder is divided only while the list of Modules stays this short. */
const SHORT_LIST = 20
const ENOUGH_FILES = 3
/** A folder with at most this share outside its one subfolder is treated as just the path to that subfolder. */
const NEGLIGIBLE = 0.1

/** Shares of all the source files. */
const SHARE = {
  /** In a small project, a folder with this much is worth a Module, however few files that is. */
  notable: 0.02,
  /** A language with a smaller share is used only for occasional scripts. */
  language: 0.1,
  major: 1 / 3,
  /** A folder with this much is the program itself, whatever it is called. */
  dominant: 0.6,
}

/** Maven and Gradle copy what is here, and do not compile it. */
const RESOURCES = /(?:^|\/)src\/main\/(?:resources|webapp)\//
const JVM_ROOT = /^(?:.*?\/)??src\/main\/(?:java|kotlin|scala)\//

interface Candidate {
  folder: string
  sources: string[]
}

/** The main folders of the source that no package holds, Go's and Python's packages among them. */
export function findSourceFolders(repository: Repository, packages: Set<string>): Unit[] {
  const all = productSources(repository)
  const shareOf = (sources: string[] = []) => sources.length / all.length
  const byLanguage = groupBy(all, extname)
  const isInMainLanguage = (path: string) =>
    shareOf(byLanguage.get(extname(path))) >= SHARE.language
  const isEnough = (sources: string[]) =>
    sources.length >= ENOUGH_FILES || shareOf(sources.filter(isInMainLanguage)) >= SHARE.notable
  const subfoldersOf = ({ folder, sources }: Candidate): Candidate[] =>
    [...groupBy(sources, (path) => childOf(folder, path))]
      .filter(([child, below]) => isDirectoryEntry(child) && isEnough(below))
      .map(([child, below]) => ({ folder: child, sources: below }))
      .sort((left, right) => right.sources.length - left.sources.length)
      .slice(0, MOST_SUBFOLDERS)

  /** `com/` and `com/acme/` hold all of the Java, however small a share of the project that is. */
  const isOutermostPackage = ({ folder, sources }: Candidate) => {
    const root = JVM_ROOT.exec(folder)?.[0]
    const inRoot = root ? all.filter((path) => path.startsWith(root)) : []
    return inRoot.length > 0 && sources.length >= inRoot.length * (1 - NEGLIGIBLE)
  }

  const free = all.filter((path) => nearestEnclosing(packages, path) === '')
  const chosen = new Set(subfoldersOf({ folder: '', sources: free }))
  // The loop also visits the subfolders that it adds.
  for (const candidate of chosen) {
    const { folder, sources } = candidate
    const isOuter = isContainer(folder) || isOutermostPackage(candidate)
    if (!isOuter && shareOf(sources) < SHARE.dominant) continue
    const subfolders = subfoldersOf(candidate)
    const left = sources.length - sum(subfolders.map((each) => each.sources.length))
    const divides = subfolders.length > 1 || left <= sources.length * NEGLIGIBLE
    const fits = shareOf(sources) >= SHARE.major || chosen.size + subfolders.length <= SHORT_LIST
    if (!divides || !fits) continue
    // A named folder with siblings stays a unit with its own files, and becomes the parent of its subfolders.
    const isNamedUnit = !isContainer(folder) && left > 0 && chosen.size > 1
    if (!isNamedUnit && left * 2 <= sources.length) chosen.delete(candidate)
    for (const subfolder of subfolders) chosen.add(subfolder)
  }
  return [...chosen].map(({ folder }) => {
    const head = `${withoutSlash(folder)}.rs`
    const unit = { folder, name: nameOf(folder), ...originOf(repository, folder) }
    return repository.has(head) ? { ...unit, head } : unit
  })
}

export function productSources({ files }: Repository): string[] {
  return files.filter((path) => isSource(path) && isProductCode(path) && !RESOURCES.test(path))
}

function originOf(repository: Repository, folder: string): Pick<Unit, 'kind' | 'declaredBy'> {
  const initializer = `${folder}__init__.py`
  if (repository.has(initializer)) return { kind: 'python', declaredBy: initializer }
  const isGo =
    repository.has('go.mod') && repository.filesIn(folder).some((path) => path.endsWith('.go'))
  return isGo ? { kind: 'go', declaredBy: 'go.mod' } : { kind: 'folder', declaredBy: null }
}
