/** Splits the lists in a tool's answer into pages. */
import { usageError } from '../../base/errors/refusal.ts'
import { digest } from '../../base/files/digest.ts'
import { isObject } from '../../base/json/json.ts'
import type { Input, Parameters } from '../declaration.ts'

/** About 10,000 tokens. Claude Code refuses an answer of more than 25,000. */
const PAGE_CHARACTERS = 30_000

export const PAGE_PARAMETERS = {
  limit: {
    type: 'number',
    whole: true,
    minimum: 1,
    help: `The most list items to return; by default as many as fit in ${PAGE_CHARACTERS} characters.`,
  },
  cursor: {
    type: 'string',
    help: 'For the next page: the "next_cursor" that follows an answer when there is more.',
  },
} as const satisfies Parameters

export interface Page {
  json: string
  more?: { next_cursor: string; remaining: number }
}

interface Item {
  list: object
  /** For a list that is an object, a pair of key and value. */
  value: unknown
}

/**
 * `lists` are arrays or objects within `answer`. They are paged as if they were one list, in the given
 * order. The rest of the answer is on every page.
 */
export function selectPage(
  answer: unknown,
  lists: object[],
  { limit, cursor }: Input<typeof PAGE_PARAMETERS>,
): Page {
  const items = lists.flatMap((list) =>
    (Array.isArray(list) ? list : Object.entries(list)).map((value) => ({ list, value })),
  )
  const toJsonWith = (shown: Item[]) =>
    JSON.stringify(answer, (_, member) => {
      if (!lists.includes(member)) return member
      const values = shown.filter(({ list }) => list === member).map(({ value }) => value)
      return Array.isArray(member) ? values : Object.fromEntries(values as [string, unknown][])
    })
  const start = cursor === undefined ? 0 : findStart(items, cursor)
  const room = PAGE_CHARACTERS - toJsonWith([]).length
  const end = start + (limit ?? countFitting(items.slice(start), room))
  const next = items[end]
  return {
    json: toJsonWith(items.slice(start, end)),
    more: next && { next_cursor: `${end}-${fingerprintOf(next)}`, remaining: items.length - end },
  }
}

/** A cursor names the next item as well as its position, since items come and go between two calls. */
function findStart(items: Item[], cursor: string): number {
  const [, digits, fingerprint] = /^(\d+)-([0-9a-f]{8})$/.exec(cursor) ?? []
  if (!digits) {
    const remedy = 'Give the "next_cursor" of the previous answer, or no cursor for the first page.'
    throw usageError('"cursor" did not come from this server', remedy)
  }
  const position = Number(digits)
  const isNext = (item: Item | undefined) => item && fingerprintOf(item) === fingerprint
  const moved = isNext(items[position]) ? position : items.findIndex(isNext)
  return moved >= 0 ? moved : position
}

function fingerprintOf({ value }: Item): string {
  // An item with a name is still the same item after its state has changed.
  const name = isObject(value) && (value.id ?? value.run_id ?? value.path)
  return digest(JSON.stringify(name || value)).slice(-8)
}

/** At least one, so that every page makes progress. */
function countFitting(items: Item[], room: number): number {
  let used = 0
  const overflowing = items.findIndex(({ value }) => {
    used += JSON.stringify(value).length + ','.length
    return used > room
  })
  return overflowing < 0 ? items.length : Math.max(1, overflowing)
}
