import { posix } from 'node:path'
import { didYouMean } from '../../../base/suggest.ts'

const MAX_EXCERPT = 60
const MAX_SUGGESTIONS = 50

/** The start of `text` on one line, in quotes. */
export function excerpt(text: string): string {
  const start = text.trim().slice(0, MAX_EXCERPT).replace(/\s+/g, ' ').replaceAll('\ufffc', '`…`')
  return `"${start}${text.trim().length > MAX_EXCERPT ? '…' : ''}"`
}

/** A `didYouMean` that falls silent after a while, since each answer weighs every candidate. */
export function suggester(): typeof didYouMean {
  let left = MAX_SUGGESTIONS
  return (word, candidates) => (left-- > 0 ? didYouMean(word.slice(0, 200), candidates) : '')
}

/** What to type between the brackets of a link from one project path to another. */
export function hrefOf(from: string, to: string, fragment: string): string {
  const path = from === to ? '' : posix.relative(posix.dirname(`/${from}`), `/${to}`)
  const href = `${path.replace(/[%#]/g, encodeURIComponent)}#${fragment}`
  return /[\s()]/.test(href) ? `<${href}>` : href
}
