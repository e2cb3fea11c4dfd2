import metadataShape, { type Metadata } from '#schemas/metadata'
import type { Location } from '../../base/errors/refusal.ts'
import { nameOf, PATH_REMEDY, pathProblem } from '../../base/files/paths.ts'
import { type Field, type JsonFile, parseJson } from '../../base/json/json.ts'
import { mismatches } from '../../base/json/shape.ts'
import { metadataPath, type SpecDocument, type Specs } from './model.ts'
import { simplifyMetadataPaths } from './plain-paths.ts'
import { shapeFaults } from './shape-faults.ts'
import { NOT_A_FILE } from './tree.ts'

/** A Module's claim to a document: the registry's `entry`, or an item of `owns`. */
export interface Claim {
  path: string
  module: string
  /** Finding a position parses the claiming file again, so it waits until there is a fault. */
  locate(): Location
}

/** Reads a claimed document into `specs`. A fault is recorded and leaves the document out. */
export function loadDocument(specs: Specs, claim: Claim): SpecDocument | undefined {
  if (!isReadable(specs, claim)) return undefined
  const metadata = readMetadata(specs, claim)
  if (!metadata) return undefined
  simplifyMetadataPaths(metadata.value)

  const { path, module } = claim
  const { id, owner } = metadata.value.document
  const fault = (rule: string, field: Field, detail: string, remedy: string) =>
    specs.faults.add({ rule, module, location: metadata.locate(field), detail, remedy })
  if (owner !== module) {
    const detail = `the document says that ${owner} owns it, but ${module} claims it`
    fault(
      'document.pair',
      ['document', 'owner'],
      detail,
      `Write "owner": "${module}", or drop the claim.`,
    )
  }
  const sameId = specs.documentsById.get(id)
  if (sameId) {
    const detail = `${sameId.path} already has the id ${id}`
    fault('node.id', ['document', 'id'], detail, 'Give each document an id of its own.')
  }
  const realizationIds = (metadata.value.defines ?? []).map((realization) => realization.id)
  const document = { id, path, owner: module, metadata, realizationIds }
  specs.documents.set(path, document)
  if (!sameId) specs.documentsById.set(id, document)
  return document
}

function isReadable({ tree, faults }: Specs, { path, module, locate }: Claim): boolean {
  const problem = pathProblem(path) ?? (path.endsWith('.md') ? undefined : 'does not end in ".md"')
  if (problem) {
    const detail = `the document path "${path}" ${problem}`
    const remedy = pathProblem(path)
      ? PATH_REMEDY
      : 'List each reading by its own path, without its metadata.'
    faults.add({ rule: 'document.path', module, location: locate(), detail, remedy })
    return false
  }
  for (const file of [path, metadataPath(path)]) {
    const kind = tree.kind(file)
    if (kind === 'file') continue
    faults.add({
      rule: kind === 'link' ? 'document.path' : 'document.pair',
      module,
      location: locate(),
      detail: `${file} ${NOT_A_FILE[kind]}`,
      remedy:
        file !== path && kind === 'missing'
          ? `Create it with: ${JSON.stringify(minimalMetadata(path, module))}`
          : `A document is two plain files, ${path} and ${metadataPath(path)}. Write it, or give its path from the project root.`,
    })
    return false
  }
  return true
}

function minimalMetadata(path: string, owner: string) {
  const name = nameOf(path)
    .slice(0, -'.md'.length)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
  const id = `document.${owner.replace(/^module\./, '')}.${name}`
  const role = name === 'module' ? 'module' : 'implementation'
  return { schema_version: 3, document: { id, owner, role } }
}

function readMetadata({ tree, faults }: Specs, claim: Claim): JsonFile<Metadata> | undefined {
  const { module } = claim
  const path = metadataPath(claim.path)
  const file = faults.attempt('document.schema', module, () => {
    const text = tree.text(path)
    if (text.trim() !== '') return parseJson(text, path, 'invalid_metadata')
    const remedy = 'Write the metadata of the document there, or restore it from Git.'
    faults.add({
      rule: 'document.pair',
      module,
      location: { path },
      detail: 'the file is empty',
      remedy,
    })
    return undefined
  })
  if (!file) return undefined
  const wrong = mismatches(metadataShape, file.value)
  for (const { field, ...fault } of shapeFaults(wrong, file.value, 'document.schema')) {
    faults.add({ ...fault, module, location: file.locate(field) })
  }
  return wrong.length === 0 ? (file as JsonFile<Metadata>) : undefined
}
