/** Gives a JSON file a new value, and keeps the text of all that stays the same. */
import { getNodeValue, type Node, parseTree } from 'jsonc-parser'
import { lineEndOf } from './edit.ts'
import { isObject } from './json.ts'

interface Source {
  text: string
  lineEnd: string
  /** One level of indentation. Undefined in a file of one line. */
  unit: string | undefined
}

/** A member of the new object or array, and the old member whose text it can reuse. */
interface Member {
  key?: string
  value: unknown
  old?: Node
}

/** `text` must be valid JSON. It may have a BOM. */
export function withNewValue(text: string, value: unknown): string {
  const root = parseTree(text.replace(/^\ufeff/, ' ')) as Node
  const source = { text, lineEnd: lineEndOf(text), unit: /^(?:\t| +)(?=["{])/m.exec(text)?.[0] }
  const plain = JSON.parse(JSON.stringify(value))
  return text.slice(0, root.offset) + rewrite(source, root, plain) + text.slice(endOf(root))
}

function rewrite(source: Source, node: Node, value: unknown): string {
  const { text } = source
  if (textOf(node) === JSON.stringify(value)) return text.slice(node.offset, endOf(node))
  const old = node.children ?? []
  const members = pairMembers(node, value)
  const [first, second] = old
  if (!first || !members?.length) return layOut(source, value, indentAt(text, node.offset))

  const opening = text.slice(node.offset, first.offset)
  const isBroken = opening.includes('\n')
  const comma = isBroken ? `,${opening.slice(1)}` : source.unit ? ', ' : ','
  const separator = second ? text.slice(endOf(first), second.offset) : comma
  const last = old.at(-1) as Node
  // A new item is written on one line if the item before it is.
  const isOnOneLine = !text.slice(last.offset, endOf(last)).includes('\n')
  const indent = !isBroken || (node.type === 'array' && isOnOneLine) ? undefined : first.offset
  const written = members.map(({ key, value, old }) => {
    const inner = key === undefined ? old : old?.children?.[1]
    if (old && inner) return text.slice(old.offset, inner.offset) + rewrite(source, inner, value)
    const name = key === undefined ? '' : `${JSON.stringify(key)}:${source.unit ? ' ' : ''}`
    return name + layOut(source, value, indent === undefined ? undefined : indentAt(text, indent))
  })
  return opening + written.join(separator) + text.slice(endOf(last), endOf(node))
}

/** Undefined unless the old and the new value are both objects or both arrays. */
function pairMembers({ type, children = [] }: Node, value: unknown): Member[] | undefined {
  if (type === 'array' && Array.isArray(value)) return pairItems(children, value)
  if (type !== 'object' || !isObject(value)) return undefined
  const byKey = new Map(children.map((each) => [each.children?.[0]?.value, each]))
  const members = Object.keys(value).map((key) => ({ key, value: value[key], old: byKey.get(key) }))
  const placeOf = ({ old }: Member) => old?.offset ?? Number.MAX_SAFE_INTEGER
  return members.sort((left, right) => placeOf(left) - placeOf(right))
}

/** An item that is not among the old ones is taken for an edit of the first old one that is left. */
function pairItems(old: Node[], values: unknown[]): Member[] {
  const byText = new Map(old.map((node) => [textOf(node), node]))
  const same = values.map((value) => byText.get(JSON.stringify(value)))
  const reused = new Set(same)
  const left = old.filter((node) => !reused.has(node))
  return values.map((value, index) => ({ value, old: same[index] ?? left.shift() }))
}

/** With no `indent`, the value is written on one line. */
function layOut({ unit, lineEnd }: Source, value: unknown, indent: string | undefined): string {
  if (unit === undefined) return JSON.stringify(value)
  const broken = JSON.stringify(value, null, unit)
  if (indent !== undefined) return broken.replaceAll('\n', lineEnd + indent)
  return broken.replace(/(?<=\[)\n\s*|\n\s*(?=\])/g, '').replace(/\n\s*/g, ' ')
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? ''
}

function textOf(node: Node): string {
  return JSON.stringify(getNodeValue(node))
}

function endOf({ offset, length }: Node): number {
  return offset + length
}
