/**
 * Reads text whose only markup is simple links, code spans, anchors and bold words, with the same result
 * as the full parser. It gives up at any other markup.
 */
import { CODE_WORD, type Inline } from './inline.ts'

const MARKUP = /[[`<\\&*_]/g
const NONE: never[] = []

/** The full parser drops the spaces around a line break, makes an image of `![`, and refuses some targets. */
const NEVER_PLAIN = / \n|\n |!\[|\t/
const LINK = /\[(?!http)([^[\]`<\\&*_]+)\]\(((?:https?:\/)?[\w./#%-]+)\)/y
const CODE = /`([^`\s](?:[^`\n]*[^`\s])?)`(?!`)/y
const ANCHOR = /<a id="[\w.-]+"><\/a>/y
const BOLD = /(?<![^ \n])\*\*([A-Za-z\d](?:[\w ,'-]*[A-Za-z\d])?)\*\*(?![^ \n.,;:])/y
const INNER_UNDERSCORE = /(?<=[A-Za-z\d])_(?=[A-Za-z\d])/y

export function parsePlainInline(content: string, firstLine: number): Inline | undefined {
  let at = findMarkup(content, 0)
  if (at < 0) return { text: content, prose: content, links: NONE, images: NONE, tagLines: NONE }
  if (NEVER_PLAIN.test(content)) return undefined

  const inline: Inline = { text: '', prose: '', links: [], images: NONE, tagLines: [] }
  let done = 0
  let line = firstLine
  let nextBreak = content.indexOf('\n')
  for (; at >= 0; at = findMarkup(content, done)) {
    for (; nextBreak >= 0 && nextBreak < at; nextBreak = content.indexOf('\n', nextBreak + 1))
      line++
    const pattern = PATTERNS[content.charAt(at)]
    if (!pattern) return undefined
    pattern.lastIndex = at
    const match = pattern.exec(content)
    if (!match || (pattern === BOLD && match[0].includes('_'))) return undefined
    const before = content.slice(done, at)
    const words = pattern === ANCHOR ? '' : (match[1] ?? match[0])
    const start = inline.prose.length + before.length
    inline.text += before + words
    inline.prose += before + (pattern === CODE ? CODE_WORD : words)
    if (pattern === ANCHOR) inline.tagLines.push(line, line)
    if (pattern === LINK)
      inline.links.push({ href: match[2] as string, line, start, end: start + words.length })
    done = pattern.lastIndex
  }
  inline.text += content.slice(done)
  inline.prose += content.slice(done)
  return inline
}

const PATTERNS: Record<string, RegExp> = {
  '[': LINK,
  '`': CODE,
  '<': ANCHOR,
  '*': BOLD,
  _: INNER_UNDERSCORE,
}

function findMarkup(content: string, from: number): number {
  MARKUP.lastIndex = from
  return MARKUP.test(content) ? MARKUP.lastIndex - 1 : -1
}
