import {
  applyEdits,
  type Edit,
  type FormattingOptions,
  findNodeAtLocation,
  format,
  modify,
  type Node,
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

/** `modify` would also lay out anew the line of the member before, and take its comment away from it. */
function withLastMember(json: string, { offset, content }: Edit, options: FormattingOptions) {
  const before = json.slice(0, offset)
  const gap = /^[\s,]*/.exec(blankComments(json).slice(offset))?.[0] ?? ''
  const comments = json.slice(offset, offset + gap.length).trimEnd()
  const after = json.slice(offset + comments.length)
  if (!/^\s*\n/.test(after)) return before + content + json.slice(offset)
  const indent = /^[ \t]*/.exec(before.slice(before.lastIndexOf('\n') + 1))?.[0]
  const line = indent + content.slice(1)
  const laidOut = applyEdits(line, format(line, { offset: 0, length: line.length }, options))
  const [comma, trailingComma] = gap.includes(',') ? ['', ','] : [',', '']
  return `${before}${comma}${comments}${options.eol}${laidOut}${trailingComma}${after}`
}

/** The text with spaces in place of its comments, so that everything else stays where it is. */
export function blankComments(text: string): string {
  return text.replace(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, (token) =>
    token.startsWith('"') ? token : token.replace(/./g, ' '),
  )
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

/** The text without one value, and without each object or array that held nothing else, up to `kept`. Comments stay. */
export function withoutValue(text: string, field: Field, kept?: Empty): string {
  const tree = parseTree(text.replace(BOM, ' '))
  const node = tree && findNodeAtLocation(tree, field)
  const member = node?.parent?.type === 'property' ? node.parent : node
  const holder = member?.parent
  if (!member || !holder?.children) return text
  const index = holder.children.indexOf(member)
  const [previous, next] = [holder.children[index - 1], holder.children[index + 1]]
  const cut = (from: number, to: number) => text.slice(0, from) + text.slice(to)
  const from = previous ? previous.offset + previous.length : holder.offset + 1
  const to = next ? next.offset : holder.offset + holder.length - 1
  const around = text.slice(from, member.offset) + text.slice(member.offset + member.length, to)
  const isRestored = holder.children.length === 1 && kept?.depth === field.length - 1
  const comments = around.replace(/\s/g, '')
  if (comments.includes('/') && !(isRestored && kept.text.replace(/\s/g, '').includes(comments))) {
    return withoutCommentedMember(text, member, from)
  }
  if (previous) return cut(previous.offset + previous.length, member.offset + member.length)
  if (next) return cut(member.offset, next.offset)
  if (kept?.depth === field.length - 1) {
    if (blankComments(kept.text).trim() === '') return kept.text
    return text.slice(0, holder.offset) + kept.text + text.slice(holder.offset + holder.length)
  }
  return field.length > 1
    ? withoutValue(text, field.slice(0, -1), kept)
    : cut(holder.offset + 1, holder.offset + holder.length - 1)
}

/** Removes the member's line and one comma. `from` is where the member before it ends. */
function withoutCommentedMember(text: string, { offset, length }: Node, from: number): string {
  const plain = blankComments(text)
  const end = offset + length
  const nextComma = /^\s*,/.exec(plain.slice(end))?.[0].length
  const comma = nextComma ? end + nextComma - 1 : from + plain.slice(from, offset).indexOf(',')
  const dropComma = (start: number, stop: number) =>
    comma >= Math.max(from, start) && comma < stop
      ? text.slice(start, comma) + text.slice(comma + 1, stop)
      : text.slice(start, stop)
  const [before, after] = [dropComma(0, offset), dropComma(end, text.length)]
  return (/^[ \t]*\r?\n/.test(after) ? before.trimEnd() : before) + after
}

export function lineEndOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n'
}

/** The file's own indentation. One that has none, such as a single line, gets none. */
function formattingOf(json: string): FormattingOptions | undefined {
  const indent = /^(?:\t| +)(?=")/m.exec(blankComments(json))?.[0]
  if (indent === undefined) return undefined
  return { insertSpaces: indent !== '\t', tabSize: indent.length, eol: lineEndOf(json) }
}
