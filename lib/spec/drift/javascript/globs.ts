import picomatch from 'picomatch'
import { parentOf } from '../../../base/files/paths.ts'
import { hasTooManyWildcards } from '../../../base/ownership/patterns.ts'
import type { Codebase } from '../codebase/codebase.ts'

/** Patterns times files. Far more than any real project needs, and it keeps the work bounded. */
const MOST_COMPARISONS = 1_000_000

/** Returns a function that lists the files which `import.meta.glob` takes, or gives up with undefined. */
export function createGlobber(codebase: Codebase) {
  let left = MOST_COMPARISONS
  return (pattern: string, excluded: string[]): string[] | undefined => {
    if ([pattern, ...excluded].some(hasTooManyWildcards)) return undefined
    const start = pattern.search(/[*?{]|[+@!]\(|$/)
    const folder = parentOf(`${pattern.slice(0, start)}x`)
    const files = codebase.filesBelow(folder)
    left -= (files.length + 100) * (excluded.length + 1)
    if (left < 0) return undefined
    // The folder is not matched, since a route's may be named `[id]` or `(shop)`.
    const matches = picomatch(pattern.slice(folder.length) || '/')
    const isExcluded = picomatch(excluded.filter(Boolean))
    return files.filter((path) => matches(path.slice(folder.length)) && !isExcluded(path))
  }
}
