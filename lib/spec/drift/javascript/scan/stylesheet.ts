import type { Found } from './found.ts'

/** Each alternative always matches to its own end, so no text is looked at twice. */
const TOKEN =
  /\/\*[\s\S]*?(?:\*\/|$)|(?<![:\w])\/\/.*|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|url\((?!\s{0,200}['"])[^)\n]*\)?|@?[\w-]+|[;{},\n]/g

/** These at-rules name a stylesheet or, in Tailwind, a script. */
const LOADING = new Set('@import @use @forward @require @reference @config @plugin'.split(' '))
const BARE_NAME = /^ +([\w.~][\w./-]*) *(?:\n|$)/
const INTERPOLATION = /[#@$]\{/

/** Finds the imports of CSS, Sass, Less, Stylus and CSS Modules, and the files that `url()` names. */
export function scanStylesheet(text: string): Found[] {
  const found: Found[] = []
  /** The rule that the scan is in, and whether a name may come next. */
  let rule = ''
  let expectsName = false
  let previous = ''
  for (const { 0: token, index: offset } of text.matchAll(TOKEN)) {
    if (token.startsWith('/')) continue
    const specifier = nameIn(token)
    if (specifier && expectsName) {
      const isComputed = INTERPOLATION.test(specifier)
      found.push({ specifier, offset, style: 'stylesheet', ...(isComputed && { isComputed }) })
      expectsName = false
    } else if (specifier && (previous === 'url' || token.startsWith('url('))) {
      found.push({ specifier, offset, style: 'stylesheet', isOptional: true })
    } else if (LOADING.has(token)) {
      // Sass's indented syntax and Stylus allow a name without quotes.
      const [, bare] = BARE_NAME.exec(text.slice(offset + token.length, offset + 400)) ?? []
      if (bare) found.push({ specifier: bare, offset, style: 'stylesheet' })
      rule = token
      expectsName = !bare
    } else if (token === 'composes' || token === '@value') rule = 'composes'
    else if (token === 'from') expectsName = rule === 'composes'
    else if (token === ',') expectsName = rule === '@import'
    // Those two also end a rule with the line.
    else if (/^[;{}]$/.test(token) || (token === '\n' && !expectsName && rule !== 'composes')) {
      rule = ''
      expectsName = false
    }
    previous = token
  }
  return found
}

function nameIn(token: string): string | undefined {
  if (/^["']/.test(token)) return token.slice(1, -1)
  return token.startsWith('url(') ? token.slice('url('.length, -1).trim() : undefined
}
