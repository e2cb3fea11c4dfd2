import type { Section } from '../../../../share/docsite/site/.vitepress/concorde.d.mts'
import type { Page } from '../pages/page.ts'

/** Matches what `heading` in html/html.ts writes. */
const HEADING = /<h(\d) id="([^"]*)" tabindex="-1">(.*?)<a class="header-anchor".*?<\/h\1>/s

/** The search box shows titles as HTML, so they keep their entities. */
export function sectionsOf({ body }: Page): Section[] {
  const [, ...parts] = body.text.split(HEADING)
  const sections: Section[] = []
  let titles: string[] = []
  for (let index = 0; index < parts.length; index += 4) {
    const [level, anchor = '', title = '', text = ''] = parts.slice(index, index + 4)
    titles = titles.slice(0, Number(level) - 1)
    titles[Number(level) - 1] = title.replace(/<[^>]*>/g, '')
    const words = text.replace(/<[^>]*>|&\w+;/g, ' ')
    sections.push({ anchor, titles: titles.filter(Boolean), text: words })
  }
  return sections
}
