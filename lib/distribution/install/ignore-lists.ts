/** Our rules in another tool's list of what to ignore, in each of the forms that such lists have. */
import { findNodeAtLocation, getNodeValue, parseTree } from 'jsonc-parser'
import { emptyTowards, lineEndOf, withoutValue, withValue } from '../../base/json/edit.ts'
import type { Field } from '../../base/json/json.ts'
import { type Amendment, appended, closedUp } from './amendment.ts'

const [START, END] = ['# concorde:start', '# concorde:end']
const PASSAGE = new RegExp(`^[ \\t]*${START}\\b[^]*?${END}[ \\t]*(?:\\r?\\n|$)`, 'm')

/** A file in the syntax of .gitignore. */
export function ruleLines(path: string, rules: string[]): Amendment {
  return {
    path,
    encoding: 'latin1',
    add(text) {
      const lineEnd = lineEndOf(text)
      const passage = Buffer.from(marked(rules, '', lineEnd)).toString('latin1')
      const around = aroundPassage(text)
      return around ? around.join(passage) : appended(text, passage, lineEnd)
    },
    remove(text) {
      const around = aroundPassage(text)
      return around ? closedUp(...around) : text
    },
  }
}

/** A list at the top level of a YAML file. One that is written in brackets is left as it is. */
export function yamlList(path: string, key: string, rules: string[]): Amendment {
  const items = rules.map((rule) => `- ${JSON.stringify(rule)}`)
  const heading = new RegExp(`^\\ufeff?${key}:[ \\t]*(?:#.*)?\\r?\\n`, 'm')
  const remove = (text: string) => {
    const around = aroundPassage(text)
    if (!around) return text
    return heading.test(around[0]) ? around.join('') : closedUp(...around)
  }
  return {
    path,
    encoding: 'utf8',
    remove,
    add(present) {
      const text = remove(present)
      const lineEnd = lineEndOf(text)
      const found = heading.exec(text)
      const at = found ? found.index + found[0].length : 0
      const indent = /^( *)-/m.exec(text.slice(at))?.[1] ?? '  '
      if (!found && new RegExp(`^\\ufeff?(?:["']?${key}["']?:|{)`, 'm').test(text)) return present
      const whole = [`${key}:`, ...items.map((item) => `  ${item}`)]
      const wanted = found
        ? text.slice(0, at) + marked(items, indent, lineEnd) + text.slice(at)
        : appended(text, marked(whole, '', lineEnd), lineEnd)
      // A formatter may have chosen the other quotes.
      return wanted.replaceAll("'", '"') === present.replaceAll("'", '"') ? present : wanted
    },
  }
}

function marked(lines: string[], indent: string, lineEnd: string): string {
  return [START, ...lines, END].map((line) => indent + line + lineEnd).join('')
}

function aroundPassage(text: string): [string, string] | undefined {
  const found = PASSAGE.exec(text)
  return found ? [text.slice(0, found.index), text.slice(found.index + found[0].length)] : undefined
}

export interface ListPlace {
  field: Field
  /** JSON has no comment to mark them with, so ours reach from the first of these to the last. */
  rules: string[]
  /** What the list means when it is absent. */
  implied?: string[]
  /** Those of the formatter which judges this very file. */
  lineWidth?: number
  indent?: string
}

/** A list of strings in a JSON file, which may have comments. */
export function jsonList(path: string, placeIn: (text: string) => ListPlace): Amendment {
  const read = (text: string) => readList(text, placeIn(text.replace('\ufeff', '')))
  return {
    path,
    encoding: 'utf8',
    add(present) {
      const { place, tree, node } = read(present)
      if (present.trim() !== '' && tree?.type !== 'object') return present
      if (node && node.type !== 'array') return present
      const { rules } = place
      const list = read(node ? present : withList(present, place))
      if (list.ours.join() === rules.join()) return present
      return list.replaced([...list.before, ...rules, ...list.after])
    },
    // The list as it was saved, or else the empty object that it is added to.
    findEmpty(text) {
      const { place, node, ours, source } = read(text)
      if (ours.length > 0) return undefined
      return node ? { depth: place.field.length, text: source } : emptyTowards(text, place.field)
    },
    remove(text, _, found) {
      const { place, before, ours, after, replaced, spliced } = read(text)
      if (ours.length === 0) return text
      const rest = [...before, ...after]
      const original = found?.depth === place.field.length ? parseTree(found.text) : undefined
      if (found && original && getNodeValue(original).join() === rest.join()) {
        return spliced(found.text)
      }
      const isOurs = rest.join() === (place.implied ?? []).join()
      return isOurs ? withoutValue(text, place.field, found) : replaced(rest)
    },
  }
}

function withList(text: string, { field, implied = [], indent = '  ' }: ListPlace): string {
  const empty = /^(\s*)(?:{\s*}|$)/.exec(text)
  if (!empty) return withValue(text, field, implied)
  const value = field.reduceRight<unknown>((inner, key) => ({ [key]: inner }), implied)
  return (
    empty[1] +
    JSON.stringify(value, null, indent) +
    (text.trim() ? text.slice(empty[0].length) : '\n')
  )
}

function readList(text: string, place: ListPlace) {
  const { field, rules, lineWidth = 80 } = place
  const tree = parseTree(text.replace('\ufeff', ' '))
  const node = tree && findNodeAtLocation(tree, field)
  const { offset = 0, length = 0, children = [] } = node ?? {}
  const values: string[] = children.map(({ value }) => value)
  const end = values.lastIndexOf(rules.at(-1) ?? '') + 1
  const start = end > 0 ? values.lastIndexOf(rules[0] ?? '', end) : -1
  const [from, to] = start < 0 ? [values.length, values.length] : [start, end]
  const source = text.slice(offset, offset + length)
  const spliced = (list: string) => text.slice(0, offset) + list + text.slice(offset + length)

  /** As Biome and Prettier lay it out: on one line if that fits, else one value on each. */
  const replaced = (wanted: string[]) => {
    const lead = text.slice(text.lastIndexOf('\n', offset) + 1, offset)
    const words = wanted.map((value) => JSON.stringify(value))
    const inline = `[${words.join(', ')}]`
    const hasComments = /\/[/*]/.test(source.replace(/"(?:[^"\\]|\\.)*"/g, ''))
    if (hasComments) return memberByMember(text, field, values, wanted)
    if (`${lead}${inline},`.replaceAll('\t', '  ').length <= lineWidth) return spliced(inline)
    const outer = lineEndOf(text) + /^[ \t]*/.exec(lead)?.[0]
    const inner = outer + (/^(?:\t| +)(?=")/m.exec(text)?.[0] ?? '  ')
    return spliced(`[${inner}${words.join(`,${inner}`)}${outer}]`)
  }
  const [before, ours, after] = [values.slice(0, from), values.slice(from, to), values.slice(to)]
  return { place, tree, node, source, before, ours, after, spliced, replaced }
}

/** Keeps the comments of a list, by changing only what follows the values that stay in place. */
function memberByMember(text: string, field: Field, values: string[], wanted: string[]): string {
  const differing = values.findIndex((value, index) => value !== wanted[index])
  const kept = differing < 0 ? values.length : differing
  const cut = values.slice(kept).reduce((rest) => withoutValue(rest, [...field, kept]), text)
  return wanted.slice(kept).reduce((rest, value) => withValue(rest, [...field, -1], value), cut)
}
