/** Gives the tests in a test folder that several parts share to the part whose code they test. */
import { groupBy } from '../../../base/collections.ts'
import { foldersAbove, isDirectoryEntry, nameOf, withoutSlash } from '../../../base/files/paths.ts'
import { isInSamples } from '../../repository/folder-names.ts'
import type { Repository } from '../../repository/repository.ts'
import { isSource, isTestFile, subjectOf, wordsOf } from './file-names.ts'
import type { ImportGraph } from './imports.ts'
import { unscoped } from './names.ts'
import { productSources } from './source-folders.ts'
import { childOf, type Part, type PartTree } from './units.ts'

/** Deeper down, a singular `test` or `spec` is as often a part of the product. */
const TEST_FOLDER =
  /^(?:src\/)?(?:test|specs?|e2e|testdata|fixtures)\/$|(?:^|\/)(?:tests|__tests__)\/$/i
/** Where a project that has no test folder yet will put its first test. */
const FIRST_TEST_FOLDERS = ['test/', 'tests/']
const LEVEL = /^(?:unit|integration|functional|e2e|acceptance|system)$/
/** In a test folder, these names mostly mean what the tests share, or say nothing. */
const SUPPORT =
  /^(?:utils?|helpers?|support|common|shared|lib|data|config|setup|mocks?|types|index|init|main|mod|conftest)$/

/** A test is named for code that runs, and not for the types of the same name. */
const TYPES = /\.d\.[cm]?ts$|(?:^|\/)typ(?:es|ings)\//

/**
 * Each shared test folder with the part that holds it, and the files and folders in it that belong to
 * another part than the folder around them.
 */
export function sharedTestClaims<Member extends Part>(
  repository: Repository,
  tree: PartTree<Member>,
  imports: ImportGraph,
): Map<string, Member> {
  const { parts } = tree
  const evidence = new TestEvidence(repository, tree, imports)
  const above = new Set(parts.flatMap(({ folder }) => foldersAbove(folder)))
  const mirrored = new Set([...above].map(nameOf))
  const claims = new Map<string, Member>()

  /** A part beside others does not take a general folder, since tests of the others will come. */
  const partOfFolder = (folder: string, files: string[], isGeneral: boolean) => {
    const part = evidence.partOfMost(files, folder)
    return part && (!isGeneral || parts.length === 1 || evidence.hasChildren(part))
      ? part
      : undefined
  }

  /** A name counts only where the folders on the way mirror the source's, or name a kind of test. */
  const claimBelow = (folder: string, files: string[], owner: Member, namesCount: boolean) => {
    for (const [child, below] of groupBy(files, (path) => childOf(folder, path))) {
      const named = namesCount ? evidence.partNamed(child, below) : undefined
      const isFolder = isDirectoryEntry(child)
      const isGeneral = LEVEL.test(nameOf(child)) || mirrored.has(nameOf(child))
      const shown = isFolder
        ? partOfFolder(child, below, isGeneral)
        : evidence.partTested(child, namesCount)
      const part = named ?? (shown === tree.root ? undefined : shown) ?? owner
      if (part !== owner) claims.set(child, part)
      if (!isFolder || isSampleFolder(child)) continue
      const leadsOn = named !== undefined || isGeneral
      // A folder that is named for a part without children is wholly that part's.
      if (!named || evidence.hasChildren(named))
        claimBelow(child, below, part, namesCount && leadsOn)
    }
  }

  const isShared = (folder: string) => {
    const holder = tree.holding(folder)
    return holder.folder !== folder && (holder === tree.root || evidence.hasChildren(holder))
  }
  const folderOf = (path: string) =>
    foldersAbove(path).findLast((folder) => TEST_FOLDER.test(folder) && !above.has(folder))
  for (const [folder, files] of groupBy(repository.files, folderOf)) {
    // The tests of a sample project or of vendored code are not the project's.
    if (!folder || !isShared(folder) || isInSamples(folder.slice(0, -nameOf(folder).length - 1)))
      continue
    const owner = partOfFolder(folder, files, true) ?? tree.holding(folder)
    claims.set(folder, owner)
    claimBelow(folder, files, owner, true)
  }
  if (claims.size === 0) {
    const free = FIRST_TEST_FOLDERS.filter(
      (folder) => tree.holding(folder) === tree.root && !repository.has(withoutSlash(folder)),
    )
    for (const folder of free) claims.set(folder, tree.root)
  }
  return claims
}

/** What lies in these is input to tests, whatever it imports. */
function isSampleFolder(folder: string): boolean {
  return isInSamples(`${nameOf(folder)}/`) && !TEST_FOLDER.test(`${nameOf(folder)}/`)
}

/** What the names and imports of tests show. */
class TestEvidence<Member extends Part> {
  readonly #tree: PartTree<Member>
  readonly #imports: ImportGraph
  readonly #product: Set<string>
  readonly #partsByName: Map<string, { part: Member }[]>
  readonly #sourcesBySubject: Map<string, string[]>
  readonly #parents: Set<Member | undefined>

  constructor(repository: Repository, tree: PartTree<Member>, imports: ImportGraph) {
    const { parts } = tree
    this.#tree = tree
    this.#imports = imports
    this.#product = new Set(productSources(repository).filter((path) => !isTestFile(path)))
    const names = parts.flatMap((part) => {
      const own = [...(part.files ? [] : [nameOf(part.folder)]), unscoped(part.name)]
      return [...new Set(own.map(wordsOf))].filter(Boolean).map((name) => ({ name, part }))
    })
    this.#partsByName = groupBy(names, ({ name }) => name)
    this.#sourcesBySubject = groupBy(
      [...this.#product].filter((path) => !TYPES.test(path)),
      subjectOf,
    )
    this.#parents = new Set(parts.map((part) => tree.parentOf(part)))
  }

  hasChildren(part: Member): boolean {
    return this.#parents.has(part)
  }

  /** The one part whose name a test, or a folder of `files`, carries. */
  partNamed(path: string, files: string[]): Member | undefined {
    const subject = subjectOf(path)
    const [match, rival] = this.#partsByName.get(subject) ?? []
    const isTest = (isDirectoryEntry(path) && !SUPPORT.test(subject)) || files.some(isTestFile)
    return isTest && !rival ? match?.part : undefined
  }

  /** The part of the source file that a test is named for, or else the one around all that it imports. */
  partTested(path: string, namesCount: boolean): Member | undefined {
    const subject = subjectOf(path)
    if (!isSource(path) || (SUPPORT.test(subject) && !isTestFile(path))) return undefined
    const imported = (this.#imports.get(path) ?? []).filter((file) => this.#product.has(file))
    const namesakes = SUPPORT.test(subject) ? [] : (this.#sourcesBySubject.get(subject) ?? [])
    const byName = namesCount || isTestFile(path) ? namesakes : []
    const surest = [namesakes.filter((file) => imported.includes(file)), byName, imported]
    const parts = surest.map((files) =>
      this.#tree.around(files.map((file) => this.#tree.holding(file))),
    )
    return parts.find((part) => part && part !== this.#tree.root)
  }

  /** The part around what a folder's tests test, if that is known of most of them. */
  partOfMost(files: string[], folder: string): Member | undefined {
    if (isSampleFolder(folder) || SUPPORT.test(subjectOf(folder))) return undefined
    const sources = files.filter(
      (path) => isSource(path) && !isInSamples(path.slice(folder.length)),
    )
    const tested = sources.flatMap((path) => this.partTested(path, false) ?? [])
    return tested.length * 2 > sources.length ? this.#tree.around(tested) : undefined
  }
}
