import type { Found } from './found.ts'
import type { CodeToken } from './tokens.ts'

/** A tag starts the comment or one of its lines, or follows a space. */
const TAG = /(?<=[\s*])@(\w+)/g
const TYPE_TAGS = new Set(
  `arg argument augments callback enum exception extends implements param prop property return returns
  satisfies template this throws type typedef yields`.split(/\s+/),
)
const TYPE_IMPORT = /\bimport\([\s*]{0,200}(['"])([^'"\n]{1,400})\1/dg
const FROM = /\bfrom[\s*]{0,200}(['"])([^'"\n]{1,400})\1/d

/** Finds `@import … from 'x'`, and `import('x')` in the type of a tag. Examples and prose do not count. */
export function findJsdocImports({ value: comment, offset }: CodeToken): Found[] {
  if (!comment.includes('import')) return []
  const tags = [...comment.matchAll(TAG)]
  return tags.flatMap(({ 0: tag, 1: name = '', index }, at) => {
    const start = index + tag.length
    const text = comment.slice(start, tags[at + 1]?.index)
    const matches =
      name === 'import'
        ? [FROM.exec(text)]
        : TYPE_TAGS.has(name)
          ? [...typeIn(text).matchAll(TYPE_IMPORT)]
          : []
    return matches.flatMap((match) => {
      if (!match) return []
      const place = offset + start + (match.indices?.[1]?.[0] ?? 0)
      return { specifier: match[2] ?? '', offset: place, isTypeOnly: true }
    })
  })
}

/** The text up to the end of the braces that it starts with. */
function typeIn(text: string): string {
  if (!/^[\s*]*\{/.test(text)) return ''
  let depth = 0
  for (const { 0: brace, index } of text.matchAll(/[{}]/g)) {
    depth += brace === '{' ? 1 : -1
    if (depth === 0) return text.slice(0, index)
  }
  return text
}
