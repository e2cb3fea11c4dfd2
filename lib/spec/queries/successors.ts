/** What has become of the ids of a Module that was renamed, merged or removed. Its heir lists it in `formerly`. */
import { mapFormerIds } from '../../base/project/former-ids.ts'
import type { Specs } from '../load/model.ts'

const DOTTED_WORD = /(?<![\w./-])[a-z][\w-]*(?:\.[\w-]+)+/g

/** The present id of each former Module. */
export function findSuccessors({ modules }: Specs): Map<string, string> {
  return mapFormerIds([...modules.values()].map(({ id, block }) => ({ ...block, id })))
}

/** The new id of each Module that a change renames, merges or removes. */
export function findSuccessorsSince(before: Specs, after: Specs): Map<string, string> {
  return new Map([...findSuccessors(after)].filter(([former]) => before.modules.has(former)))
}

/** The old id of each Module that a change only renames, by its new id. */
export function findFormerIds(before: Specs, after: Specs): Map<string, string> {
  const renamed = [...findSuccessorsSince(before, after)].filter(
    ([, id]) => !before.modules.has(id),
  )
  return new Map(renamed.map(([former, id]) => [id, former]))
}

/** Makes texts from before and after a change comparable: each id reads as if it were named for its present Module. */
export function normalizeIds(text: string, successors: Map<string, string>): string {
  if (successors.size === 0) return text
  const rename = (id: string, [from, to]: [string, string]) => {
    // The new name may start with the old one.
    const isRenamed = to.length > from.length && suffixOf(id, to) !== undefined
    return isRenamed ? id : renameId(id, from, to, () => false)
  }
  return replaceIds(text, (id) => [...successors].reduce(rename, id))
}

/**
 * `req.tax.rounded` becomes `req.billing.rounded`, or `req.billing.tax.rounded` if that is taken. An id
 * that is not named for the Module `from` stays, and so does one that has no free new name.
 */
export function renameId(id: string, from: string, to: string, isTaken: (id: string) => boolean) {
  const rest = suffixOf(id, from)
  if (rest === undefined || nameOf(from) === nameOf(to)) return id
  const start = `${kindOf(id)}.${nameOf(to)}`
  return [start + rest, `${start}.${nameOf(from)}${rest}`].find((each) => !isTaken(each)) ?? id
}

/** Whether one or more calls of `renameId` could have made `now` of `id`. */
export function mayBeRenamed(id: string, from: string, now: string): boolean {
  const rest = suffixOf(id, from)
  return rest !== undefined && kindOf(id) === kindOf(now) && now.endsWith(rest)
}

/** Replaces whole ids, and never the start of a longer one. */
export function replaceIds(text: string, replace: (id: string) => string): string {
  return text.replace(DOTTED_WORD, replace)
}

function suffixOf(id: string, module: string): string | undefined {
  const start = `${kindOf(id)}.${nameOf(module)}`
  return id === start || id.startsWith(`${start}.`) ? id.slice(start.length) : undefined
}

function kindOf(id: string): string {
  return id.replace(/\..*/, '')
}

function nameOf(module: string): string {
  return module.replace(/^module\./, '')
}
