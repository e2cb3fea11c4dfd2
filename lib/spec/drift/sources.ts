import { extname } from 'node:path'
import { groupBy } from '../../base/collections.ts'
import { scanFiles } from '../load/scans.ts'
import type { Codebase } from './codebase/codebase.ts'
import type { Import } from './codebase/imports.ts'
import { languageOf, readerNameOf } from './codebase/languages.ts'
import { memoize } from './codebase/lookup.ts'
import type { LanguageReader } from './codebase/reader.ts'
import { READERS } from './readers.ts'

/** Far larger than any hand-written source file. A string in a larger file can overflow a tokenizer. */
const LARGEST_SOURCE = 4 * 2 ** 20

/** Reads the imports of `paths`, or of every bound file, in a built-in language, without running any. */
export async function readSources(codebase: Codebase, paths?: string[]) {
  const wanted = paths ?? codebase.files.filter((path) => codebase.isBound(path))
  const perFile = new Map<string, Import[]>()
  for (const [language, files] of groupBy(wanted, (path) => readerNameOf(path) ?? '')) {
    const reader = await READERS[language]?.()
    if (!reader) continue
    await prefetch(codebase, language, reader, files)
    const indexed = paths ? undefined : await scanThroughIndex(codebase, language, reader, files)
    const scanOf = memoize((path) => {
      const scan = indexed?.get(path)
      return scan ? JSON.parse(scan.value) : scanFile(codebase, reader, path)
    })
    const resolve = reader.createResolver(codebase, scanOf)
    for (const path of files) {
      const scan = scanOf(path)
      if (scan !== undefined) perFile.set(path, resolve(path, scan))
    }
  }
  return { files: perFile.size, imports: wanted.flatMap((path) => perFile.get(path) ?? []) }
}

/** The imports of one file, bound or not. It reads only those other files that resolving them takes. */
export async function listImportsOfFile(codebase: Codebase, path: string): Promise<Import[]> {
  return codebase.has(path) ? (await readSources(codebase, [path])).imports : []
}

/** The imports that the file `path` would have with another text, which has no BOM and no CR. */
export async function listImportsOfText(codebase: Codebase, path: string, text: string) {
  const reader = await READERS[readerNameOf(path) ?? '']?.()
  if (!reader) return []
  const scan = reader.scan(text, extname(path))
  const scanOf = memoize((other) => (other === path ? scan : scanFile(codebase, reader, other)))
  return reader.createResolver(codebase, scanOf, { path, text })(path, scan)
}

/** Fetches from a commit what reading these files needs. */
async function prefetch(
  { tree, files }: Codebase,
  language: string,
  { manifests, readsOtherSources }: LanguageReader,
  paths: string[],
): Promise<void> {
  if (tree.commit === undefined) return
  const isNeeded = (path: string) =>
    manifests.test(path) || (readsOtherSources && languageOf(path) === language)
  await tree.prefetch([...new Set([...paths, ...files.filter(isNeeded)])])
}

/** Each scan is kept as JSON, which loads faster than objects. It leaves out the files that are too large. */
async function scanThroughIndex(
  { tree }: Codebase,
  language: string,
  reader: LanguageReader,
  paths: string[],
) {
  const scanner = {
    name: `imports-${language}`,
    read(path: string) {
      const bytes = tree.content(path)
      return bytes.length > LARGEST_SOURCE ? undefined : bytes
    },
    scan: (bytes: Buffer, path: string) => JSON.stringify(scanBytes(reader, bytes, path)),
  }
  return scanFiles(tree, scanner, paths, { watch: await tree.watch() }).results
}

function scanFile(codebase: Codebase, reader: LanguageReader, path: string): unknown {
  if (!codebase.has(path)) return undefined
  const bytes = codebase.tree.content(path)
  if (bytes.length <= LARGEST_SOURCE) return scanBytes(reader, bytes, path)
  codebase.addNote(path, 'it is over 4 MiB, and was not read')
  return undefined
}

function scanBytes(reader: LanguageReader, bytes: Buffer, path: string): unknown {
  // The imports in a Latin-1 file are still ASCII, so invalid bytes are tolerated.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8'
  return reader.scan(new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n'), extname(path))
}
