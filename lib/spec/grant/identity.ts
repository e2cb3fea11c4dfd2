import type { Concept } from '#schemas/glossary'
import { digest, digestOfValue } from '../../base/files/digest.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import type { SpecDocument, Specs } from '../load/model.ts'
import { readingOf } from '../reading/reading.ts'
import { listCoveredFiles } from './bindings.ts'

/** Images, video, fonts, PDFs, archives and packaged binaries, which a model is not given to read. */
const NOT_TEXT =
  /\.(?:png|jpe?g|gif|webp|avif|bmp|ico|svg|tiff?|mp4|mov|avi|mkv|webm|woff2?|[ot]tf|eot|pdf|zip|tar|t?gz|bz2|xz|zst|7z|rar|whl|egg|jar|deb|rpm|exe|dll|so|dylib|wasm)$/i

export interface ContextContent {
  documents: Iterable<SpecDocument>
  terms: Iterable<Concept>
  externals: string[]
}

/**
 * A digest of everything that a worker is told from the Specs. It also covers the declarations that
 * selected the context, since they are in the metadata of a selected document.
 */
export async function digestContext(specs: Specs, content: ContextContent): Promise<string> {
  const { tree } = specs
  const digests = new Map<string, string>()
  for (const document of content.documents) {
    digests.set(document.path, digest(readingOf(specs, document).text))
    digests.set(document.metadata.path, digest(document.metadata.text))
  }
  const material = (await listCoveredFiles(tree, content.externals)).filter(
    (path) => content.externals.includes(path) || !NOT_TEXT.test(path),
  )
  await tree.prefetch(material)
  for (const path of material) digests.set(path, digest(tree.content(path)))

  return digestOfValue({
    files: sortedByBytes(digests.keys()).map((path) => [path, digests.get(path)]),
    terms: Object.fromEntries([...content.terms].map((concept) => [concept.id, concept])),
  })
}
