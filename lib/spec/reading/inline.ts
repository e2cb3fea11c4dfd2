import type { Token } from 'markdown-it'

/** Stands for a code span in `prose`: one word, which is no term and ends no sentence. */
export const CODE_WORD = '\ufffc'

export interface InlineLink {
  href: string
  line: number
  /** Where its words stand in `prose`. */
  start: number
  end: number
}

export interface Inline {
  /** What a reader sees: no emphasis, tags or link targets. Line breaks are kept. */
  text: string
  /** The same, with each code span as `CODE_WORD`. */
  prose: string
  links: InlineLink[]
}

export function inlineOf(tokens: Token[], firstLine: number): Inline {
  const inline: Inline = { text: '', prose: '', links: [] }
  let line = firstLine
  const add = (text: string, prose = text) => {
    inline.text += text
    inline.prose += prose
  }
  const breakLines = (count: number) => {
    add('\n'.repeat(count))
    line += count
  }
  for (const token of tokens) {
    const at = inline.prose.length
    switch (token.type) {
      case 'text':
      case 'text_special':
        add(token.content)
        break
      case 'code_inline':
        add(token.content, CODE_WORD)
        break
      case 'softbreak':
      case 'hardbreak':
        breakLines(1)
        break
      case 'html_inline':
        breakLines(token.content.split('\n').length - 1)
        break
      case 'link_open':
        inline.links.push({ href: String(token.attrGet('href')), line, start: at, end: at })
        break
      case 'link_close':
        ;(inline.links.at(-1) as InlineLink).end = at
    }
  }
  return inline
}
