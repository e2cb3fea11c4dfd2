/** Finds the imports of a Vue, Svelte or Astro file. Every search goes on from where the last one ended. */
import { type Found, shifted } from './found.ts'
import { scanScript } from './script.ts'
import { scanStylesheet } from './stylesheet.ts'

const OPENING =
  /<!--|<(script|style|template)(?=[\s>])|\bimport\(\s{0,200}(['"])([^'"\n]{1,400})\2/gi
/** A value may hold `>`, as in `generic="T extends List<U>"`. */
const TAG_PART = /"[^"]*"?|'[^']*'?|>/g
const SCRIPT_TYPE = /^$|^module$|script$|^text\/(?:babel|jsx|tsx?)$/

/** Astro lets blank lines, comments and plain text come before the frontmatter. */
const BEFORE_FRONTMATTER = /<!--[\s\S]*?(?:-->|$)|---|[<{]/g

export function scanComponent(text: string, extension: string): Found[] {
  const parts: Found[][] = []
  let at = 0
  const search = (pattern: RegExp) => {
    pattern.lastIndex = at
    const match = pattern.exec(text)
    at = match ? pattern.lastIndex : text.length
    return match
  }
  /** Scans from here to where `closing` matches, or else to the end. */
  const scanUpTo = (closing: RegExp, scan: (code: string) => Found[]) => {
    const start = at
    parts.push(shifted(scan(text.slice(start, search(closing)?.index)), start))
  }

  if (extension === '.astro') {
    let first = search(BEFORE_FRONTMATTER)
    while (first?.[0].startsWith('<!--')) first = search(BEFORE_FRONTMATTER)
    if (first?.[0] !== '---') at = 0
    else
      scanUpTo(/^[ \t]{0,80}---[ \t]*$/gm, (code) => scanScript(code, { jsx: false, jsdoc: false }))
  }
  for (let match = search(OPENING); match; match = search(OPENING)) {
    const { 1: element, 3: inMarkup, index: offset } = match
    // Markup may also show an import as text, so one there counts only if its file exists.
    if (inMarkup) parts.push([{ specifier: inMarkup, offset, isOptional: true }])
    else if (!element) search(/-->/g)
    if (!element) continue

    let part = search(TAG_PART)
    while (part && part[0] !== '>') part = search(TAG_PART)
    const tag = text.slice(offset, at)
    const [name, source] = [element.toLowerCase(), attributeOf(tag, 'src')]
    const style = name === 'style' ? 'stylesheet' : undefined
    // In Vue a block can be in another file. Elsewhere, `src` may be an address on the site.
    if (source) parts.push([{ specifier: source, offset, style, isOptional: extension !== '.vue' }])
    if (name === 'template' || tag.endsWith('/>')) continue
    const lang = attributeOf(tag, 'lang')
    const dialect = { jsx: /^[jt]sx$/.test(lang), jsdoc: !lang.startsWith('ts') }
    if (name === 'style') scanUpTo(/<\/style/gi, scanStylesheet)
    else if (!SCRIPT_TYPE.test(attributeOf(tag, 'type'))) search(/<\/script/gi)
    else scanUpTo(/<\/script/gi, (code) => scanScript(code, dialect))
  }
  return parts.flat()
}

function attributeOf(tag: string, name: string): string {
  const [, quoted, bare] = new RegExp(`\\s${name}=(?:["']([^"']*)|([^\\s>]*))`, 'i').exec(tag) ?? []
  return quoted ?? bare ?? ''
}
