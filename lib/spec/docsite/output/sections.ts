import { unescapeAll } from 'markdown-it/lib/common/utils.mjs'
import { singleSpaced } from '../../../base/text/text.ts'
import type { Html } from '../html/html.ts'

/** A heading and the words below it, as plain text. */
export interface Section {
  level: number
  anchor: string
  title: string
  text: string
}

/** Matches what `heading` in html/html.ts writes. */
const HEADING = /<h(\d) id="([^"]*)" tabindex="-1">(.*?)<a class="header-anchor".*?<\/h\1>/s
/** These say something about a text, and are no part of it. */
const LABELS = /<p class="byline">.*?<\/p>|<span class="language">[^<]*/gs
const INLINE_TAG = /<\/?(?:a|b|code|em|span|strong)\b[^>]*>/g

export function sectionsOf({ text }: Html): Section[] {
  const [, ...parts] = text.split(HEADING)
  const sections: Section[] = []
  for (let index = 0; index < parts.length; index += 4) {
    const [level, anchor = '', title = '', text = ''] = parts
      .slice(index, index + 4)
      .map(toPlainText)
    sections.push({ level: Number(level), anchor, title, text })
  }
  return sections
}

function toPlainText(markup: string): string {
  const words = markup
    .replace(LABELS, '')
    .replace(INLINE_TAG, '')
    .replace(/<[^>]*>/g, ' ')
  return singleSpaced(words.replace(/&#?\w+;/g, unescapeAll))
}
