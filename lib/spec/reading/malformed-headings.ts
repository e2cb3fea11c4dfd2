import { stripVTControlCharacters } from 'node:util'
import { distance } from 'fastest-levenshtein'
import { withoutHeadingId } from './anchors.ts'
import type { Block, Markdown } from './markdown.ts'
import type { SpecPromise } from './promises.ts'

/** Text that was meant to declare a requirement or scenario, but is malformed. */
export interface MalformedHeading {
  kind: 'requirement' | 'scenario'
  /** The id and title that it would have if it were well written. */
  id: string
  title: string
  block: Block
  line: number
}

/** These characters look like a space or like nothing, and stop a heading from being recognised. */
export const INVISIBLE_CHARACTERS = /(?![ \t\n])[\p{Zs}\p{Cf}\p{Cc}]/gu

const PREFIXES = { requirement: 'req', scenario: 'scenario' }

/** After any numbering, marks or label: a word, the rest of an id, and what follows. */
const ID_AND_REST = /^[^a-z]*(?:(?:requirement|scenario):? +)?([a-z]+)(\. ?|[_:-])(\w[\w.-]*)(.*)/is
const SPACED_DASH = /^\s+[—–-]+\s/
/** Outside a heading, an id followed by an ordinary word is only a mention. */
const LIKE_A_HEADING =
  /^[*_]*(?:req|scenario)\.[\w.-]*[a-z0-9][*_]*(?: *[—–:]| +-| *$)|^\*\*(?:req|scenario)\./i
const HASHES = /^[ \t]*#+[ \t*_]*(?:req|scenario)\./im
const MENTIONS_ID = /(?:req|scenario)\./i
const COMMENT = /<!--.*?(?:-->|$)/gs

export function findMalformedHeadings(
  markdown: Markdown,
  promises: SpecPromise[],
): MalformedHeading[] {
  const declared = new Set(promises.map(({ block }) => block))
  const isSuspect = (block: Block) =>
    block.kind === 'heading'
      ? !declared.has(block) || block.item
      : block.kind !== 'fence' && MENTIONS_ID.test(block.content)
  return markdown.blocks.filter(isSuspect).flatMap((block) => {
    if (block.kind !== 'heading') return findHeadingsInText(block)
    // A heading that is a link refers to a promise, and does not declare one.
    if (/^\[[^\]]*\][([]/.test(block.content)) return []
    const text = stripVTControlCharacters(markdown.inline(block).text)
    return parseMalformedHeading(withoutHeadingId(text), block, block.line)
  })
}

function findHeadingsInText(block: Block): MalformedHeading[] {
  const { line } = block
  const content = stripVTControlCharacters(block.content).replace(INVISIBLE_CHARACTERS, ' ')
  const opensLikeHeading = block.kind !== 'code' && LIKE_A_HEADING.test(firstLineOf(content))
  if (!opensLikeHeading && !HASHES.test(content)) return []
  return content
    .replace(COMMENT, (comment) => comment.replace(/[^\n]+/g, ''))
    .split('\n')
    .flatMap((text, offset) => {
      const isMeant = HASHES.test(text) || (offset === 0 && opensLikeHeading)
      return isMeant ? parseMalformedHeading(text.replaceAll('*', ''), block, line + offset) : []
    })
}

function parseMalformedHeading(text: string, block: Block, line: number): MalformedHeading[] {
  const [, word = '', joint, name = '', rest = ''] = ID_AND_REST.exec(text) ?? []
  const hasDash = SPACED_DASH.test(rest)
  const kind = kindNamedBy(word.toLowerCase(), hasDash && name.includes('.'))
  // "Scenario-based tests" is an ordinary heading.
  if (!kind || (joint !== '.' && !hasDash)) return []
  // So is the title of a document, such as "Scenario.js".
  if (block.level === 1 && !/^\s*[—–:-]/.test(rest)) return []
  const id = `${PREFIXES[kind]}.${name.toLowerCase().replace(/[._-]$/, '')}`
  return [{ kind, id, title: rest.replace(/^[\s—–:-]+/, '').trim(), block, line }]
}

function kindNamedBy(word: string, mayBeMisspelt: boolean): MalformedHeading['kind'] | undefined {
  if (/^req(?:uirement)?s?$/.test(word)) return 'requirement'
  if (distance(word, 'scenario') <= 2) return 'scenario'
  return mayBeMisspelt && distance(word, 'req') <= 1 ? 'requirement' : undefined
}

function firstLineOf(text: string): string {
  return text.split('\n', 1)[0] ?? ''
}
