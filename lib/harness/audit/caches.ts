import { readFileSync } from 'node:fs'
import { mayAccess, statIfPresent } from '../../base/files/files.ts'
import { nameOf, withoutSlash } from '../../base/files/paths.ts'

/**
 * These tools also write a marker file, but not in every release, and not if they are killed early.
 */
const CACHE_NAMES = ['.pytest_cache', '.ruff_cache', '.mypy_cache']

/** The first line of a CACHEDIR.TAG, as https://bford.info/cachedir/ defines it. */
const TAG_SIGNATURE = 'Signature: 8a477f597d28d172789f06886806bc55'
const LARGEST_MARKER = 4096

/**
 * Whether a folder that the program created in `stage` is marked as a cache. A marker added to an
 * existing folder does not count, so that a real change cannot be hidden that way.
 */
export function isNewCache(stage: string, root: string, folder: string): boolean {
  const real = withoutSlash(`${root}/${folder}`)
  return (
    isMarkedAsCache(`${stage}/${withoutSlash(folder)}`) &&
    (!statIfPresent(real) || isMarkedAsCache(real))
  )
}

function isMarkedAsCache(folder: string): boolean {
  if (CACHE_NAMES.includes(nameOf(folder))) return true
  if (readMarker(`${folder}/CACHEDIR.TAG`).startsWith(TAG_SIGNATURE)) return true
  // A .gitignore that also has "!.gitignore" is no marker: it is the usual way to commit an empty
  // folder.
  const rules = readMarker(`${folder}/.gitignore`)
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '' && !line.startsWith('#'))
  return rules.length > 0 && rules.every((rule) => ['*', '/*', '**'].includes(rule.trimEnd()))
}

/** Reads only a regular file: a link could lead anywhere, and a FIFO would block. */
function readMarker(file: string): string {
  const stats = statIfPresent(file)
  const isPlain = stats?.isFile() && stats.size <= LARGEST_MARKER && mayAccess(file, 'read')
  return isPlain ? readFileSync(file, 'utf8') : ''
}
