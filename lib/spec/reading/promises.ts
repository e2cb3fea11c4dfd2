import { isObject, jsonOrUndefined } from '../../base/json.ts'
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

export function promisesIn(blocks: Block[]): SpecPromise[] {
  return blocks.flatMap((block, index): SpecPromise[] => {
    if (block.kind === 'fence') return block.info === CONTRACT_FENCE ? contractIn(block) : []
    if (block.level < 2 || block.level > 5) return []
    const [, id, prefix, title = ''] = PROMISE_HEADING.exec(withoutHeadingId(block.content)) ?? []
    if (id === undefined) return []
    let end = index + 1
    const goesOn = (next?: Block) => next && !(next.kind === 'heading' && next.level <= block.level)
    while (goesOn(blocks[end])) end++
    const kind = prefix === 'req' ? 'requirement' : 'scenario'
    return [{ kind, id, title, block, body: blocks.slice(index + 1, end) }]
  })
}

function contractIn(block: Block): SpecPromise[] {
  const contract = jsonOrUndefined(block.content)
  if (!isObject(contract) || typeof contract.id !== 'string') return []
  return [{ kind: 'contract', id: contract.id, title: '', block, body: [], contract }]
}
