/** Project paths: relative to the worktree, POSIX, with a trailing `/` on a directory. */

/** A backslash or a control character. Compiling `\p{Cc}` would add to the start of every command. */
const BAD_CHARACTER = /[^ -[\]-~\xa0-\uffff]/
const BAD_SEGMENT = /(?:^|\/)\.\.?(?:\/|$)|\/\//
const SURROGATE = /[\ud800-\udfff]/

/** Why `path` is no project path, or undefined when it is one. */
export function pathProblem(path: string): string | undefined {
  if (path === '') return 'is empty'
  if (path.startsWith('/')) return 'is absolute'
  if (BAD_CHARACTER.test(path)) return 'holds a backslash or a control character'
  if (!BAD_SEGMENT.test(path)) return undefined
  return path.split('/').includes('..')
    ? 'leaves its folder by ".."'
    : 'has an empty or "." segment'
}

export const PATH_REMEDY =
  'Write the path from the project root, with "/" between its names and no "." or ".." segment.'

/** The first sentence of the remedy when a path that does not exist was probably meant as a pattern. */
export function wildcardHint(path: string): string {
  return /[*?]/.test(path) ? 'A path takes no wildcard: name the folder, or each file. ' : ''
}

export function isDirectoryEntry(path: string): boolean {
  return path.endsWith('/')
}

export function withoutSlash(path: string): string {
  return isDirectoryEntry(path) ? path.slice(0, -1) : path
}

/** People write `./src/` for `src/`. The project root, `./`, stays as it is. */
export function withoutDotSlash(path: string): string {
  return path.startsWith('./') ? path.replace(/^(?:\.\/)+(?=[^/])/, '') : path
}

/** The folder that holds `path`, with its trailing slash; `''` for the project root. */
export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/', path.length - 2) + 1)
}

export function nameOf(path: string): string {
  return withoutSlash(path.slice(parentOf(path).length))
}

/** The folders above `path`, nearest first, without the project root. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = []
  for (let folder = parentOf(path); folder.length > 1; folder = parentOf(folder)) {
    folders.push(folder)
  }
  return folders
}

/** Whether `path` is `folder` or lies below it. Both are absolute, or both are project paths. */
export function isWithin(path: string, folder: string): boolean {
  const base = withoutSlash(folder)
  return path === base || path.startsWith(`${base}/`)
}

export function compareBytes(left: string, right: string): number {
  if (left === right) return 0
  if (SURROGATE.test(left) || SURROGATE.test(right)) {
    return Buffer.compare(Buffer.from(left), Buffer.from(right))
  }
  return left < right ? -1 : Number(left > right)
}

/** Sorts by UTF-8 bytes. Without surrogates that is the engine's own, much faster, order. */
export function sortedByBytes(texts: Iterable<string>): string[] {
  const list = [...texts]
  return list.some((text) => SURROGATE.test(text)) ? list.sort(compareBytes) : list.sort()
}

/** Turns the engine's order into that of UTF-8 bytes, which is nearly always the same. */
export function inByteOrder<Item>(sorted: Item[], textOf: (item: Item) => string): Item[] {
  if (!sorted.some((item) => SURROGATE.test(textOf(item)))) return sorted
  return sorted.sort((left, right) => compareBytes(textOf(left), textOf(right)))
}
