/** Finds the tests inside a unit: in its own test folders, or beside the source. */
import { groupBy } from '../../../base/collections.ts'
import { foldersAbove, nameOf, parentOf, sortedByBytes } from '../../../base/files/paths.ts'
import { hasWildcard } from '../../../base/ownership/patterns.ts'
import { isInSamples } from '../../repository/folder-names.ts'
import { isSource } from './file-names.ts'
import type { Unit } from './units.ts'

/** Relative to the unit's folder. Deeper down, a folder named `test` is often part of the product. */
const TEST_FOLDER = /^(?:src\/)?test\/$|(?:^|\/)(?:tests|__tests__|__snapshots__|testdata)\/$/
/** The part of a test's name that all tests of its kind have. */
const TEST_NAME = /^test_(?=.*\.py$)|(?:[._-](?:test|spec)|(?<=[a-z])Tests?)\.\w+$/
/** With tests in more folders than this, one pattern with `**` stands for them all. */
const MOST_FOLDERS = 3

/**
 * The trees and patterns for the tests among a unit's `files`. A pattern wins over any tree, so it must
 * not reach into the `mixed` folders, which hold another unit's files.
 */
export function findOwnTests(
  unit: Unit,
  files: string[],
  mixed: { deep: Set<string>; shallow: Set<string> },
) {
  const relative = (path: string) => path.slice(unit.folder.length)
  const folderOf = (path: string) =>
    foldersAbove(path).findLast(
      (folder) => folder.length > unit.folder.length && TEST_FOLDER.test(relative(folder)),
    )
  const byFolder = groupBy(files, folderOf)
  const trees = [...byFolder.keys()].flatMap((folder) =>
    folder && !isInSamples(relative(parentOf(folder))) ? folder : [],
  )

  const beside = (byFolder.get(undefined) ?? []).filter(
    (path) =>
      isSource(path) &&
      TEST_NAME.test(nameOf(path)) &&
      !isInSamples(relative(path)) &&
      !hasWildcard(parentOf(path)),
  )
  const widestFolder = (path: string) =>
    [...foldersAbove(path), ''].findLast(
      (folder) => folder.startsWith(unit.folder) && !mixed.deep.has(folder),
    )
  const patterns = [...groupBy(beside, namePattern)].flatMap(([name, tests]) =>
    [...groupBy(tests, widestFolder)].flatMap(([widest, some]) => {
      const folders = [...new Set(some.map(parentOf))].filter(
        (folder) => !mixed.shallow.has(folder),
      )
      const isDeep = widest !== undefined && folders.length > MOST_FOLDERS
      return isDeep ? `${widest}**/${name}` : folders.map((folder) => folder + name)
    }),
  )
  return { patterns: sortedByBytes(patterns), trees: sortedByBytes(trees) }
}

/** `*.test.ts` for `cart.test.ts`, and `test_*.py` for `test_cart.py`. */
function namePattern(path: string): string {
  const [common = ''] = TEST_NAME.exec(nameOf(path)) ?? []
  return common === 'test_' ? 'test_*.py' : `*${common}`
}
