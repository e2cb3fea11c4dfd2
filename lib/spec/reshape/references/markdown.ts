/** Rewrites the links, anchors and ids in Markdown. All else stays byte for byte. */
import { posix } from 'node:path'
import { unescape as percentDecode } from 'node:querystring'
import { withoutSlash } from '../../../base/files/paths.ts'
import { singleSpaced } from '../../../base/text/text.ts'
import { CODE_SPAN, escapeMarkdown } from '../../markdown-text.ts'
import { replaceIds } from '../../queries/successors.ts'
import { CONTRACT_FENCE } from '../../reading/promises.ts'
import { EXTERNAL_URL } from '../../reading/reading.ts'
import { parseReading, splitLines } from '../draft/passages.ts'
import type { Renaming } from './renaming.ts'

export interface MarkdownMove {
  renaming: Renaming
  /** The file that holds the text, before and after. */
  from: string
  to: string
  /** Outside the Specs only links change. A promise keeps its words, so only `design` follows a title. */
  kind: 'design' | 'promises' | 'other'
}

const DESTINATION = String.raw`<[^<>\n]*>|(?:[^\s()\\]|\\.|\([^\s()]*\))+`
const LINK_WORDS = String.raw`(?:[^\[\]\\]|\\.|\[[^\[\]]{0,500}\]){0,2000}`
const TITLE = String.raw`\s+(?:"[^"]*"|'[^']*'|\([^()]*\))`
const REFERENCE = new RegExp(
  [
    CODE_SPAN.source,
    String.raw`\\[^\n]`,
    String.raw`(?<bang>!?)\[(?<words>${LINK_WORDS})\]\((?<space>\s*)(?<href>${DESTINATION})(?<rest>(?:${TITLE})?\s*)\)`,
    String.raw`(?<label>^ {0,3}\[[^\]^\n][^\]\n]*\]:\s*)(?<defined>${DESTINATION})`,
    String.raw`(?<attribute><(?:a|img|source)\s[^<>]*?\b(?:href|src)\s*=\s*["'])(?<html>[^"'<>]*)`,
    String.raw`(?<opening><a\s+id\s*=\s*["']|\{#)(?<anchor>[^\s"'{}]+)`,
    String.raw`(?<![\w./#@-])[a-z][a-z0-9-]*(?:\.[\w-]+)+(?![\w/-])`,
  ].join('|'),
  'gms',
)

export function rewriteMarkdown(text: string, move: MarkdownMove): string {
  const paragraphs = (part: string) =>
    part
      .split(/(?<=\n[ \t\r]*\n)/)
      .map((each) => rewriteProse(each, move))
      .join('')
  // Most files mention nothing that changes, and need not be parsed.
  if (paragraphs(text) === text) return text
  const lines = splitLines(text)
  const parts: string[] = []
  let next = 1
  for (const { kind, info, line, endLine } of parseReading(move.from, text).markdown.blocks) {
    if (kind !== 'fence' && kind !== 'code') continue
    const code = lines.slice(line - 1, endLine - 1).join('')
    const isContract = info === CONTRACT_FENCE && move.kind !== 'other'
    parts.push(
      paragraphs(lines.slice(next - 1, line - 1).join('')),
      isContract ? rewriteContract(code, move.renaming) : code,
    )
    next = endLine
  }
  return parts.join('') + paragraphs(lines.slice(next - 1).join(''))
}

function rewriteProse(text: string, move: MarkdownMove): string {
  const { renaming, from, to, kind } = move
  return text.replace(REFERENCE, (found: string, ticks: string | undefined, ...rest) => {
    const { bang, words, space, href, label, defined, attribute, html, opening, anchor, ...end } =
      rest.at(-1)
    if (href !== undefined) {
      const [target, inner] = [rewriteHref(href, move), rewriteWords(words, href, move)]
      return target === null ? inner : `${bang}[${inner}](${space}${target}${end.rest})`
    }
    if (label) return label + (rewriteHref(defined, move) ?? hrefOfFallback(move) ?? defined)
    if (attribute) return attribute + (rewriteHref(html, move) ?? hrefOfFallback(move) ?? html)
    if (kind === 'other') return found
    if (ticks)
      return ticks + rewriteCode(found.slice(ticks.length, -ticks.length), renaming) + ticks
    if (!opening) return renaming.word(found)
    const place = renaming.place({ path: from, fragment: anchor })
    return opening + (place?.path === to && place.fragment ? place.fragment : anchor)
  })
}

/** The words of a link may be the title, the id or the path of its target. */
function rewriteWords(words: string, href: string, move: MarkdownMove): string {
  const { renaming, kind } = move
  const path = parseHref(href, move.from)?.path ?? ''
  if (!renaming.documents.has(path) && !renaming.files.has(path)) return rewriteProse(words, move)
  const [old, title] = renaming.titles.get(path) ?? []
  const isTitle = old !== undefined && [old, escapeMarkdown(old)].includes(singleSpaced(words))
  if (isTitle && title && kind === 'design') return escapeMarkdown(title)
  const named = words.replace(/^(`?)([^`\s]+)\1$/, (_, tick, name) => {
    return tick + renaming.word(renaming.path(name)) + tick
  })
  return named === words ? rewriteProse(words, move) : named
}

/** A code span is a reference if it is one id or path, or a command of Concorde's. */
function rewriteCode(code: string, renaming: Renaming): string {
  if (code.startsWith('concorde ')) return replaceIds(code, (id) => renaming.word(id))
  return code.includes('/') ? renaming.path(code) : renaming.word(code)
}

/** The schema and the example describe the project's data, so they stay. */
function rewriteContract(fence: string, renaming: Renaming): string {
  return fence.replace(/"(id|semantics)"\s*:\s*"(?:[^"\\]|\\.)*"/g, (member, key) =>
    replaceIds(member, (id) => (key === 'id' && id.startsWith('module.') ? id : renaming.word(id))),
  )
}

/** Null if its target is removed. */
function rewriteHref(href: string, { renaming, from, to }: MarkdownMove): string | null {
  const link = parseHref(href, from)
  if (!link) return href
  // A site's links may leave out the ".md".
  const isShort = !renaming.files.has(link.path) && renaming.files.has(`${link.path}.md`)
  const place = renaming.place(isShort ? { ...link, path: `${link.path}.md` } : link)
  if (!place) return null
  const path = isShort ? place.path.replace(/\.md$/, '') : place.path
  const isSamePath = parseHref(href, to)?.path === path
  if (isSamePath && place.fragment === link.fragment) return href

  const { file, query } = link
  const isOwn = path === to && place.fragment !== ''
  const relative = file.startsWith('/') ? `/${encodePath(path)}` : hrefOfPath(to, path)
  const dot = file.startsWith('./') && !relative.startsWith('.') ? './' : ''
  const moved = isOwn ? '' : dot + relative + (file.endsWith('/') ? '/' : '')
  const fragment = place.fragment === link.fragment ? link.writtenFragment : place.fragment
  const written = (isSamePath ? file : moved) + query + (fragment && `#${fragment}`)
  return href.startsWith('<') ? `<${written}>` : written
}

function parseHref(href: string, from: string) {
  const bare = href.replace(/^<(.*)>$/s, '$1')
  if (bare === '' || EXTERNAL_URL.test(bare)) return undefined
  const [, file = '', query = '', writtenFragment = ''] =
    /^([^?#]*)([^#]*)#?(.*)$/s.exec(bare) ?? []
  const name = percentDecode(file.replace(/\\([^\w\s])/g, '$1'))
  const folder = file.startsWith('/') ? '.' : posix.dirname(from)
  const path = file === '' ? from : withoutSlash(posix.join(folder, name))
  return { path, fragment: percentDecode(writtenFragment), file, query, writtenFragment }
}

function hrefOfFallback({ renaming: { fallback }, to }: MarkdownMove): string | undefined {
  return fallback && hrefOfPath(to, fallback)
}

function hrefOfPath(from: string, path: string): string {
  // Below enough folders, a path that leaves the project keeps its "..".
  const top = '/_'.repeat(path.split('/').length)
  return encodePath(posix.relative(`${top}/${posix.dirname(from)}`, `${top}/${path}`) || '.')
}

function encodePath(path: string): string {
  return path.replace(/[\s%#?()<>"']/g, (mark) => {
    return mark < '\x80'
      ? `%${mark.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`
      : encodeURIComponent(mark)
  })
}
