/** The summary as the text of a pull request. */
import type { TaskSummary } from '#schemas/task-summary'
import type { Item, Outline, Phrase, Section } from '../words/phrase.ts'
import { inertBlock, inertCode, inertLine } from './inert-markdown.ts'
import { outlineSummary } from './outline.ts'

/** GitHub takes 65,536 characters. The rest is for whoever adds to the text. */
const MOST_BYTES = 60_000

/** How many items a list may have. The first limit with which the text fits is taken. */
const ITEM_LIMITS = [100, 50, 25, 12, 6, 3, 1, 0]

interface Limits {
  items: number
  characters: number
}

export function summaryMarkdown(summary: TaskSummary): string {
  const outline = outlineSummary(summary)
  let text = ''
  for (const items of ITEM_LIMITS) {
    text = formatOutline(outline, { items, characters: 50 + items * 80 })
    if (Buffer.byteLength(text) <= MOST_BYTES) break
  }
  return text
}

function formatOutline({ title, lead, chapters }: Outline, limits: Limits): string {
  const blocks = [
    `## ${inertLine(title)}`,
    ...lead.map((text) =>
      formatPhrase(text, { ...limits, characters: Math.max(limits.characters, 250) }),
    ),
    ...chapters.flatMap(({ heading, sections }) => [
      `### ${heading}`,
      ...sections.flatMap((section) => formatSection(section, limits)),
    ]),
  ]
  return `${blocks.join('\n\n')}\n`
}

function formatSection({ heading, note, quote, items = [], isWhole }: Section, limits: Limits) {
  return [
    heading && `#### ${heading}`,
    note && formatPhrase(note, limits),
    formatQuote(quote, limits).join('\n'),
    formatItems(items, isWhole ? items.length : limits.items, limits).join('\n'),
  ].filter(Boolean)
}

function formatItems(items: Item[], most: number, limits: Limits): string[] {
  const shown = items.slice(0, most)
  const mostDetails = Math.max(3, Math.floor((2 * most) / shown.length))
  const lines = shown.flatMap(({ label, text, quote, details = [] }) => [
    `- ${label ? `**${inertLine(label.text)}:** ` : ''}${formatPhrase(text, limits)}`.trimEnd(),
    ...[...formatQuote(quote, limits), ...formatItems(details, mostDetails, limits)].map(
      (line) => `  ${line}`,
    ),
  ])
  const rest = items.length - shown.length
  return rest > 0 ? [...lines, `- And ${rest} more, left out for length.`] : lines
}

function formatQuote(text: string | undefined, { characters }: Limits): string[] {
  return inertBlock(shorten(text ?? '', characters)).map((line) => `> ${line}`.trimEnd())
}

function formatPhrase(text: Phrase, { characters }: Limits): string {
  const parts = text.map((part) =>
    typeof part === 'string' ? shorten(part, characters) : { code: shorten(part.code, characters) },
  )
  // Neighbours are escaped together, since they could form a mention or a link between them.
  const markdown: string[] = []
  let pending = ''
  for (const part of parts) {
    const span = typeof part === 'string' ? undefined : inertCode(part.code)
    if (span) markdown.push(inertLine(pending), span)
    pending = span ? '' : pending + (typeof part === 'string' ? part : part.code)
  }
  return [...markdown, inertLine(pending)].join('').trim()
}

function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).replace(/[\ud800-\udbff]$/, '')}…` : text
}
