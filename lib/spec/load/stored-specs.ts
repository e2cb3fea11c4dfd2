/** The loaded Specs in the form in which the index keeps them. Each JSON file is parsed only when it is needed. */
import type { Config } from '#schemas/config'
import { JsonFile } from '../../base/json/json.ts'
import { decodeText } from '../../base/text/text.ts'
import { Faults } from './faults.ts'
import { indexConcepts } from './glossary.ts'
import {
  metadataPath,
  type SpecBinding,
  type SpecDocument,
  SpecModule,
  type Specs,
} from './model.ts'
import {
  simplifyGlossaryPaths,
  simplifyMetadataPaths,
  simplifyRegistryPaths,
} from './plain-paths.ts'
import { createContentFinder, type Reads } from './recorded-reads.ts'
import type { Tree } from './tree.ts'

/** It is kept as JSON, which loads fastest, and with lists for objects. A document is named by its position. */
interface StoredSpecs {
  config: Config
  registry: string
  glossary: { path: string; module: string } | undefined
  documents: [id: string, path: string, owner: string, ...realizationIds: string[]][]
  modules: [
    id: string,
    title: string,
    parent: string | null,
    documents: number[],
    owns: number[],
    bindings: StoredBinding[],
    externals: string[],
  ][]
}

type StoredBinding = [
  kind: SpecBinding['kind'],
  path: string,
  open: boolean | null,
  document: number,
  field: SpecBinding['field'],
]

/** Only for Specs without a fault. */
export function toStoredSpecs({ config, registry, glossary, ...specs }: Specs): Buffer {
  const positions = new Map([...specs.documents.keys()].map((path, position) => [path, position]))
  const positionOf = (path: string) => positions.get(path) as number
  const stored: StoredSpecs = {
    config,
    registry: registry.path,
    glossary: glossary && { path: glossary.path, module: glossary.module },
    documents: [...specs.documents.values()].map((it) => [
      it.id,
      it.path,
      it.owner,
      ...it.realizationIds,
    ]),
    modules: [...specs.modules.values()].map((module) => [
      module.id,
      module.title,
      module.parent ?? null,
      module.documents.map(({ path }) => positionOf(path)),
      module.owns.map(positionOf),
      module.bindings.map((it) => [
        it.kind,
        it.path,
        it.open ?? null,
        positionOf(it.document.path),
        it.field,
      ]),
      module.externals,
    ]),
  }
  return Buffer.from(JSON.stringify(stored))
}

export function fromStoredSpecs(json: Buffer, reads: Reads, tree: Tree): Specs {
  const stored: StoredSpecs = JSON.parse(json.toString())
  const contentOf = createContentFinder(reads)
  const readText = (path: string) => decodeText(contentOf(path), path)
  const specs: Specs = {
    config: stored.config,
    registry: JsonFile.deferred(stored.registry, readText, simplifyRegistryPaths),
    tree,
    modules: new Map(),
    documents: new Map(),
    documentsById: new Map(),
    glossary: undefined,
    faults: new Faults(),
  }
  if (stored.glossary) {
    const { path, module } = stored.glossary
    specs.glossary = indexConcepts(
      path,
      module,
      JsonFile.deferred(path, readText, simplifyGlossaryPaths),
    )
  }
  const documents = stored.documents.map((fields): SpecDocument => {
    const { 0: id, 1: path, 2: owner } = fields
    const document: SpecDocument = {
      id,
      path,
      owner,
      realizationIds: fields.slice(3),
      metadata: JsonFile.deferred(metadataPath(path), readText, simplifyMetadataPaths),
    }
    specs.documents.set(path, document)
    specs.documentsById.set(id, document)
    return document
  })
  const documentAt = (position: number) => documents[position] as SpecDocument
  for (const fields of stored.modules) {
    const { 0: id, 1: title, 2: parent, 3: own, 4: owns, 5: bound, 6: externals } = fields
    const module = new SpecModule(
      documentAt(own[0] as number),
      title,
      owns.map((it) => documentAt(it).path),
    )
    module.parent = parent ?? undefined
    module.documents = own.map(documentAt)
    module.externals.push(...externals)
    for (const { 0: kind, 1: path, 2: open, 3: document, 4: field } of bound) {
      module.bind({
        kind,
        path,
        module: id,
        open: open ?? undefined,
        document: documentAt(document),
        field,
      })
    }
    specs.modules.set(id, module)
  }
  return specs
}
