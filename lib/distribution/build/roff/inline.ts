import { posix } from 'node:path'
import type { Token } from 'markdown-it'

/** The name of each page, such as `concorde-grant(1)`, by its file in man/. */
export type PageNames = Map<string, string>

/** What a terminal does not break: its roff, and the columns that it takes. */
export interface Word {
  roff: string
  width: number
}

interface Span {
  text: string
  font: 'R' | 'B' | 'I'
}

/** mandoc asks for source lines of at most 80 bytes, and `textLine` may add four. */
const LINE_BYTES = 76

/** Without these, a formatter may print a typographer's sign that no shell takes. */
const ESCAPES: Record<string, string> = {
  '\\': '\\e',
  '-': '\\-',
  "'": '\\(aq',
  '`': '\\(ga',
  '^': '\\(ha',
  '~': '\\(ti',
}

/** The words of a paragraph or cell. Code and strong text are bold, and emphasis is italic. */
export function wordsOf(tokens: Token[], pages: PageNames): Word[] {
  const words = [{ roff: '', width: 0 }]
  for (const { text, font } of spansOf(tokens, pages)) {
    for (const piece of text.split(/( )/).filter(Boolean)) {
      const word = words.at(-1) as Word
      if (piece === ' ') words.push({ roff: '', width: 0 })
      else {
        word.roff += font === 'R' ? escapeRoff(piece) : `\\f${font}${escapeRoff(piece)}\\fR`
        word.width += piece.length
      }
    }
  }
  return words.filter(({ width }) => width > 0)
}

function spansOf(tokens: Token[], pages: PageNames): Span[] {
  const spans: Span[] = []
  let font: Span['font'] = 'R'
  let link = { target: '', start: 0 }
  for (const token of tokens) {
    const { type, content } = token
    if (type === 'text') spans.push({ text: content, font })
    else if (type === 'code_inline') spans.push({ text: content, font: 'B' })
    else if (type === 'softbreak') spans.push({ text: ' ', font })
    else if (type === 'strong_open') font = 'B'
    else if (type === 'em_open') font = 'I'
    else if (type === 'strong_close' || type === 'em_close') font = 'R'
    else if (type === 'link_open') {
      link = { target: token.attrGet('href') ?? '', start: spans.length }
    } else if (type === 'link_close') {
      spans.push(...renderLink(spans.splice(link.start), link.target, pages))
    } else {
      throw new Error(`Markdown's "${type}" has no roff`)
    }
  }
  return spans
}

/** A terminal cannot follow a link, so it names the page: in place of a command's name, or after other words. */
function renderLink(label: Span[], target: string, pages: PageNames): Span[] {
  const [file = ''] = target.split('#')
  if (file === '') return label
  const page = pages.get(file)
  const name = page ?? (URL.canParse(target) ? target : posix.join('man', file))
  const words = label.map(({ text }) => text).join('')
  const isCommand = page?.endsWith(`-${words.replaceAll(' ', '-')}(1)`)
  const reference: Span = { text: name, font: 'I' }
  if (words === name || isCommand) return [reference]
  return [...label, { text: ' (', font: 'R' }, reference, { text: ')', font: 'R' }]
}

/** Source lines that the formatter fills. */
export function fillLines(words: Word[]): string[] {
  const lines: string[] = []
  for (const { roff } of words) {
    const longer = `${lines.at(-1)} ${roff}`
    if (lines.length > 0 && longer.length <= LINE_BYTES) lines[lines.length - 1] = longer
    else lines.push(roff)
  }
  // A stop at the end of a source line would get two spaces after it.
  return lines.map((line) => textLine(line.replace(/[.?!][")\]]*(\\fR)?$/, '$&\\&')))
}

/** Keeps a line from being read as a request. */
export function textLine(roff: string): string {
  return roff.startsWith('.') ? `\\&${roff}` : roff
}

export function escapeRoff(text: string): string {
  return text.replace(/[-\\'`^~]|[^ -~]/gu, (sign) => ESCAPES[sign] ?? unicodeEscape(sign))
}

function unicodeEscape(sign: string): string {
  return `\\[u${sign.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}]`
}
