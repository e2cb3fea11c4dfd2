import type { Concept, Glossary } from '#schemas/glossary'
import type { Metadata, ModuleBlock, Realization } from '#schemas/metadata'
import type { JsonFile } from '../../base/json/json.ts'
import type { PathBinding } from '../../base/ownership/ownership.ts'
import type { Project } from '../../base/project/project.ts'
import type { Configuration } from './configuration.ts'
import type { Faults } from './faults.ts'
import type { Tree } from './tree.ts'
import type { WorktreeTree } from './worktree-tree.ts'

/** A reading and its metadata. The reading itself is read only when it is needed. */
export interface SpecDocument {
  id: string
  /** The path of the reading. */
  path: string
  owner: string
  metadata: JsonFile<Metadata>
  /** The ids in its `defines`. They stand here too, since reading `metadata` may parse the file. */
  realizationIds: string[]
}

/** An entry, pattern or tree, and where it is written. */
export interface SpecBinding extends PathBinding {
  document: SpecDocument
  field: ['defines', realization: number, key: BindingKey, position: number]
}

/** The key of a realization that holds each kind of binding. */
export const BINDING_KEYS = { entry: 'entries', pattern: 'patterns', tree: 'trees' } as const

export type BindingKey = (typeof BINDING_KEYS)[PathBinding['kind']]

export class SpecModule {
  readonly id: string
  readonly entry: SpecDocument
  /** The title and `owns` of its block. They stand here too, since reading `block` may parse a file. */
  readonly title: string
  readonly owns: string[]
  /** The entry, and then the others in the order of `owns`, without those that could not be read. */
  documents: SpecDocument[]
  /** The entries of all its realizations as written, without those that can bind nothing. */
  readonly entries: string[] = []
  /** Those entries again, with its patterns and trees. */
  readonly bindings: SpecBinding[] = []
  /** The paths of its external inclusions, as written. */
  readonly externals: string[] = []
  parent?: string

  constructor(entry: SpecDocument, title: string, owns: string[]) {
    this.id = entry.owner
    this.entry = entry
    this.title = title
    this.owns = owns
    this.documents = [entry]
  }

  get block(): ModuleBlock {
    return this.entry.metadata.value.module as ModuleBlock
  }

  bind(binding: SpecBinding): void {
    this.bindings.push(binding)
    if (binding.kind === 'entry') this.entries.push(binding.path)
  }
}

export interface LoadedGlossary {
  path: string
  /** The Module that declares it. */
  module: string
  /** Absent when the file could not be read. */
  file?: JsonFile<Glossary>
  readonly concepts: Map<string, Concept>
  readonly conceptsByOwner: Map<string, Concept[]>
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
  /** Absent for Specs that the index does not hold, such as those of a commit. */
  indexed?: { project: Project; tree: WorktreeTree; version: string }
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
  return modules.get(id)?.owns.every((path) => documents.has(path)) ?? false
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
