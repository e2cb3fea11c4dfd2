/** Resolves the conflicts of a JSON file in which both sides have added to the same lists. */
import { isDeepStrictEqual as isSame } from 'node:util'
import { canonicalJson } from '../../../base/files/digest.ts'
import { withValue } from '../../../base/json/edit.ts'
import { type Field, isObject, jsonOrUndefined } from '../../../base/json/json.ts'

class NeedsPerson extends Error {}

/** Returns our text with their changes, in our layout. Undefined if the two sides disagree. */
export function mergeJsonLists(base: string, ours: string, theirs: string): string | undefined {
  const values = [base, ours, theirs].map((text) => jsonOrUndefined(text.replace(/^\ufeff/, '')))
  if (values.includes(undefined)) return undefined
  try {
    return rewrite(ours, [], values[1], mergeValues(values[0], values[1], values[2]))
  } catch (error) {
    if (error instanceof NeedsPerson) return undefined
    throw error
  }
}

/** Undefined stands for a key or an item that is absent. */
function mergeValues(base: unknown, ours: unknown, theirs: unknown): unknown {
  if (isSame(base, theirs) || isSame(ours, theirs)) return ours
  if (isSame(base, ours)) return theirs
  const baseList = base ?? []
  if (Array.isArray(baseList) && Array.isArray(ours) && Array.isArray(theirs)) {
    return mergeLists(baseList, ours, theirs)
  }
  if (!isObject(base) || !isObject(ours) || !isObject(theirs)) throw new NeedsPerson()
  const members = Object.keys({ ...ours, ...theirs }).map((key) => [
    key,
    mergeValues(base[key], ours[key], theirs[key]),
  ])
  return Object.fromEntries(members.filter(([, value]) => value !== undefined))
}

function mergeLists(...lists: [unknown[], unknown[], unknown[]]): unknown[] {
  const hasNames = lists.every((list) => new Set(list.map(nameOf)).size === list.length)
  const keyOf = hasNames ? nameOf : canonicalJson
  const [base, ours, theirs] = lists.map(
    (list) => new Map(list.map((item) => [keyOf(item), item])),
  ) as [Map<string, unknown>, Map<string, unknown>, Map<string, unknown>]
  // If one side replaced an item, keeping both sides' items could keep what it meant to remove.
  if ([...base.keys()].some((key) => !ours.has(key) || !theirs.has(key))) throw new NeedsPerson()
  const keys = [...new Set([...ours.keys(), ...theirs.keys()])]
  if ([ours, theirs].every((side) => isSorted([...side.keys()]))) keys.sort()
  return keys.map((key) => mergeValues(base.get(key), ours.get(key), theirs.get(key)))
}

/** What tells an item of a Spec's list from the others. */
function nameOf(item: unknown): string {
  const name = isObject(item) ? (item.id ?? item.target) : item
  return typeof name === 'string' ? name : canonicalJson(item)
}

function isSorted(keys: string[]): boolean {
  return isSame(keys, keys.toSorted())
}

/** Changes as little of `text` as it can, so that the user's layout stays. */
function rewrite(text: string, field: Field, from: unknown, to: unknown): string {
  if (isSame(from, to)) return text
  if (isObject(from) && isObject(to)) {
    return Object.keys({ ...from, ...to }).reduce(
      (edited, key) => rewrite(edited, [...field, key], from[key], to[key]),
      text,
    )
  }
  if (!Array.isArray(from) || !Array.isArray(to) || from.length !== to.length) {
    return withValue(text, field, to)
  }
  return to.reduce<string>(
    (edited, item, index) => rewrite(edited, [...field, index], from[index], item),
    text,
  )
}
