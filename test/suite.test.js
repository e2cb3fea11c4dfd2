/** The suite's own assertions and runner. */
import { join } from 'node:path'
import { CHECKOUT } from './support/concorde.js'
import { chooseQuick, sortSlowestFirst } from './support/costs.js'
import { Project } from './support/project.js'
import t from './support/tap.js'

const PASSING = [
  't.has({ a: [{ b: 1, c: 2 }], d: 3 }, { a: [{ b: 1 }], e: undefined })',
  't.has({ a: [1, 2] }, { a: { length: 2, 0: 1 } })',
  "t.has({ a: 'text', b: 0 }, { a: /^te/, b: Number })",
  "t.match({ detail: 'the file is missing' }, { detail: 'is missing' })",
  "t.match('a.b.c', 'a.b')",
  "t.notMatch('axb', 'a.b')",
  't.same([0], [0])',
  't.ok(true); t.notOk(false)',
  "t.rejects(Promise.reject(new Error('refused')), /refused/)",
]

const FAILING = [
  't.has({ a: [1] }, { a: [] })',
  't.has({ a: [1, 2] }, { a: [1] })',
  't.has({ a: { b: 1 } }, { a: {} })',
  't.has({}, { a: null })',
  't.has({ a: 1 }, { a: undefined })',
  "t.has({ a: 'two words' }, { a: 'two' })",
  't.has({ a: NaN }, { a: Number })',
  "t.match({ status: 'invalid' }, { status: 'valid' })",
  "t.match({ a: 'some text' }, { a: '' })",
  "t.match('text', '')",
  't.match(undefined, /undefined/)',
  "t.notMatch('a text', /text/)",
  "t.notMatch(undefined, 'text')",
  "t.same([0], [''])",
  't.ok(false)',
  't.ok(Promise.resolve(false))',
  't.ok([])',
  't.notOk(true)',
  't.notOk({}.misspelt)',
  't.throws(() => misspelt())',
  't.rejects(Promise.resolve(), /refused/)',
  't.matchOnly({}, {})',
  'for (const each of []) t.fail(each)',
]

t.test('the quick tier has the new files, and the cheapest that fit into a minute', async (t) => {
  const costs = { slow: 31, cheap: 1, middling: 30, deleted: 2 }
  const files = ['slow', 'new', 'cheap', 'middling']
  t.same(chooseQuick(files, costs), ['cheap', 'middling', 'new'])
  t.same(sortSlowestFirst(files, costs), ['new', 'slow', 'middling', 'cheap'])
})

t.test('a test fails if its expectation is too loose, or if it asserts nothing', async (t) => {
  const tests = [...PASSING, ...FAILING].map(
    (code, index) => `t.test('outer', async (t) => t.test('${index}', async (t) => { ${code} }))`,
  )
  const project = new Project(t).write({
    'cases.mjs': [`import t from '${join(CHECKOUT, 'test/support/tap.js')}'`, ...tests].join('\n'),
  })
  const { status, stdout } = project.run([
    'node',
    join(CHECKOUT, 'test/support/suite.js'),
    'cases.mjs',
  ])
  const failed = [...stdout.matchAll(/✗ outer > (\d+)/g)].map(([, index]) => index)
  t.same(
    [...new Set(failed)].map((index) => [...PASSING, ...FAILING][index]),
    FAILING,
  )
  t.match(stdout, `\n${PASSING.length} passed, ${FAILING.length} failed\n`)
  t.equal(status, 1)
})
