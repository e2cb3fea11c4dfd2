/** What the rules need to know of a reading. The index keeps it, so that an unchanged reading is not parsed again. */
import type { Anchor } from '../../reading/anchors.ts'
import { type Block, isText } from '../../reading/markdown.ts'
import type { SpecPromise } from '../../reading/promises.ts'
import type { ProjectLink, Reading } from '../../reading/reading.ts'
import { isClosed } from '../../reading/syntax-errors.ts'
import { isContractFence } from './outline.ts'
import { findTextProblems, type ProblemsByRule } from './problems.ts'
import type { Terms } from './unlinked-terms.ts'

/** What a reading defines. Every validation loads this for every reading. */
export interface Definitions {
  ids: string[]
  /** For each id, its kind. For a contract with a usable version, that version instead. */
  kinds: (SpecPromise['kind'] | number)[]
}

/** The rest, which is loaded only for the readings that an edit can affect. */
export interface ReadingFacts {
  /** For each of the ids that the reading defines. */
  titles: string[]
  lines: number[]
  anchors: AnchorFacts[]
  links: LinkFacts[]
  /** The closed fences that hold a diagram or a contract. */
  fences: Fence[]
  /** Undefined if they depend on which ids the other readings define. */
  problems: ProblemsByRule | undefined
}

export interface AnchorFacts {
  id: string
  line: number
  isEmpty: boolean
  hasProse: boolean
  /** Whether its text has a link to a place in a document, and not only to terms. */
  mayLinkPromise: boolean
}

/** All the links of a reading that are written alike. */
export interface LinkFacts extends Omit<ProjectLink, 'line'> {
  lines: number[]
  isImage?: true
}

export type Fence = Pick<Block, 'content' | 'line' | 'info' | 'marks'>

export const DIAGRAM_FENCE = /^(?:d2|mermaid)\b/i

const WORD = /[\p{L}\p{N}\ufffc]/u

export function listDefinitions({ promises }: Reading): Definitions {
  return {
    ids: promises.map(({ id }) => id),
    kinds: promises.map(({ kind, contract }) => {
      const version = contract?.version
      return typeof version === 'number' && Number.isInteger(version) && version >= 1
        ? version
        : kind
    }),
  }
}

export function collectFacts(reading: Reading, terms: Terms | undefined): ReadingFacts {
  let dependsOnOthers = false
  const problems = findTextProblems(reading, terms, () => {
    dependsOnOthers = true
    return true
  })
  const isChecked = (block: Block) =>
    block.kind === 'fence' && (isContractFence(block) || DIAGRAM_FENCE.test(block.info))
  // Several tags may stand together, and share a long text.
  const texts = new Map<Block[], AnchorFacts>()
  return {
    titles: reading.promises.map(({ title }) => title),
    lines: reading.promises.map(({ block }) => block.line),
    anchors: reading.anchors.map((anchor) => {
      const shared = texts.get(anchor.blocks)
      if (shared) return { ...shared, id: anchor.id, line: anchor.line }
      const facts = describeAnchor(reading, anchor)
      texts.set(anchor.blocks, facts)
      return facts
    }),
    links: [
      ...groupLinks(reading.links),
      ...groupLinks(reading.images).map((link) => ({ ...link, isImage: true as const })),
    ],
    fences: reading.markdown.blocks
      .filter((block) => isChecked(block) && isClosed(block))
      .map(({ content, line, info, marks }) => ({ content, line, info, marks })),
    problems: dependsOnOthers ? undefined : problems,
  }
}

export function describeAnchor(reading: Reading, { id, line, blocks }: Anchor): AnchorFacts {
  const { markdown } = reading
  const linksPlace = ({ href }: { href: string }) => /#(?!concept\.)/.test(href)
  return {
    id,
    line,
    isEmpty: blocks.every((block) =>
      isText(block) ? markdown.inline(block).text.trim() === '' : block.content.startsWith('<!--'),
    ),
    hasProse: blocks.some((block) => hasProse(reading, block)),
    mayLinkPromise: blocks.some(
      (block) => isText(block) && markdown.inline(block).links.some(linksPlace),
    ),
  }
}

function hasProse({ markdown }: Reading, block: Block): boolean {
  if (!isText(block) || block.kind === 'heading') return false
  const { prose, links } = markdown.inline(block)
  const starts = [0, ...links.map(({ end }) => end)]
  return starts.some((start, index) => WORD.test(prose.slice(start, links[index]?.start)))
}

function groupLinks(links: ProjectLink[]): LinkFacts[] {
  const groups = new Map<string, LinkFacts>()
  for (const { path, fragment, href, line } of links) {
    const group = groups.get(href)
    if (group) group.lines.push(line)
    else groups.set(href, { path, fragment, href, lines: [line] })
  }
  return [...groups.values()]
}
