/** The readings of the Specs as the rules know them, with a record of what each rule asks about them. */
import { digest } from '../../../base/files/digest.ts'
import type { SpecDocument, Specs } from '../../load/model.ts'
import { type Scans, scanFiles } from '../../load/scans.ts'
import { Reading, readingOf } from '../../reading/reading.ts'
import {
  collectFacts,
  type Definitions,
  listDefinitions,
  type ReadingFacts,
} from '../text/facts.ts'
import { findTextProblems, type ProblemsByRule } from '../text/problems.ts'
import { Terms } from '../text/unlinked-terms.ts'

/** Asking for this makes a check run again in every validation. */
export const EVERYTHING = '*'

/** The facts are JSON in bytes, so that loading the index neither builds nor copies those that nobody asks for. */
interface StoredReading extends Definitions {
  facts: Buffer
}

const NO_FACTS: ReadingFacts = {
  titles: [],
  lines: [],
  anchors: [],
  links: [],
  fences: [],
  problems: {},
}
const NO_DEFINITIONS: Definitions = { ids: [], kinds: [] }

export class ReadingTable {
  /** The Modules that have a reading which is empty or cannot be read. Each is a fault of its own. */
  readonly partlyRead = new Set<string>()
  readonly #specs: Specs
  readonly #scans: Scans<StoredReading | undefined>
  readonly #facts = new Map<string, ReadingFacts>()
  readonly #terms: Terms | undefined
  #asked: Set<string> | undefined

  /** `similar` is another version of the same Specs. */
  constructor(specs: Specs, similar?: ReadingTable) {
    const { tree, documents, glossary, faults } = specs
    const concepts = [...(glossary?.concepts.values() ?? [])]
    this.#specs = specs
    this.#terms = glossary && concepts.length > 0 ? new Terms(glossary) : undefined
    const addFault = (
      path: string,
      fault: { detail: string; remedy: string; location?: object },
    ) => {
      const module = documents.get(path)?.owner as string
      const { location = {}, detail, remedy } = fault
      faults.add({ rule: 'document.pair', module, location, detail, remedy })
      this.partlyRead.add(module)
    }
    const scanner = {
      name: 'readings',
      key: digest(JSON.stringify([glossary?.path, concepts.map(({ id, title }) => [id, title])])),
      read: (path: string) => tree.text(path),
      scan: (text: string, path: string) =>
        text.trim() ? this.#scan(new Reading(path, text)) : undefined,
      onRefusal: (path: string, { fields }: { fields: Parameters<typeof addFault>[1] }) =>
        addFault(path, fields),
    }
    this.#scans = scanFiles(tree, scanner, [...documents.keys()], {
      similar: similar ? similar.#scans : undefined,
    })
    for (const [path, { value }] of this.#scans.results) {
      if (value) continue
      addFault(path, {
        location: { path, line: 1 },
        detail: 'a reading must have text, but the file is empty',
        remedy: 'Write the document there, or restore it from Git.',
      })
    }
  }

  /** Runs `check`, and lists the ids and the paths of readings that it asked about. */
  async record<Value>(check: () => Promise<Value>): Promise<{ value: Value; asked: Set<string> }> {
    const asked = new Set<string>()
    this.#asked = asked
    try {
      return { value: await check(), asked }
    } finally {
      this.#asked = undefined
    }
  }

  noteAsked(name: string): void {
    this.#asked?.add(name)
  }

  isReadable({ path }: SpecDocument): boolean {
    return this.#scans.results.get(path)?.value !== undefined
  }

  digestOf({ path }: SpecDocument): string {
    return this.#scans.results.get(path)?.digest ?? ''
  }

  /** This is not recorded. A caller notes the ids that it asks about. */
  definitionsOf({ path }: SpecDocument): Definitions {
    return this.#scans.results.get(path)?.value ?? NO_DEFINITIONS
  }

  factsOf(document: SpecDocument): ReadingFacts {
    this.noteAsked(document.path)
    return this.peekAtFacts(document)
  }

  /** This is not recorded. A caller notes a name that stands for the part that it uses. */
  peekAtFacts({ path }: SpecDocument): ReadingFacts {
    const known = this.#facts.get(path)
    if (known) return known
    const stored = this.#scans.results.get(path)?.value
    const facts: ReadingFacts = stored ? JSON.parse(stored.facts.toString()) : NO_FACTS
    this.#facts.set(path, facts)
    return facts
  }

  /** The whole reading, for the rare question that its facts do not answer. */
  parse(document: SpecDocument): Reading | undefined {
    this.noteAsked(document.path)
    return this.isReadable(document) ? readingOf(this.#specs, document) : undefined
  }

  textProblemsOf(document: SpecDocument, isDefined: (id: string) => boolean): ProblemsByRule {
    const { problems } = this.factsOf(document)
    return problems ?? findTextProblems(readingOf(this.#specs, document), this.#terms, isDefined)
  }

  #scan(reading: Reading): StoredReading {
    const facts = Buffer.from(JSON.stringify(collectFacts(reading, this.#terms)))
    const { ids, kinds } = listDefinitions(reading)
    // These copies take one byte for each character, and do not keep the reading's text in memory.
    return { ids: JSON.parse(JSON.stringify(ids)), kinds, facts }
  }
}
