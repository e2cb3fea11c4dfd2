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
  images: Pick<InlineLink, 'href' | 'line'>[]
  /** The lines on which an HTML tag or comment begins. */
  tagLines: number[]
}

/** Each of `tokens` but plain text has its offset in `source` as `meta`. */
export function inlineOf(tokens: Token[], source: string, firstLine: number): Inline {
  const inline: Inline = { text: '', prose: '', links: [], images: [], tagLines: [] }
  let line = firstLine
  let nextBreak = source.indexOf('\n')
  const add = (text: string, prose = text) => {
    inline.text += text
    inline.prose += prose
  }
  // Code spans, tags and link targets may hold line breaks too, for which there is no token.
  const breakLinesUpTo = (offset: number) => {
    while (nextBreak >= 0 && nextBreak <= offset) {
      add('\n')
      line++
      nextBreak = source.indexOf('\n', nextBreak + 1)
    }
  }
  for (let index = 0; index < tokens.length; index++) {
    const { type, content, markup, meta: offset } = tokens[index] as Token
    const at = inline.prose.length
    switch (type) {
      case 'text':
      case 'text_special':
        add(
          content,
          tokens[index + 1]?.type === 'link_close' && isUrl(content) ? CODE_WORD : content,
        )
        break
      case 'code_inline':
        add(content, CODE_WORD)
        breakLinesUpTo(source.indexOf(markup, offset + markup.length + content.length))
        break
      case 'softbreak':
      case 'hardbreak':
        breakLinesUpTo(source.indexOf('\n', offset))
        break
      case 'html_inline':
        inline.tagLines.push(line)
        if (/^<br\b/i.test(content)) add(' ')
        breakLinesUpTo(offset + content.length - 1)
        break
      case 'link_open':
        inline.links.push({
          href: String(tokens[index]?.attrGet('href')),
          line,
          start: at,
          end: at,
        })
        break
      case 'image':
        inline.images.push({ href: String(tokens[index]?.attrGet('src')), line })
        break
      case 'link_close':
        ;(inline.links.at(-1) as InlineLink).end = at
    }
  }
  return inline
}

function isUrl(text: string): boolean {
  return /^https?:\/\/\S+$/.test(text)
}
