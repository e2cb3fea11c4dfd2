import { isDirectoryEntry } from '../../../base/files/paths.ts'
import type { Codebase } from '../codebase/codebase.ts'

const SOURCE_EXTENSIONS = '.ts .tsx .mts .cts .js .jsx .mjs .cjs .d.ts .d.mts .d.cts'.split(' ')
const IMPLIED_EXTENSIONS = [...SOURCE_EXTENSIONS, '.json', '.vue']

/** What a compiler writes, and so what an import may name in place of the source. */
const COMPILED_EXTENSION = /\.(?:d\.[cm]?ts|[cm]?js|jsx)$/

/** The file that `path` means: itself, the source that it is compiled from, or a folder's index. */
export function findImportedFile(codebase: Codebase, path: string): string | undefined {
  const withAny = (stem: string, extensions: string[]) => {
    const extension = extensions.find((each) => codebase.has(stem + each))
    return extension && stem + extension
  }
  if (path === '' || isDirectoryEntry(path)) return withAny(`${path}index`, IMPLIED_EXTENSIONS)
  if (codebase.has(path)) return path
  return (
    withAny(path.replace(COMPILED_EXTENSION, ''), SOURCE_EXTENSIONS) ??
    withAny(path, IMPLIED_EXTENSIONS) ??
    withAny(`${path}/index`, IMPLIED_EXTENSIONS)
  )
}
