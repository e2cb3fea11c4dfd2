/** The wildcard patterns with which a realization binds files. */
import { isDirectoryEntry, parentOf, pathProblem } from '../files/paths.ts'

/** Matching takes time that grows exponentially with the number of wildcards. */
const MOST_WILDCARDS = 6
const LONGEST_PATTERN = 256

const WILDCARD = /[*?[{]/
/** picomatch would read these as a regular expression's, but they are common in file names. */
const LITERAL_MARKS = /[()|+@!^$"]/g

export function hasWildcard(text: string): boolean {
  return WILDCARD.test(text)
}

export function hasTooManyWildcards(pattern: string): boolean {
  return pattern.length > LONGEST_PATTERN || pattern.split(/\*+/).length > MOST_WILDCARDS + 1
}

/** Why `pattern` cannot be used, or undefined when it can. */
export function patternProblem(pattern: string): string | undefined {
  if (pattern.startsWith('!')) return 'starts with "!", but a pattern cannot exclude files'
  if (isDirectoryEntry(pattern)) return 'ends in "/", but a pattern matches files'
  if (hasTooManyWildcards(pattern)) {
    return `has more than ${MOST_WILDCARDS} stars or ${LONGEST_PATTERN} characters`
  }
  return pathProblem(pattern)
}

export function patternMatcher(pattern: string): (path: string) => boolean {
  if (!hasWildcard(pattern)) return (path) => path === pattern
  // Many projects have no pattern, and setting it up would slow every command.
  const picomatch: typeof import('picomatch') = require('picomatch')
  const matches = picomatch(pattern.replace(LITERAL_MARKS, '\\$&'), { dot: true })
  // Given a second argument, as by `some`, picomatch would answer with an object.
  return (path) => matches(path)
}

/** The deepest folder that holds every match, and whether a match can lie in its subfolders. */
export function patternFolder(pattern: string): { folder: string; isDeep: boolean } {
  const start = pattern.search(WILDCARD)
  const folder =
    start < 0 ? parentOf(pattern) : pattern.slice(0, pattern.lastIndexOf('/', start) + 1)
  return { folder, isDeep: /\/|\*\*/.test(pattern.slice(folder.length)) }
}
