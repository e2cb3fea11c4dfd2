import type { LoadedGlossary, SpecDocument, SpecModule } from '../../load/model.ts'
import type { Reading } from '../../reading/reading.ts'
import { error, type Problem, type Rule, warning } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { findMissingFiles, findMissingFragments } from '../readings/dead-links.ts'
import type { LinkFacts } from '../text/facts.ts'
import { outlineOf } from '../text/outline.ts'
import { hrefOf } from '../text/wording.ts'
import { definitions } from './declared.ts'

export const LINK_RULES: Rule[] = [
  error(
    'CHK.term.link',
    'A term link does not point to the glossary or names no concept, or no Module declares a glossary.',
    { check: findBrokenLinksInDefinitions, checkModule: findBrokenTermLinks },
  ),
  warning('CHK.term.unlinked', "A reading's prose uses a concept's title and never links it."),
  error(
    'CONCORDE-LINK-001',
    'A link names a requirement, scenario, contract or realization that the linked document does not define.',
    { checkModule: findBrokenNodeLinks },
  ),
  warning(
    'CONCORDE-LINK-002',
    'A link or an image leads to no file of the project, or to no heading or anchor of a reading.',
    {
      check: (specIndex) => findMissingFiles(specIndex, (link) => hasOwnRule(link, specIndex)),
      checkModule: (specIndex, module) =>
        findMissingFragments(specIndex, module, (link) => hasOwnRule(link, specIndex)),
    },
  ),
]

const NODE_FRAGMENT = /^(?:req|scenario|contract|realization)\./

function hasOwnRule(link: LinkFacts, { specs }: SpecIndex): boolean {
  return NODE_FRAGMENT.test(link.fragment) || isTermLink(link, specs.glossary)
}

function* findBrokenTermLinks(specIndex: SpecIndex, module: SpecModule): Generator<Problem> {
  const { glossary, modules, registry } = specIndex.specs
  // The glossary, or the entry that declares it, could not be read, which is reported already.
  const isUnloaded = (record: { id: string; glossary?: string }) =>
    record.glossary && !modules.has(record.id)
  if (
    glossary
      ? !glossary.file
      : specIndex.partlyRead.size > 0 && registry.value.modules.some(isUnloaded)
  )
    return
  for (const { path, link, line } of listLinks(specIndex, module, (it) =>
    isBrokenTermLink(it, glossary),
  )) {
    const { fragment } = link
    const location = { path, line }
    if (!glossary) yield { location, ...withoutGlossary(fragment) }
    else if (!glossary.concepts.has(fragment)) {
      yield { location, ...unknownConcept(specIndex, fragment, glossary) }
    } else {
      yield {
        location,
        detail: `a term link leads to ${glossary.path}, but this one leads to ${link.path}`,
        remedy: `Write (${hrefOf(path, glossary.path, fragment)}).`,
        subject: fragment,
      }
    }
  }
}

function* findBrokenLinksInDefinitions(specIndex: SpecIndex): Generator<Problem> {
  const { glossary } = specIndex.specs
  for (const { inline, subject, locate } of specIndex.cached(definitions)) {
    for (const { href } of inline.links) {
      if (!glossary || !href.startsWith('#') || glossary.concepts.has(href.slice(1))) continue
      yield { location: locate(0), ...unknownConcept(specIndex, href.slice(1), glossary), subject }
    }
  }
}

/** Each place where the Module's readings have a link that `isWanted`. */
function listLinks(
  { table }: SpecIndex,
  { documents }: SpecModule,
  isWanted: (link: LinkFacts) => boolean,
) {
  return documents.flatMap((document) =>
    table
      .factsOf(document)
      .links.filter((link) => !link.isImage && isWanted(link))
      .flatMap((link) => link.lines.map((line) => ({ path: document.path, link, line }))),
  )
}

function unknownConcept(specIndex: SpecIndex, id: string, { concepts, path }: LoadedGlossary) {
  return {
    detail: `a term link names a concept of ${path}, but there is no "${id}"`,
    remedy: `${specIndex.suggest(id, () => concepts.keys())}Correct the id after the #, or add the concept to the glossary.`,
  }
}

function isBrokenTermLink(link: LinkFacts, glossary?: LoadedGlossary): boolean {
  const isSound = link.path === glossary?.path && glossary.concepts.has(link.fragment)
  return !isSound && isTermLink(link, glossary)
}

function isTermLink({ path, fragment }: LinkFacts, glossary?: LoadedGlossary): boolean {
  return /^concept\./i.test(fragment) || (path === glossary?.path && fragment !== '')
}

function withoutGlossary(id: string): Pick<Problem, 'detail' | 'remedy'> {
  return {
    detail: `a term link leads to the glossary, but no Module declares one that could hold ${id}`,
    remedy: `Add "glossary": "specs/glossary.json" to the root's "module" block and ${id} to that file, then run: concorde registry --write`,
  }
}

function findBrokenNodeLinks(specIndex: SpecIndex, module: SpecModule): Problem[] {
  const { specs, table } = specIndex
  const isBroken = ({ path, fragment }: LinkFacts) => {
    if (!NODE_FRAGMENT.test(fragment)) return false
    const nodes = specIndex.nodesWithId(fragment)
    if (nodes.some(({ document }) => document?.path === path)) return false
    return nodes[0]?.document !== undefined || !isReported(specIndex, path, fragment)
  }
  return listLinks(specIndex, module, isBroken).map(({ path: from, link, line }) => {
    const { path, fragment } = link
    const home = specIndex.node(fragment)?.document?.path
    const target = specs.documents.get(path)
    return {
      location: { path: from, line },
      detail: `a link to ${fragment} leads to the document that defines it, but ${path} ${target && table.isReadable(target) ? 'does not' : 'is no document of a Module'}`,
      remedy: home
        ? `Write (${hrefOf(from, home, fragment)}).`
        : `${specIndex.suggest(fragment, () => idsIn(specIndex))}Correct the id after the #, or define it there.`,
      subject: fragment,
    }
  })
}

/** Whether `id` may be unknown only because of a mistake at `path` that another rule reports. */
function isReported(specIndex: SpecIndex, path: string, id: string): boolean {
  const document: SpecDocument | undefined = specIndex.specs.documents.get(path)
  const reading = document && specIndex.table.parse(document)
  if (!reading) return specIndex.cached(listRegisteredPaths).has(path)
  if (id.startsWith('contract.') && reading.text.includes(`"${id}"`)) return true
  const outline = outlines.get(reading) ?? outlineOf(reading, () => false)
  outlines.set(reading, outline)
  if (outline.malformedHeadings.some((malformed) => malformed.id === id)) return true
  return outline.markdownErrors.length > 0 && reading.text.includes(` ${id} `)
}

const outlines = new WeakMap<Reading, ReturnType<typeof outlineOf>>()

function listRegisteredPaths({ specs }: SpecIndex): Set<string | undefined> {
  return new Set(specs.registry.value.modules.flatMap(({ owns }) => owns))
}

function* idsIn({ nodes }: SpecIndex): Generator<string> {
  for (const { id } of nodes) if (NODE_FRAGMENT.test(id)) yield id
}
