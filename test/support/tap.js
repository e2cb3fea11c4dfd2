/**
 * Every test imports tap from here. tap's own `has` and `match` pass too easily: `[]` matches any
 * array, `null` a missing key, and `'valid'` matches `'invalid'`. Its `same` takes `0` for `''`,
 * and its `ok` any promise. This file replaces them, in the file's root test and all tests below it.
 */
import { inspect } from 'node:util'
import root from 'tap'
import { listDifferences } from './differences.js'

/** tap's other comparisons, which are loose in the same ways. */
const REMOVED = [
  ...['notHas', 'notHasStrict', 'resolveMatch'],
  ...['matchOnly', 'matchOnlyStrict', 'matchStrict'],
  ...['notMatchOnly', 'notMatchOnlyStrict', 'notMatchStrict'],
]

replaceAssertions(root)
root.beforeEach(replaceAssertions)

export default root

function replaceAssertions(t) {
  const { ok, notOk, throws, rejects } = t
  t.same = t.strictSame
  t.notSame = t.strictNotSame

  t.has = function has(found, wanted, message = 'should have the given fields') {
    return report(has, listDifferences(found, wanted), message)
  }
  t.match = function match(found, wanted, message = 'should match') {
    return report(match, listDifferences(found, asPattern(wanted), { searchProse: true }), message)
  }
  t.notMatch = function notMatch(text, unwanted, message = 'should not match') {
    const isClear = typeof text === 'string' && text.search(asPattern(unwanted)) < 0
    return report(
      notMatch,
      isClear ? [] : [`${text} should be a text without ${unwanted}`],
      message,
    )
  }
  t.ok = function isTrue(value, ...rest) {
    t.currentAssert = isTrue
    return ok(requireBoolean(value), ...rest)
  }
  t.notOk = function isFalse(value, ...rest) {
    t.currentAssert = isFalse
    return notOk(requireBoolean(value), ...rest)
  }
  t.throws = (action, wanted, ...rest) => throws(action, requireErrorPattern(wanted), ...rest)
  t.rejects = (action, wanted, ...rest) => rejects(action, requireErrorPattern(wanted), ...rest)
  t.hasStrict = t.has
  for (const name of REMOVED) {
    t[name] = () => t.fail(`t.${name} is too loose: use t.has, t.match, t.notMatch or t.same`)
  }

  function report(assertion, differences, message) {
    // tap then names the test's line as the place of a failure.
    t.currentAssert = assertion
    return differences.length === 0 ? t.pass(message) : t.fail(message, { differences })
  }
}

/** A string that is the whole expectation is searched for. The empty one means itself. */
function asPattern(wanted) {
  if (typeof wanted !== 'string') return wanted
  return new RegExp(wanted === '' ? '^$' : wanted.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
}

/** A promise or an empty array would always count as true, and a misspelt key as false. */
function requireBoolean(value) {
  if (typeof value === 'boolean') return value
  throw new TypeError(`t.ok and t.notOk take true or false, and were given ${inspect(value)}`)
}

/** Without one, a typing mistake in the test would count as the expected error. */
function requireErrorPattern(wanted) {
  if (typeof wanted === 'object' && wanted !== null) return wanted
  throw new TypeError('say which error is expected, with a regular expression or an object')
}
