import { posix } from 'node:path'
import { CODE_WORD } from '../../reading/inline.ts'
import { INVISIBLE_CHARACTERS } from '../../reading/malformed-headings.ts'

const MAX_EXCERPT = 60

/** The start of `text` on one line, in quotes. */
export function excerpt(text: string): string {
  const start = text.trim().slice(0, MAX_EXCERPT).replace(/\s+/g, ' ').replaceAll(CODE_WORD, '`…`')
  return `"${start}${text.trim().length > MAX_EXCERPT ? '…' : ''}"`
}

/** The end of a sentence that names what an excerpt of `text` cannot show. */
export function invisibleCharacterNote(text: string): string {
  const code = text.match(INVISIBLE_CHARACTERS)?.[0].codePointAt(0)?.toString(16).toUpperCase()
  return code ? `, and holds the invisible character U+${code.padStart(4, '0')}` : ''
}

/** What to type between the brackets of a link from one project path to another. */
export function hrefOf(from: string, to: string, fragment: string): string {
  const path = from === to ? '' : posix.relative(posix.dirname(`/${from}`), `/${to}`)
  const href = `${path.replace(/[%#]/g, encodeURIComponent)}#${fragment}`
  return /[\s()]/.test(href) ? `<${href}>` : href
}
