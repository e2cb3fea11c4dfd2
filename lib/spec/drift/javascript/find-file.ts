import { isDirectoryEntry, nameOf, parentOf } from '../../../base/files/paths.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { firstOf } from '../codebase/lookup.ts'

const SOURCE_EXTENSIONS = '.ts .tsx .mts .cts .js .jsx .mjs .cjs .d.ts .d.mts .d.cts'.split(' ')
const IMPLIED_EXTENSIONS = [...SOURCE_EXTENSIONS, '.json', '.vue']
const STYLE_EXTENSIONS = '.scss .sass .less .styl .css .pcss'.split(' ')

/** TypeScript lets an import name a file by any of these, whichever its source has. */
const SCRIPT_EXTENSION = /\.(?:d\.[cm]?ts|[cm]?[jt]s|jsx)$/

/** React Native's bundler tries these with no setting. */
const PLATFORMS = ['.native', '.ios', '.android', '.web']

/**
 * The file that `path` means: itself, the source that it is compiled from, or a folder's index.
 * `suffixes` are TypeScript's `moduleSuffixes`.
 */
export function findScript(
  codebase: Codebase,
  path: string,
  suffixes: string[],
): string | undefined {
  const find = (suffixes: string[]) => {
    const withAny = (stem: string, extensions: string[]) =>
      firstOf(extensions, (extension) =>
        suffixes.map((suffix) => stem + suffix + extension).find((file) => codebase.has(file)),
      )
    if (path === '' || isDirectoryEntry(path)) return withAny(`${path}index`, IMPLIED_EXTENSIONS)
    return (
      (suffixes.length === 1 && codebase.has(path) ? path : undefined) ??
      withAny(path.replace(SCRIPT_EXTENSION, ''), SOURCE_EXTENSIONS) ??
      (codebase.has(path) ? path : undefined) ??
      withAny(path, IMPLIED_EXTENSIONS) ??
      withAny(`${path}/index`, IMPLIED_EXTENSIONS)
    )
  }
  // Most candidates lie in a folder that does not exist.
  if (codebase.filesBelow(parentOf(path)).length === 0) return undefined
  return find(suffixes) ?? find(['', ...PLATFORMS])
}

/** Sass also finds a partial, whose name starts with `_`, and a folder's index. */
export function findStylesheet(codebase: Codebase, path: string): string | undefined {
  const stems = isDirectoryEntry(path) || path === '' ? [`${path}index`] : [path, `${path}/index`]
  const names = stems.flatMap((stem) => [stem, `${parentOf(stem)}_${nameOf(stem)}`])
  return firstOf(names, (name) =>
    ['', ...STYLE_EXTENSIONS].map((extension) => name + extension).find((it) => codebase.has(it)),
  )
}
