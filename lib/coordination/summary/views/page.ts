/** The summary as one HTML file. */
import type { TaskSummary } from '#schemas/task-summary'
import styles from '../../../../share/summary.css'
import traceStyles from '../../../../share/trace.css'
import { type Html, html, standalonePage } from '../../../base/text/html.ts'
import type { Item, Phrase, Section } from '../words/phrase.ts'
import { outlineSummary } from './outline.ts'

/** The rest of a list is folded away. */
const MOST_ITEMS_UNFOLDED = 25

export function summaryPage(summary: TaskSummary): string {
  const { title, lead, chapters } = outlineSummary(summary)
  const body = html`<h1>${title}</h1>
${lead.map((text) => html`<p class="lead">${formatPhrase(text)}</p>`)}
${chapters.map(
  ({ heading, kind, sections }) =>
    html`<section class="${kind}"><h2>${heading}</h2>${sections.map(formatSection)}</section>\n`,
)}`
  return standalonePage(title, traceStyles + styles, body)
}

function formatSection({ heading, note, quote, items = [] }: Section): Html {
  return html`
${heading && html`<h3>${heading}</h3>`}${note && html`<p class="note">${formatPhrase(note)}</p>`}${formatQuote(quote)}${formatItems(items)}`
}

function formatItems(items: Item[]): Html | false {
  const list = (some: Item[]) => html`<ul>${some.map(formatItem)}</ul>`
  const rest = items.slice(MOST_ITEMS_UNFOLDED)
  const folded =
    rest.length > 0 && html`<details><summary>${rest.length} more</summary>${list(rest)}</details>`
  return items.length > 0 && html`${list(items.slice(0, MOST_ITEMS_UNFOLDED))}${folded}`
}

function formatItem({ label, text, quote, details = [] }: Item): Html {
  const tag = label && html`<b class="${label.tone}">${label.text}</b> `
  return html`
<li>${tag}${formatPhrase(text)}${formatQuote(quote)}${formatItems(details)}</li>`
}

function formatQuote(text: string | undefined): Html | false {
  return Boolean(text?.trim()) && html`<blockquote>${text?.trim()}</blockquote>`
}

function formatPhrase(text: Phrase): Html {
  return html`${text.map((part) => (typeof part === 'string' ? part : html`<code>${part.code}</code>`))}`
}
