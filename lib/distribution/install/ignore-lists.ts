/** Adds Concorde's rules to another tool's ignore list, which may be plain lines, YAML or JSON. */
import { findNodeAtLocation, getNodeValue, parseTree } from 'jsonc-parser'
import { emptyTowards, lineEndOf, withoutValue, withValue } from '../../base/json/edit.ts'
import type { Field } from '../../base/json/json.ts'
import { appendBlock, joinAroundRemovedBlock, type UserFileEdit } from './user-files.ts'

const [START, END] = ['# concorde:start', '# concorde:end']
const MARKED_BLOCK = new RegExp(`^[ \\t]*${START}\\b[^]*?${END}[ \\t]*(?:\\r?\\n|$)`, 'm')

/** A file of lines in which `#` begins a comment, such as .gitignore. */
export function createRuleLinesEdit(path: string, rules: string[]): UserFileEdit {
  return {
    path,
    encoding: 'latin1',
    add(text) {
      const lineEnd = lineEndOf(text)
      const block = Buffer.from(wrapInMarkers(rules, '', lineEnd)).toString('latin1')
      const around = splitAroundBlock(text)
      return around ? around.join(block) : appendBlock(text, block, lineEnd)
    },
    remove(text) {
      const around = splitAroundBlock(text)
      return around ? joinAroundRemovedBlock(...around) : text
    },
  }
}

/** A list at the top level of a YAML file. One that is written in brackets is left as it is. */
export function createYamlListEdit(path: string, key: string, rules: string[]): UserFileEdit {
  const items = rules.map((rule) => `- ${JSON.stringify(rule)}`)
  const heading = new RegExp(`^\\ufeff?${key}:[ \\t]*(?:#.*)?\\r?\\n`, 'm')
  const remove = (text: string) => {
    const around = splitAroundBlock(text)
    if (!around) return text
    return heading.test(around[0]) ? around.join('') : joinAroundRemovedBlock(...around)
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
        ? text.slice(0, at) + wrapInMarkers(items, indent, lineEnd) + text.slice(at)
        : appendBlock(text, wrapInMarkers(whole, '', lineEnd), lineEnd)
      // A formatter may have chosen the other quotes.
      return wanted.replaceAll("'", '"') === present.replaceAll("'", '"') ? present : wanted
    },
  }
}

function wrapInMarkers(lines: string[], indent: string, lineEnd: string): string {
  return [START, ...lines, END].map((line) => indent + line + lineEnd).join('')
}

function splitAroundBlock(text: string): [string, string] | undefined {
  const found = MARKED_BLOCK.exec(text)
  return found ? [text.slice(0, found.index), text.slice(found.index + found[0].length)] : undefined
}

export interface JsonListSpec {
  field: Field
  /** JSON has no comments to use as markers, so the first and the last rule mark which are Concorde's. */
  rules: string[]
  /** What the list means when it is absent. */
  implied?: string[]
  /** The settings of the formatter that checks this file. */
  lineWidth?: number
  indent?: string
}

/** A list of strings in a JSON file, which may have comments. */
export function createJsonListEdit(
  path: string,
  describeList: (text: string) => JsonListSpec,
): UserFileEdit {
  const read = (text: string) => readList(text, describeList(text.replace('\ufeff', '')))
  return {
    path,
    encoding: 'utf8',
    add(present) {
      const { spec, tree, node } = read(present)
      if (present.trim() !== '' && tree?.type !== 'object') return present
      if (node && node.type !== 'array') return present
      const { rules } = spec
      const list = read(node ? present : addEmptyList(present, spec))
      if (list.ours.join() === rules.join()) return present
      return list.replaceValues([...list.before, ...rules, ...list.after])
    },
    // The list as it was saved, or else the empty object that it is added to.
    findEmpty(text) {
      const { spec, node, ours, source } = read(text)
      if (ours.length > 0) return undefined
      return node ? { depth: spec.field.length, text: source } : emptyTowards(text, spec.field)
    },
    remove(text, _, found) {
      const { spec, before, ours, after, replaceValues, replaceSource } = read(text)
      if (ours.length === 0) return text
      const rest = [...before, ...after]
      const original = found?.depth === spec.field.length ? parseTree(found.text) : undefined
      if (found && original && getNodeValue(original).join() === rest.join()) {
        return replaceSource(found.text)
      }
      const isOurs = rest.join() === (spec.implied ?? []).join()
      return isOurs ? withoutValue(text, spec.field, found) : replaceValues(rest)
    },
  }
}

function addEmptyList(text: string, { field, implied = [], indent = '  ' }: JsonListSpec): string {
  const empty = /^(\s*)(?:{\s*}|$)/.exec(text)
  if (!empty) return withValue(text, field, implied)
  const value = field.reduceRight<unknown>((inner, key) => ({ [key]: inner }), implied)
  return (
    empty[1] +
    JSON.stringify(value, null, indent) +
    (text.trim() ? text.slice(empty[0].length) : '\n')
  )
}

function readList(text: string, spec: JsonListSpec) {
  const { field, rules, lineWidth = 80 } = spec
  const tree = parseTree(text.replace('\ufeff', ' '))
  const node = tree && findNodeAtLocation(tree, field)
  const { offset = 0, length = 0, children = [] } = node ?? {}
  const values: string[] = children.map(({ value }) => value)
  const end = values.lastIndexOf(rules.at(-1) ?? '') + 1
  const start = end > 0 ? values.lastIndexOf(rules[0] ?? '', end) : -1
  const [from, to] = start < 0 ? [values.length, values.length] : [start, end]
  const source = text.slice(offset, offset + length)
  const replaceSource = (list: string) => text.slice(0, offset) + list + text.slice(offset + length)

  /** As Biome and Prettier lay it out: on one line if that fits, else one value on each. */
  const replaceValues = (wanted: string[]) => {
    const lead = text.slice(text.lastIndexOf('\n', offset) + 1, offset)
    const words = wanted.map((value) => JSON.stringify(value))
    const inline = `[${words.join(', ')}]`
    const hasComments = /\/[/*]/.test(source.replace(/"(?:[^"\\]|\\.)*"/g, ''))
    if (hasComments) return replaceMembersOneByOne(text, field, values, wanted)
    if (`${lead}${inline},`.replaceAll('\t', '  ').length <= lineWidth) return replaceSource(inline)
    const outer = lineEndOf(text) + /^[ \t]*/.exec(lead)?.[0]
    const inner = outer + (/^(?:\t| +)(?=")/m.exec(text)?.[0] ?? '  ')
    return replaceSource(`[${inner}${words.join(`,${inner}`)}${outer}]`)
  }
  const [before, ours, after] = [values.slice(0, from), values.slice(from, to), values.slice(to)]
  return {
    spec,
    tree,
    node,
    source,
    before,
    ours,
    after,
    replaceSource,
    replaceValues,
  }
}

/** Keeps the comments of a list, by changing only what follows the values that stay in place. */
function replaceMembersOneByOne(
  text: string,
  field: Field,
  values: string[],
  wanted: string[],
): string {
  const differing = values.findIndex((value, index) => value !== wanted[index])
  const kept = differing < 0 ? values.length : differing
  const cut = values.slice(kept).reduce((rest) => withoutValue(rest, [...field, kept]), text)
  return wanted.slice(kept).reduce((rest, value) => withValue(rest, [...field, -1], value), cut)
}
