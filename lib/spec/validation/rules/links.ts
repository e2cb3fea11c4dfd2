import type { LoadedGlossary } from '../../load/model.ts'
import type { ProjectLink } from '../../reading/reading.ts'
import { error, type Problem, type Rule, warning } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { findDeadLinks } from '../readings/dead-links.ts'
import { type Outline, outlines } from '../readings/outline.ts'
import { definitions } from '../readings/passages.ts'
import { findUnlinkedTerms } from '../readings/unlinked-terms.ts'
import { hrefOf } from '../readings/wording.ts'

export const LINK_RULES: Rule[] = [
  error(
    'CHK.term.link',
    'A term link does not point to the glossary or names no concept, or no Module declares a glossary.',
    findBrokenTermLinks,
  ),
  warning(
    'CHK.term.unlinked',
    "A reading's prose uses a concept's title and never links it.",
    findUnlinkedTerms,
  ),
  error(
    'CONCORDE-LINK-001',
    'A link names a requirement, scenario, contract or realization that the linked document does not define.',
    findBrokenNodeLinks,
  ),
  warning(
    'CONCORDE-LINK-002',
    'A link or an image leads to no file of the project, or to no heading or anchor of a reading.',
    (specIndex) => findDeadLinks(specIndex, (link) => hasOwnRule(link, specIndex)),
  ),
]

const NODE_FRAGMENT = /^(?:req|scenario|contract|realization)\./

function hasOwnRule(link: ProjectLink, { specs }: SpecIndex): boolean {
  return NODE_FRAGMENT.test(link.fragment) || isTermLink(link, specs.glossary)
}

function* findBrokenTermLinks(specIndex: SpecIndex): Generator<Problem> {
  const { glossary, modules, registry } = specIndex.specs
  // The glossary, or the entry that declares it, could not be read, which is reported already.
  const unloaded = registry.value.modules.filter(({ id }) => !modules.has(id))
  if (glossary ? !glossary.file : unloaded.some((record) => record.glossary)) return
  const unknown = (id: string, { concepts, path }: LoadedGlossary) => ({
    detail: `a term link names a concept of ${path}, but there is no "${id}"`,
    remedy: `${specIndex.suggest(id, () => concepts.keys())}Correct the id after the #, or add the concept to the glossary.`,
  })
  for (const { path, links } of specIndex.readings.values()) {
    for (const link of links.filter((each) => isTermLink(each, glossary))) {
      const { fragment, line } = link
      const location = { path, line }
      if (!glossary) yield { location, ...withoutGlossary(fragment) }
      else if (!glossary.concepts.has(fragment)) yield { location, ...unknown(fragment, glossary) }
      else if (link.path !== glossary.path) {
        yield {
          location,
          detail: `a term link leads to ${glossary.path}, but this one leads to ${link.path}`,
          remedy: `Write (${hrefOf(path, glossary.path, fragment)}).`,
          subject: fragment,
        }
      }
    }
  }
  for (const { inline, subject, locate } of specIndex.cached(definitions)) {
    for (const { href } of inline.links) {
      if (!glossary || !href.startsWith('#') || glossary.concepts.has(href.slice(1))) continue
      yield { location: locate(0), ...unknown(href.slice(1), glossary), subject }
    }
  }
}

function isTermLink({ path, fragment }: ProjectLink, glossary?: LoadedGlossary): boolean {
  return /^concept\./i.test(fragment) || (path === glossary?.path && fragment !== '')
}

function withoutGlossary(id: string): Pick<Problem, 'detail' | 'remedy'> {
  return {
    detail: `a term link leads to the glossary, but no Module declares one that could hold ${id}`,
    remedy: `Add "glossary": "specs/glossary.json" to the root's "module" block and ${id} to that file, then run: concorde registry --write`,
  }
}

function* findBrokenNodeLinks(specIndex: SpecIndex): Generator<Problem> {
  const byPath = specIndex.cached(outlines)
  const registered = new Set(specIndex.specs.registry.value.modules.flatMap(({ owns }) => owns))
  let defined: Set<string> | undefined
  for (const { path: from, links } of specIndex.readings.values()) {
    for (const { path, fragment, line } of links) {
      if (!NODE_FRAGMENT.test(fragment)) continue
      const home = specIndex.node(fragment)?.document?.path
      if (home === path) continue
      defined ??= new Set(specIndex.nodes.map(({ id, document }) => `${document?.path}#${id}`))
      const target = byPath.get(path)
      const isReported = target ? mayHide(target, fragment) : registered.has(path)
      if (defined.has(`${path}#${fragment}`) || (isReported && !home)) continue
      yield {
        location: { path: from, line },
        detail: `a link to ${fragment} leads to the document that defines it, but ${path} ${target ? 'does not' : 'is no document of a Module'}`,
        remedy: home
          ? `Write (${hrefOf(from, home, fragment)}).`
          : `${specIndex.suggest(fragment, () => idsIn(specIndex))}Correct the id after the #, or define it there.`,
        subject: fragment,
      }
    }
  }
}

/**
 * Whether `id` is written in the reading, but was not recognised because of a mistake that another rule
 * reports.
 */
function mayHide({ reading, markdownErrors, malformedHeadings }: Outline, id: string): boolean {
  if (malformedHeadings.some((malformed) => malformed.id === id)) return true
  if (id.startsWith('contract.') && reading.text.includes(`"${id}"`)) return true
  return markdownErrors.length > 0 && reading.text.includes(` ${id} `)
}

function* idsIn({ nodes }: SpecIndex): Generator<string> {
  for (const { id } of nodes) if (NODE_FRAGMENT.test(id)) yield id
}
