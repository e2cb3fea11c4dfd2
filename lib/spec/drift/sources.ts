import type { Codebase } from './codebase/codebase.ts'
import type { Import, ImportReader } from './codebase/imports.ts'
import { languageOf } from './codebase/languages.ts'
import { memoize } from './codebase/lookup.ts'
import { createJavascriptReader } from './javascript/reader.ts'
import { createPythonReader } from './python/reader.ts'

/** Far above any source that a person wrote. One string of a larger file can overflow a tokenizer. */
const LARGEST_SOURCE = 4 * 2 ** 20

export const READERS: Record<string, (codebase: Codebase) => ImportReader> = {
  javascript: createJavascriptReader,
  python: createPythonReader,
}

/** The imports of every bound file in a built-in language. None of them is run. */
export function readSources(codebase: Codebase) {
  const readerOf = memoize((language) => READERS[language]?.(codebase))
  // A file saved as Latin-1 still has its imports in ASCII, so bad bytes are let through.
  const decoder = new TextDecoder()
  const perFile: Import[][] = []
  for (const path of codebase.files) {
    const read = codebase.isBound(path) && readerOf(languageOf(path) ?? '')
    if (!read) continue
    const bytes = codebase.tree.content(path)
    if (bytes.length > LARGEST_SOURCE) codebase.addNote(path, 'it is over 4 MiB, and was not read')
    else perFile.push(read(path, decoder.decode(bytes).replace(/\r\n?/g, '\n')))
  }
  return { files: perFile.length, imports: perFile.flat() }
}
