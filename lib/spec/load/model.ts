import type { Concept, Glossary } from '#schemas/glossary'
import type { Metadata, ModuleBlock, Realization } from '#schemas/metadata'
import type { JsonFile } from '../../base/json/json.ts'
import type { PathBinding } from '../../base/ownership/ownership.ts'
import type { Configuration } from './configuration.ts'
import type { Faults } from './faults.ts'
import type { Tree } from './tree.ts'

/** A reading and its metadata. The reading itself is read only when it is needed. */
export interface SpecDocument {
  id: string
  /** The path of the reading. */
  path: string
  owner: string
  metadata: JsonFile<Metadata>
}

/** An entry, pattern or tree, and where it is written. */
export interface SpecBinding extends PathBinding {
  document: SpecDocument
  field: ['defines', realization: number, key: BindingKey, position: number]
}

/** The key of a realization that holds each kind of binding. */
export const BINDING_KEYS = { entry: 'entries', pattern: 'patterns', tree: 'trees' } as const

export type BindingKey = (typeof BINDING_KEYS)[PathBinding['kind']]

export interface SpecModule {
  id: string
  entry: SpecDocument
  block: ModuleBlock
  /** In the order of `owns`, without those that could not be read. */
  documents: SpecDocument[]
  /** The entries of all its realizations as written, without those that can bind nothing. */
  entries: string[]
  /** Those entries again, with its patterns and trees. */
  bindings: SpecBinding[]
  /** The paths of its external inclusions, as written. */
  externals: string[]
  parent?: string
}

export interface LoadedGlossary {
  path: string
  /** The Module that declares it. */
  module: string
  /** Absent when the file could not be read. */
  file?: JsonFile<Glossary>
  concepts: Map<string, Concept>
  conceptsByOwner: Map<string, Concept[]>
}

/** All that could be read of a project's Specs, and the faults that kept the rest out. */
export interface Specs extends Configuration {
  tree: Tree
  /** By id, in the registry's order. */
  modules: Map<string, SpecModule>
  /** By the path of the reading. */
  documents: Map<string, SpecDocument>
  documentsById: Map<string, SpecDocument>
  glossary: LoadedGlossary | undefined
  faults: Faults
}

export function metadataPath(reading: string): string {
  return `${reading}.json`
}

/** The two files of a document, which go into every set together. */
export function filesOf({ path }: Pick<SpecDocument, 'path'>): string[] {
  return [path, metadataPath(path)]
}

/** Whether the Module's entry and the metadata of all that it owns could be read. */
export function isLoaded({ modules, documents }: Specs, id: string): boolean {
  return modules.get(id)?.block.owns.every((path) => documents.has(path)) ?? false
}

/** A realization's entries, patterns and trees, as it writes them. */
export function writtenPaths({
  entries = [],
  patterns = [],
  trees = [],
}: Pick<Realization, BindingKey>): string[] {
  return [...entries, ...patterns, ...trees]
}

/** The ids of the Modules around a Module, innermost first. */
export function ancestorsOf({ modules }: Specs, id: string): string[] {
  const line = new Set([id])
  for (const each of line) line.add(modules.get(each)?.parent ?? each)
  return [...line].slice(1)
}
