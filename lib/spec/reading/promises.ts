import { isObject, jsonOrUndefined } from '../../base/json/json.ts'
import { withoutHeadingId } from './anchors.ts'
import type { Block } from './markdown.ts'

export const CONTRACT_FENCE = 'concorde-contract'

const PROMISE_HEADING = /^((req|scenario)\.\S+)\s+[—–-](?:\s+(.*))?$/s

/** A requirement, scenario or contract as a reading declares it, whether or not it is well made. */
export interface SpecPromise {
  kind: 'requirement' | 'scenario' | 'contract'
  id: string
  /** Empty for a contract. */
  title: string
  /** Its heading, or its fence. */
  block: Block
  /** What follows a heading, up to the next one of its level or a higher one. */
  body: Block[]
  /** For a contract: the JSON in its fence. */
  contract?: Record<string, unknown>
}

export function findPromises(blocks: Block[]): SpecPromise[] {
  const promises: SpecPromise[] = []
  blocks.forEach((block, index) => {
    if (block.kind === 'fence' && block.info === CONTRACT_FENCE) promises.push(...contractIn(block))
    const heading =
      block.level >= 2 && block.level <= 5 && PROMISE_HEADING.exec(withoutHeadingId(block.content))
    if (!heading) return
    const { 1: id = '', 2: prefix, 3: title = '' } = heading
    const kind = prefix === 'req' ? 'requirement' : 'scenario'
    promises.push({ kind, id, title, block, body: bodyOf(blocks, index, block.level) })
  })
  return promises
}

function bodyOf(blocks: Block[], heading: number, level: number): Block[] {
  let end = heading + 1
  const goesOn = (next?: Block) => next && !(next.kind === 'heading' && next.level <= level)
  while (goesOn(blocks[end])) end++
  return blocks.slice(heading + 1, end)
}

function contractIn(block: Block): SpecPromise[] {
  const contract = jsonOrUndefined(block.content)
  if (!isObject(contract) || typeof contract.id !== 'string') return []
  return [{ kind: 'contract', id: contract.id, title: '', block, body: [], contract }]
}
