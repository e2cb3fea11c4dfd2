import { Lines } from '../../../base/text/lines.ts'

export interface GoScan {
  /** The name in its `package` clause. */
  name: string
  imports: GoImport[]
  /** Each pattern of a `//go:embed` directive. */
  embeds: GoImport[]
}

export interface GoImport {
  specifier: string
  /** The name that the file gives the package. It may be `.` or `_`. */
  alias?: string
  line: number
  column: number
}

const TOKEN =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|`[^`]*`?|'(?:\\.[^'\n]{0,8}|[^'\\\n]{1,2})'|[\w\x80-\uffff]+|\S/g
const EMBED = '//go:embed'

/** Imports stand before all other declarations, so most of a file need not be read. */
export function scanGo(text: string): GoScan {
  const lines = new Lines(text)
  const scan: GoScan = { name: '', imports: [], embeds: [] }
  let [state, previous]: ['top' | 'single' | 'block', string] = ['top', '']
  for (const { 0: word, index } of text.matchAll(TOKEN)) {
    if (word === ';' || /^\/[/*]/.test(word)) continue
    if (previous === 'package') scan.name = word
    else if (word === 'import') state = 'single'
    else if (state === 'top') {
      if (/^(?:func|type|var|const)$/.test(word)) break
    } else if (word === '(' || word === ')') state = word === '(' ? 'block' : 'top'
    else if (/^["`]/.test(word)) {
      const alias = /^(?:import$|["`(])/.test(previous) ? {} : { alias: previous }
      scan.imports.push({ specifier: unquote(word), ...alias, ...lines.positionAt(index) })
      if (state === 'single') state = 'top'
    }
    previous = word
  }
  if (text.includes(EMBED)) scan.embeds = findEmbeds(text, lines)
  return scan
}

function findEmbeds(text: string, lines: Lines): GoImport[] {
  const embeds: GoImport[] = []
  for (const { 0: word, index } of text.matchAll(TOKEN)) {
    if (!word.startsWith(EMBED) || !/\s/.test(word.charAt(EMBED.length))) continue
    for (const [pattern] of word.slice(EMBED.length).matchAll(/"[^"]*"|`[^`]*`|\S+/g)) {
      embeds.push({ specifier: unquote(pattern), ...lines.positionAt(index) })
    }
  }
  return embeds
}

function unquote(word: string): string {
  const content = word.replace(/^["`]|["`]$/g, '')
  if (!word.startsWith('"')) return content
  return content.replace(/\\(?:x(\w\w)|u(\w{4})|([0-7]{3}))/g, (_, byte, unit, octal) =>
    String.fromCharCode(Number.parseInt(byte ?? unit ?? octal, octal ? 8 : 16)),
  )
}
