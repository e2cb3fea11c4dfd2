/**
 * Validates again only what an edit can affect. The index keeps the findings of the project's checks and
 * of each Module's, with the names that those asked about: ids, and paths of readings. Checks run again
 * if one of their names has changed. After a change to any metadata, all do.
 */
import type { Finding } from '#schemas/envelope'
import { readCache, writeCache } from '../../base/cache/store.ts'
import { digest } from '../../base/files/digest.ts'
import type { SpecModule, Specs } from '../load/model.ts'
import { compareReads, type Reads } from '../load/recorded-reads.ts'
import { RecordingDisk } from '../load/recording-disk.ts'
import { describeLinks, LINKS } from './model/links.ts'
import { EVERYTHING } from './model/reading-table.ts'
import { SpecIndex } from './model/spec-index.ts'
import { loadDeclaredScenarios } from './rules/evidence.ts'
import { RULES } from './rules.ts'
import {
  inReportOrder,
  runModuleChecks,
  runProjectChecks,
  runRemainingChecks,
  runRules,
} from './run-rules.ts'
import type { Definitions } from './text/facts.ts'

const INDEX_FILE = 'validation'

/** With more changed names than this, running every check costs less than searching for them. */
const MOST_CHANGES = 500

/** Texts are kept as bytes, which loading the index does not copy. */
interface Outcome {
  /** JSON. */
  findings: Buffer
  /** Each name between two NULs. */
  asked: Buffer
}

interface ModuleState extends Outcome {
  /** Of its readings, in the order of its documents. */
  digests: string[]
  /** A `Description` as JSON. */
  description: Buffer
}

interface Description {
  definitions: Definitions[]
  links: string
}

interface State {
  specsVersion: string
  metadataDigest: string
  /** The scenarios that some test declares, joined with NUL. */
  declared: string
  /** In the order of the registry. */
  modules: ModuleState[]
  project: Outcome & { gitState: string; reads: Reads | undefined }
}

export async function revalidate(specIndex: SpecIndex) {
  const { specs, table } = specIndex
  const { indexed } = specs
  const digestSources = (metadata: string) =>
    digest([metadata, ...[...specs.documents.values()].map((it) => table.digestOf(it))].join())
  if (!indexed || !specs.faults.isEmpty) {
    return {
      findings: await runRules(specIndex),
      sourceDigest: digestSources(digestMetadata(specs)),
    }
  }

  const stored = readCache<State>(indexed.project, INDEX_FILE)
  const former = stored?.specsVersion === indexed.version ? stored : undefined
  const modules = [...specs.modules.values()]
  const declared = [...(await loadDeclaredScenarios(specIndex))].join('\0')
  const changed = former && listChangedNames(specIndex, former, declared)
  const wanted = changed?.map((name) => Buffer.from(`\0${name}\0`))
  const stillHolds = ({ asked }: Outcome) => wanted?.every((name) => !asked.includes(name))
  const found: Finding[][] = []
  const run = async (check: () => Promise<Finding[]>): Promise<Outcome> => {
    const { value, asked } = await table.record(check)
    found.push(value)
    // A finding has a line of the file that it is in.
    for (const { source } of value) asked.add(source)
    return {
      findings: Buffer.from(JSON.stringify(value)),
      asked: Buffer.from(`\0${[...asked].join('\0')}\0`),
    }
  }
  const reuse = <Kept extends Outcome>(outcome: Kept) => {
    if (outcome.findings.length > '[]'.length) found.push(JSON.parse(outcome.findings.toString()))
    return outcome
  }

  const gitState = await indexed.tree.describeGitState()
  const { reads: formerReads } = former?.project ?? {}
  const isComparable = former?.project.gitState === gitState && stillHolds(former.project)
  const files = isComparable && formerReads ? compareReads(specIndex.root, formerReads) : 'changed'
  let project = former && files !== 'changed' ? reuse(former.project) : undefined
  if (!project) {
    const disk = new RecordingDisk(specIndex.root, formerReads)
    const recording = { ...specs, tree: indexed.tree.readingFrom(disk) }
    const inner = new SpecIndex(specIndex.root, recording, { same: specIndex })
    project = {
      ...(await run(() => runProjectChecks(inner, RULES))),
      gitState,
      reads: disk.finish(),
    }
  }

  const states: ModuleState[] = []
  for (const [position, module] of modules.entries()) {
    const state = former?.modules[position]
    if (state && stillHolds(state)) states.push(reuse(state))
    else {
      const outcome = await run(() => runModuleChecks(specIndex, module, RULES))
      states.push(createModuleState(specIndex, module, outcome))
    }
  }
  found.push(await runRemainingChecks(specIndex, RULES))

  const metadataDigest = former?.metadataDigest ?? digestMetadata(specs)
  if (changed?.length !== 1 || files !== 'same') {
    const specsVersion = indexed.version
    const state: State = { specsVersion, metadataDigest, declared, modules: states, project }
    writeCache(indexed.project, INDEX_FILE, state)
  }
  return { findings: found.flat().sort(inReportOrder), sourceDigest: digestSources(metadataDigest) }
}

/** Whether the index has findings for these very metadata, so that `revalidate` has little to do. */
export function hasKeptFindings({ indexed }: Specs): boolean {
  return (
    indexed !== undefined &&
    readCache<State>(indexed.project, INDEX_FILE)?.specsVersion === indexed.version
  )
}

function createModuleState(
  specIndex: SpecIndex,
  module: SpecModule,
  outcome: Outcome,
): ModuleState {
  const { table } = specIndex
  const description: Description = {
    definitions: module.documents.map((document) => {
      const { ids, kinds } = table.definitionsOf(document)
      return { ids, kinds }
    }),
    links: describeLinks(specIndex, module),
  }
  return {
    findings: outcome.findings,
    asked: outcome.asked,
    digests: module.documents.map((document) => table.digestOf(document)),
    description: Buffer.from(JSON.stringify(description)),
  }
}

/** Undefined if there are too many. */
function listChangedNames(specIndex: SpecIndex, former: State, declared: string) {
  const { specs, table } = specIndex
  const names = new Set([EVERYTHING])
  const addDifferences = (before: string[], after: string[], nameIn = (text: string) => text) => {
    const counts = new Map<string, number>()
    for (const text of before) counts.set(text, (counts.get(text) ?? 0) + 1)
    for (const text of after) counts.set(text, (counts.get(text) ?? 0) - 1)
    for (const [text, count] of counts) if (count !== 0) names.add(nameIn(text))
  }
  if (declared !== former.declared)
    addDifferences(former.declared.split('\0'), declared.split('\0'))

  for (const [position, module] of [...specs.modules.values()].entries()) {
    const state = former.modules[position] as ModuleState
    for (const [index, document] of module.documents.entries()) {
      if (table.digestOf(document) === state.digests[index]) continue
      names.add(document.path)
      const { definitions, links }: Description = JSON.parse(state.description.toString())
      const [before, after] = [definitions[index] as Definitions, table.definitionsOf(document)]
      addDifferences(withKinds(before), withKinds(after), (text) =>
        text.slice(text.indexOf(' ') + 1),
      )
      if (describeLinks(specIndex, module) !== links) names.add(LINKS)
      if (names.size > MOST_CHANGES) return undefined
    }
  }
  return names.size > MOST_CHANGES ? undefined : [...names]
}

/** Of several definitions with one id, the first counts, so each is numbered among its namesakes. */
function withKinds({ ids, kinds }: Definitions): string[] {
  const seen = new Map<string, number>()
  return ids.map((id, position) => {
    seen.set(id, (seen.get(id) ?? 0) + 1)
    return `${kinds[position]}:${seen.get(id)} ${id}`
  })
}

function digestMetadata({ registry, glossary, documents }: Specs): string {
  const metadata = [...documents.values()].map((document) => document.metadata)
  const files = [registry, glossary?.file ?? [], metadata].flat()
  return digest(files.map(({ path, text }) => `${path}\0${text}\0`).join(''))
}
