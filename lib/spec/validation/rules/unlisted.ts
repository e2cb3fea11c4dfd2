import metadataShape from '#schemas/metadata'
import { Refusal } from '../../../base/errors/refusal.ts'
import { nameOf, parentOf } from '../../../base/files/paths.ts'
import { parseJson } from '../../../base/json/json.ts'
import { type PathBinding, ROOT_TREE } from '../../../base/ownership/ownership.ts'
import { metadataPath, type Specs } from '../../load/model.ts'
import type { SpecIndex } from '../model/spec-index.ts'

const THEN_REFRESH = 'then run: concorde registry --write'

/**
 * How to list a file without a Module that looks like a part of the Specs. Binding it as code
 * would silence the finding, and leave what it says unread.
 */
export function howToList(specIndex: SpecIndex, path: string): string | undefined {
  const { specs } = specIndex
  if (nameOf(path) === 'glossary.json' && !specs.glossary) {
    return `If it is the glossary, add "glossary": "${path}" to the root's "module" block, ${THEN_REFRESH}`
  }
  const reading = path.replace(/\.json$/, '')
  if (!reading.endsWith('.md')) return undefined
  const metadata = metadataOf(specs, reading)
  const owner = metadata?.document.owner ?? specIndex.cached(ownersByFolder).get(parentOf(path))
  if (owner === undefined) return undefined
  if (metadata?.module && !specIndex.registered.has(owner)) {
    return `Add {"id": "${owner}", "entry": "${reading}"} to ${specs.registry.path}, ${THEN_REFRESH}`
  }
  const entry = specs.modules.get(owner)?.entry.metadata.path ?? "its Module's entry"
  return `If it is a document, add "${reading}" to "owns" in ${entry}, ${THEN_REFRESH}`
}

/**
 * Returns a function that tells whether a file owned by a pattern or tree is really a document that no
 * Module lists. It is one if it has a document's metadata, or if it lies among documents and is not
 * bound with the code beside them.
 */
export function createUnlistedDocumentTest(
  specs: Specs,
): (binding: PathBinding, path: string) => boolean {
  const neighbours = ownersByFolder({ specs })
  const entries = [...specs.modules.values()].map(({ entry }) => entry.path)
  const specsFolders = new Set(entries.map((path) => parentOf(parentOf(path))))
  return (binding, path) => {
    if (binding.kind === 'entry' || !/\.md(?:\.json)?$/.test(path)) return false
    const [folder, isRootTree] = [parentOf(path), binding.path === ROOT_TREE]
    const neighbour = folder === '' ? undefined : neighbours.get(folder)
    if (neighbour && (isRootTree || binding.module !== neighbour)) return true
    // The Specs of a sample project among the tests name Modules of their own.
    const owner = metadataOf(specs, path.replace(/\.json$/, ''))?.document.owner
    if (owner === undefined) return false
    return specsFolders.has(parentOf(folder)) || (isRootTree && specs.modules.has(owner))
  }
}

function ownersByFolder({ specs }: Pick<SpecIndex, 'specs'>): Map<string, string> {
  return new Map([...specs.documents.values()].map(({ path, owner }) => [parentOf(path), owner]))
}

function metadataOf({ tree }: Specs, reading: string) {
  const path = metadataPath(reading)
  if (tree.kind(path) !== 'file') return undefined
  try {
    const { value } = parseJson(tree.text(path), path, 'invalid_metadata')
    return metadataShape(value) ? value : undefined
  } catch (error) {
    // Its faults are reported once it is listed.
    if (error instanceof Refusal) return undefined
    throw error
  }
}
