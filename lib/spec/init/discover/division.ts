import { groupBy, sum } from '../../../base/collections.ts'
import { isDirectoryEntry, parentOf, sortedByBytes } from '../../../base/paths.ts'
import { entriesBinding } from '../entries.ts'
import { nearestClaim, type Part } from './part.ts'
import { testsOf } from './tests.ts'

/** Gives each file to the innermost part that holds or tests it. A part is known by its folder. */
export function divide(files: string[], parts: Part[], installed: string[]) {
  const folders = new Set(parts.map(({ folder }) => folder))
  const rootFiles = files.filter((path) => nearestClaim(folders, path) === '')
  const tests = testsOf(parts, rootFiles)
  const claims = new Set([...folders, ...tests.keys()])
  const filesByClaim = groupBy(files, (path) => nearestClaim(claims, path))
  const testsByPart = groupBy(tests.keys(), (path) => tests.get(path)?.folder)
  const taken = [...claims, ...installed]

  const entriesOf = (claim: string) => {
    if (claim !== '' && !isDirectoryEntry(claim)) return [claim]
    const within = taken.filter((other) => other !== claim && other.startsWith(claim))
    return entriesBinding(filesByClaim.get(claim) ?? [], within, parentOf(claim))
  }

  return (folder: string) => {
    const ownTests = testsByPart.get(folder) ?? []
    const own = [folder, ...ownTests]
    return {
      tests: ownTests,
      entries: sortedByBytes(own.flatMap(entriesOf)),
      fileCount: sum(own.map((claim) => filesByClaim.get(claim)?.length ?? 0)),
    }
  }
}
