/** Assigns each test in a shared test folder to the unit whose code it tests. */
import { groupBy } from '../../../base/collections.ts'
import { foldersAbove, isDirectoryEntry, nameOf, withoutSlash } from '../../../base/files/paths.ts'
import { isInSamples } from '../../repository/folder-names.ts'
import type { Repository } from '../../repository/repository.ts'
import { isTestFile } from '../../tests/file-roles.ts'
import { isSource, subjectOf, wordsOf } from './file-names.ts'
import type { ImportGraph } from './imports.ts'
import { unscoped } from './names.ts'
import { productSources } from './source-folders.ts'
import { childOf, type Unit, type UnitTree } from './units.ts'

/** Deeper down, a folder named `test` or `spec` is often part of the product. */
const TEST_FOLDER =
  /^(?:src\/)?(?:test|specs?|e2e|testdata|fixtures)\/$|(?:^|\/)(?:tests|__tests__)\/$/i
/** Where a project that has no test folder yet will put its first test. */
const FIRST_TEST_FOLDERS = ['test/', 'tests/']
const LEVEL = /^(?:unit|integration|functional|e2e|acceptance|system)$/
/** In a test folder, these names usually mean shared helpers, and do not point to a unit. */
const SUPPORT =
  /^(?:utils?|helpers?|support|common|shared|lib|data|config|setup|mocks?|types|index|init|main|mod|conftest)$/

/** A test is named for code that runs, and not for the types of the same name. */
const TYPES = /\.d\.[cm]?ts$|(?:^|\/)typ(?:es|ings)\//

/**
 * Returns each shared test folder with the unit that holds it, and the files and folders in it that
 * belong to a different unit than their parent folder.
 */
export function assignSharedTests<Member extends Unit>(
  repository: Repository,
  tree: UnitTree<Member>,
  imports: ImportGraph,
): Map<string, Member> {
  const { units } = tree
  const evidence = new TestEvidence(repository, tree, imports)
  const above = new Set(units.flatMap(({ folder }) => foldersAbove(folder)))
  const mirrored = new Set([...above].map(nameOf))
  const claims = new Map<string, Member>()

  /**
   * A unit with siblings does not get a generically named folder, because the siblings' tests will go
   * there too.
   */
  const unitOfFolder = (folder: string, files: string[], isGeneral: boolean) => {
    const unit = evidence.unitOfMost(files, folder)
    return unit && (!isGeneral || units.length === 1 || evidence.hasChildren(unit))
      ? unit
      : undefined
  }

  /** A name counts only where the folders on the way mirror the source's, or name a kind of test. */
  const claimBelow = (folder: string, files: string[], owner: Member, namesCount: boolean) => {
    for (const [child, below] of groupBy(files, (path) => childOf(folder, path))) {
      // The files of a Go package are compiled together, so they stay together.
      if (child.endsWith('.go')) continue
      const named = namesCount ? evidence.unitNamed(child, below) : undefined
      const isFolder = isDirectoryEntry(child)
      const isGeneral = LEVEL.test(nameOf(child)) || mirrored.has(nameOf(child))
      const shown = isFolder
        ? unitOfFolder(child, below, isGeneral)
        : evidence.unitTested(child, namesCount)
      const unit = named ?? (shown === tree.root ? undefined : shown) ?? owner
      if (unit !== owner) claims.set(child, unit)
      if (!isFolder || isSampleFolder(child)) continue
      const leadsOn = named !== undefined || isGeneral
      // A folder named after a unit without children belongs wholly to that unit.
      if (!named || evidence.hasChildren(named))
        claimBelow(child, below, unit, namesCount && leadsOn)
    }
  }

  const isShared = (folder: string) => {
    const holder = tree.ownerOf(folder)
    return holder.folder !== folder && (holder === tree.root || evidence.hasChildren(holder))
  }
  const folderOf = (path: string) =>
    foldersAbove(path).findLast((folder) => TEST_FOLDER.test(folder) && !above.has(folder))
  for (const [folder, files] of groupBy(repository.files, folderOf)) {
    // The tests of a sample project or of vendored code are not the project's.
    if (!folder || !isShared(folder) || isInSamples(folder.slice(0, -nameOf(folder).length - 1)))
      continue
    const owner = unitOfFolder(folder, files, true) ?? tree.ownerOf(folder)
    claims.set(folder, owner)
    claimBelow(folder, files, owner, true)
  }
  if (claims.size === 0) {
    const free = FIRST_TEST_FOLDERS.filter(
      (folder) => tree.ownerOf(folder) === tree.root && !repository.has(withoutSlash(folder)),
    )
    for (const folder of free) claims.set(folder, tree.root)
  }
  return claims
}

/** Files in these folders are test input, whatever they import. */
function isSampleFolder(folder: string): boolean {
  return isInSamples(`${nameOf(folder)}/`) && !TEST_FOLDER.test(`${nameOf(folder)}/`)
}

/** Works out from names and imports which unit a test belongs to. */
class TestEvidence<Member extends Unit> {
  readonly #tree: UnitTree<Member>
  readonly #imports: ImportGraph
  readonly #product: Set<string>
  readonly #unitsByName: Map<string, { unit: Member }[]>
  readonly #sourcesBySubject: Map<string, string[]>
  readonly #parents: Set<Member | undefined>

  constructor(repository: Repository, tree: UnitTree<Member>, imports: ImportGraph) {
    const { units } = tree
    this.#tree = tree
    this.#imports = imports
    this.#product = new Set(productSources(repository).filter((path) => !isTestFile(path)))
    const names = units.flatMap((unit) => {
      const own = [...(unit.files ? [] : [nameOf(unit.folder)]), unscoped(unit.name)]
      return [...new Set(own.map(wordsOf))].filter(Boolean).map((name) => ({ name, unit }))
    })
    this.#unitsByName = groupBy(names, ({ name }) => name)
    this.#sourcesBySubject = groupBy(
      [...this.#product].filter((path) => !TYPES.test(path)),
      subjectOf,
    )
    this.#parents = new Set(units.map((unit) => tree.parentOf(unit)))
  }

  hasChildren(unit: Member): boolean {
    return this.#parents.has(unit)
  }

  /** The single unit that a test, or a folder of `files`, is named after. */
  unitNamed(path: string, files: string[]): Member | undefined {
    const subject = subjectOf(path)
    const [match, conflicting] = this.#unitsByName.get(subject) ?? []
    const isTest = (isDirectoryEntry(path) && !SUPPORT.test(subject)) || files.some(isTestFile)
    return isTest && !conflicting ? match?.unit : undefined
  }

  /**
   * The unit of the source file that a test is named after, or else the innermost unit that contains
   * all that it imports.
   */
  unitTested(path: string, namesCount: boolean): Member | undefined {
    const subject = subjectOf(path)
    if (!isSource(path) || (SUPPORT.test(subject) && !isTestFile(path))) return undefined
    const imported = (this.#imports.get(path) ?? []).filter((file) => this.#product.has(file))
    const namesakes = SUPPORT.test(subject) ? [] : (this.#sourcesBySubject.get(subject) ?? [])
    const byName = namesCount || isTestFile(path) ? namesakes : []
    const surest = [namesakes.filter((file) => imported.includes(file)), byName, imported]
    const units = surest.map((files) =>
      this.#tree.commonAncestor(files.map((file) => this.#tree.ownerOf(file))),
    )
    return units.find((unit) => unit && unit !== this.#tree.root)
  }

  /** The innermost unit that contains what a folder's tests test, if that is known for most of them. */
  unitOfMost(files: string[], folder: string): Member | undefined {
    if (isSampleFolder(folder) || SUPPORT.test(subjectOf(folder))) return undefined
    const sources = files.filter(
      (path) => isSource(path) && !isInSamples(path.slice(folder.length)),
    )
    const tested = sources.flatMap((path) => this.unitTested(path, false) ?? [])
    return tested.length * 2 > sources.length ? this.#tree.commonAncestor(tested) : undefined
  }
}
