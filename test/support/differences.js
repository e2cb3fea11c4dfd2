/** Compares a value with what a test expects of it. */
import { inspect, isDeepStrictEqual } from 'node:util'

const IS_OF_TYPE = new Map([
  [String, (value) => typeof value === 'string'],
  [Number, Number.isFinite],
  [Boolean, (value) => typeof value === 'boolean'],
  [Array, Array.isArray],
  [Object, isObject],
])

/**
 * Lists where `found` differs from `wanted`, one line for each place.
 *
 * - An object names some of the keys, and `undefined` there means that the key has no value.
 *   `{}` would name none, so it means an empty object.
 * - An array names every element, in order. `{ length: 3, 0: first }` names only some of them.
 * - A regular expression matches a string. `String`, `Number`, `Boolean`, `Array` and `Object`
 *   match any value of that type.
 * - With `searchProse`, a string may be a part of a text of several words, such as an error's detail.
 *   One word, such as a code or a path, must still be equal.
 * - Anything else means itself.
 */
export function listDifferences(found, wanted, { searchProse = false, path = 'value' } = {}) {
  const unless = (fits, what = show(wanted)) =>
    fits ? [] : [`${path} is ${show(found)}, and should be ${what}`]
  const below = (step) =>
    Object.entries(wanted).flatMap(([key, each]) =>
      listDifferences(found[key], each, { searchProse, path: step(key) }),
    )

  if (IS_OF_TYPE.has(wanted)) return unless(IS_OF_TYPE.get(wanted)(found), `any ${wanted.name}`)
  if (wanted instanceof RegExp)
    return unless(typeof found === 'string' && found.search(wanted) >= 0)
  if (searchProse && isProse(found) && typeof wanted === 'string' && wanted !== '') {
    return unless(found.includes(wanted), `a text with ${show(wanted)}`)
  }
  if (Array.isArray(wanted)) {
    if (!Array.isArray(found) || found.length !== wanted.length) {
      return unless(false, `an array of ${wanted.length}: ${show(wanted)}`)
    }
    return below((index) => `${path}[${index}]`)
  }
  if (wanted?.constructor !== Object) return unless(isDeepStrictEqual(found, wanted))
  if (!isObject(found) && !(Array.isArray(found) && 'length' in wanted)) return unless(false)
  if (Object.keys(wanted).length === 0) return unless(Object.keys(found).length === 0)
  return below((key) => `${path}.${key}`)
}

function isProse(value) {
  return typeof value === 'string' && /\S\s+\S/.test(value)
}

function isObject(value) {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

function show(value) {
  return inspect(value, { depth: 5, breakLength: 100 })
}
