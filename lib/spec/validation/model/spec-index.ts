import { groupBy } from '../../../base/collections.ts'
import { isLoaded, type SpecModule, type Specs } from '../../load/model.ts'
import { limitedSuggestions } from '../../load/suggestions.ts'
import type { Readings, SpecNode } from '../../nodes.ts'
import { NodeTable } from './node-table.ts'
import { EVERYTHING, ReadingTable } from './reading-table.ts'

const PROMISE_KINDS = ['requirement', 'scenario', 'contract']

/** The Specs with all their readings, as every rule sees them. */
export class SpecIndex {
  readonly root: string
  readonly specs: Specs
  readonly table: ReadingTable
  /** The ids in the registry, also of Modules that could not be read. */
  readonly registered: Set<string>
  /** The registered Modules of which some file could not be read. */
  readonly partlyRead: Set<string>
  readonly #nodes: NodeTable
  readonly #suggest: ReturnType<typeof limitedSuggestions>
  readonly #shared = new Map<unknown, unknown>()

  /**
   * Also for the Specs of a commit. The rules read the metadata of unlisted documents too. `similar` is
   * another version of the same Specs, whose unchanged readings are not parsed again.
   */
  static async load(specs: Specs, similar?: SpecIndex): Promise<SpecIndex> {
    const { tree, documents } = specs
    if (tree.commit !== undefined) {
      const metadata = (await tree.tracked()).filter((path) => path.endsWith('.md.json'))
      await tree.prefetch([...documents.keys(), ...metadata])
    }
    return new SpecIndex(tree.root, specs, { similar })
  }

  /** `same` is an index of these very Specs, which only reads the other files through another tree. */
  constructor(
    root: string,
    specs: Specs,
    { similar, same }: { similar?: SpecIndex; same?: SpecIndex } = {},
  ) {
    const isWhole = specs.faults.isEmpty
    this.root = root
    this.specs = specs
    this.registered = new Set(
      isWhole ? specs.modules.keys() : specs.registry.value.modules.map(({ id }) => id),
    )
    this.table = same?.table ?? new ReadingTable(specs, similar?.table)
    const unloaded = isWhole ? [] : [...this.registered].filter((id) => !isLoaded(specs, id))
    this.partlyRead = new Set([...unloaded, ...this.table.partlyRead])
    this.#nodes = same ? same.#nodes : new NodeTable(specs, this.table)
    this.#suggest = same ? same.#suggest : limitedSuggestions()
  }

  /** Parses them all. Without those that cannot be read, each of which is a fault of its own. */
  get readings(): Readings {
    this.table.noteAsked(EVERYTHING)
    return this.cached(parseReadings)
  }

  /** Every node, in the order of the registry and then of the glossary. An id may come twice. */
  get nodes(): SpecNode[] {
    this.table.noteAsked(EVERYTHING)
    return this.cached(SpecIndex.#listNodes)
  }

  /** The first node with this id. */
  node(id: string): SpecNode | undefined {
    this.table.noteAsked(id)
    return this.#nodes.first(id)
  }

  nodesWithId(id: string): SpecNode[] {
    this.table.noteAsked(id)
    return this.#nodes.withId(id)
  }

  isScenario(id: string): boolean {
    this.table.noteAsked(id)
    return this.#nodes.isScenario(id)
  }

  /** The Module itself, and what its documents define. */
  nodesOf(module: SpecModule): SpecNode[] {
    for (const { path } of module.documents) this.table.noteAsked(path)
    return this.#nodes.inModule(module)
  }

  conceptsOf({ id }: SpecModule) {
    return this.#nodes.conceptsOf(id) as (SpecNode & { kind: 'concept' })[]
  }

  nodesOfKind<Kind extends SpecNode['kind']>(kind: Kind) {
    const isPromise = PROMISE_KINDS.includes(kind)
    if (isPromise) this.table.noteAsked(EVERYTHING)
    const groups = this.cached(isPromise ? SpecIndex.#groupNodes : SpecIndex.#groupMetadataNodes)
    return (groups.get(kind) ?? []) as (SpecNode & { kind: Kind })[]
  }

  /** Only so many suggestions are made in all, so a check that makes one depends on every other. */
  readonly suggest = (word: string, candidates: () => Iterable<string>): string => {
    this.table.noteAsked(EVERYTHING)
    return this.#suggest(word, candidates)
  }

  /**
   * Whether a file that could not be read may define `id`. A reference to it is then not reported,
   * since that file's own finding is the one to act on.
   */
  mayBeUnread(id: string): boolean {
    const { glossary, modules } = this.specs
    if (this.registered.has(id)) return !modules.has(id)
    if (id.startsWith('module.')) return false
    if (!id.startsWith('concept.')) return this.partlyRead.size > 0
    return glossary ? !glossary.file : modules.size < this.registered.size
  }

  /**
   * Returns what `derive` returns, computed only once for all rules. What it asks about the readings is
   * recorded only for the first caller, so in `checkModule` it may use nothing but the metadata.
   */
  cached<Value>(derive: (specIndex: SpecIndex) => Value): Value {
    if (!this.#shared.has(derive)) this.#shared.set(derive, derive(this))
    return this.#shared.get(derive) as Value
  }

  /** Makes `cached(derive)` return a value that the caller got more cheaply. */
  provide<Value>(derive: (specIndex: SpecIndex) => Value, value: Value): void {
    this.#shared.set(derive, value)
  }

  static #listNodes(specIndex: SpecIndex): SpecNode[] {
    return specIndex.#nodes.listAll()
  }

  static #groupNodes(specIndex: SpecIndex): Map<string, SpecNode[]> {
    return groupBy(specIndex.cached(SpecIndex.#listNodes), ({ kind }) => kind)
  }

  static #groupMetadataNodes(specIndex: SpecIndex): Map<string, SpecNode[]> {
    return groupBy(specIndex.#nodes.listInMetadata(), ({ kind }) => kind)
  }
}

function parseReadings({ specs, table }: SpecIndex): Readings {
  const readings: Readings = new Map()
  for (const document of specs.documents.values()) {
    const reading = table.parse(document)
    if (reading) readings.set(document, reading)
  }
  return readings
}
