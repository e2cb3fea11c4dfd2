import {
  applyEdits,
  type Edit,
  type FormattingOptions,
  findNodeAtLocation,
  format,
  modify,
  parseTree,
} from 'jsonc-parser'
import type { Field } from './json.ts'

const BOM = '\ufeff'

/** A JSON file's text with one value set, in the manner in which it was saved. -1 adds to an array. */
export function withValue(text: string, field: Field, value: unknown): string {
  const bom = text.startsWith(BOM) ? BOM : ''
  const json = text.slice(bom.length)
  const formattingOptions = formattingOf(json)
  const [plain] = modify(json, field, value, {})
  if (formattingOptions && plain?.content.startsWith(',')) {
    return bom + withLastMember(json, plain, formattingOptions)
  }
  return bom + applyEdits(json, modify(json, field, value, { formattingOptions }))
}

/** `modify` would also lay out anew the line of the member before, which is the user's. */
function withLastMember(json: string, { offset, content }: Edit, options: FormattingOptions) {
  const [before, after] = [json.slice(0, offset), json.slice(offset)]
  if (!/^\s*\n/.test(after)) return before + content + after
  const indent = /^[ \t]*/.exec(before.slice(before.lastIndexOf('\n') + 1))?.[0]
  const line = indent + content.slice(1)
  const laidOut = applyEdits(line, format(line, { offset: 0, length: line.length }, options))
  return `${before},${options.eol}${laidOut}${after}`
}

/** An object or array with no member, or a file with no value, as it was saved. */
export interface Empty {
  /** How many keys lead to it. */
  depth: number
  text: string
}

/** The empty one on the way to `field`, if there is one. */
export function emptyTowards(text: string, field: Field): Empty | undefined {
  const tree = parseTree(text.replace(BOM, ' '))
  if (!tree) return { depth: 0, text }
  for (let depth = 0; depth <= field.length; depth++) {
    const node = findNodeAtLocation(tree, field.slice(0, depth))
    if (node?.children?.length === 0) {
      return { depth, text: text.slice(node.offset, node.offset + node.length) }
    }
  }
  return undefined
}

/** The text without one value, and without each object or array that held nothing else, up to `kept`. */
export function withoutValue(text: string, field: Field, kept?: Empty): string {
  const tree = parseTree(text.replace(BOM, ' '))
  const node = tree && findNodeAtLocation(tree, field)
  const member = node?.parent?.type === 'property' ? node.parent : node
  const holder = member?.parent
  if (!member || !holder?.children) return text
  const index = holder.children.indexOf(member)
  const [previous, next] = [holder.children[index - 1], holder.children[index + 1]]
  const cut = (from: number, to: number) => text.slice(0, from) + text.slice(to)
  if (previous) return cut(previous.offset + previous.length, member.offset + member.length)
  if (next) return cut(member.offset, next.offset)
  if (kept?.depth === field.length - 1) {
    if (kept.text.trim() === '') return kept.text
    return text.slice(0, holder.offset) + kept.text + text.slice(holder.offset + holder.length)
  }
  return field.length > 1
    ? withoutValue(text, field.slice(0, -1), kept)
    : cut(holder.offset + 1, holder.offset + holder.length - 1)
}

export function lineEndOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n'
}

/** The file's own indentation. One that has none, such as a single line, gets none. */
function formattingOf(json: string): FormattingOptions | undefined {
  const indent = /^(?:\t| +)(?=")/m.exec(json)?.[0]
  if (indent === undefined) return undefined
  return { insertSpaces: indent !== '\t', tabSize: indent.length, eol: lineEndOf(json) }
}
