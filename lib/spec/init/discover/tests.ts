import { groupBy } from '../../../base/collections.ts'
import { foldersAbove, isDirectoryEntry, nameOf } from '../../../base/paths.ts'
import { slugOf, unscoped } from './names.ts'
import { childOf, MOST_LOOSE_ENTRIES, type Part } from './part.ts'

/** Deeper down, a singular `test` or `spec` is as often a part of the product. */
const TEST_ROOT = /^(?:src\/)?(?:test|specs?|e2e)\/$|(?:^|\/)(?:tests|__tests__)\/$/i
const TEST_AFFIX = /^tests?[-_.]|[-_.](?:tests?|spec)$|(?<=[a-z])Tests?$/
const LEVEL = /^(?:unit|integration|functional|e2e|acceptance|system)$/
/** In a test folder, these names mostly mean what the tests share. */
const SUPPORT = /^(?:utils?|helpers?|support|common|shared|lib|data|config|setup|mocks?|types)$/

/** The files and folders among the root's tests that carry the name of exactly one part. */
export function testsOf(parts: Part[], rootFiles: string[]): Map<string, Part> {
  const names = parts.flatMap((part) =>
    [...new Set([nameOf(part.folder), unscoped(part.name)].map(slugOf))]
      .filter(Boolean)
      .map((slug) => ({ slug, part })),
  )
  const bySlug = groupBy(names, ({ slug }) => slug)
  const above = new Set(parts.flatMap(({ folder }) => foldersAbove(folder)))
  const mirrored = new Set([...above].map(nameOf))

  const ownerOf = (path: string, files: string[]) => {
    const slug = slugOf(stemOf(path).replace(TEST_AFFIX, ''))
    const [match, rival] = bySlug.get(slug) ?? []
    const isPlain = isDirectoryEntry(path) && !SUPPORT.test(slug)
    const isTest = isPlain || files.some((file) => TEST_AFFIX.test(stemOf(file)))
    return isTest && !rival ? match?.part : undefined
  }

  const claimsIn = (folder: string, files: string[]): [string, Part][] => {
    const children = [...groupBy(files, (path) => childOf(folder, path))]
    const claims = children.flatMap(([child, below]): [string, Part][] => {
      const owner = ownerOf(child, below)
      if (owner) return [[child, owner]]
      const leadsOn = LEVEL.test(nameOf(child)) || mirrored.has(nameOf(child))
      return isDirectoryEntry(child) && leadsOn ? claimsIn(child, below) : []
    })
    return children.length - claims.length > MOST_LOOSE_ENTRIES ? [] : claims
  }

  const testRootOf = (path: string) => foldersAbove(path).findLast((folder) => !above.has(folder))
  return new Map(
    [...groupBy(rootFiles, testRootOf)].flatMap(([folder, files]) =>
      folder && TEST_ROOT.test(folder) ? claimsIn(folder, files) : [],
    ),
  )
}

function stemOf(path: string): string {
  return isDirectoryEntry(path) ? nameOf(path) : nameOf(path).replace(/\.\w+$/, '')
}
