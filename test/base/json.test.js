import { projectWith } from '../support/project.js'
import t from '../support/tap.js'

const CONFIG = '.concorde/config.json'
const project = projectWith(t, { modules: { a: {} } })
const clean = project.read(CONFIG)
const withLine = (line) => clean.replace('{\n', `{\n  ${line}\n`)

function errorFor(content) {
  return project.write({ [CONFIG]: content }).concorde(['modules']).json.error
}

// verifies: scenario.base.misspelt-key
t.test('a fault in a JSON file is named with its line and column', async (t) => {
  const faults = [
    ['"python": "a", "python": "b",', 18, /the key "python" is repeated/],
    ['"python": "c:d", "pyth\\u006fn": "",', 20, /the key "python" is repeated/],
    ['// a comment', 3, /JSON has no comments/],
    ["'python': 'a',", 3, /not a straight double quote/],
    ['“python”: “a”,', 3, /not a straight double quote/],
    ['<<<<<<< HEAD', 3, /merge conflict/],
    ['"python" "a",', 12, /colon expected/],
    ['"python": ["a",],', 18, /a comma comes before/],
    ['"pyton": "a",', 3, /unknown key "pyton"/, /Did you mean python\?/],
    ['"python": 3,', 3, /python must be string/],
    [`"python": ${'['.repeat(5000)}${']'.repeat(5000)},`, 112, /nested over 100 deep/],
  ]
  for (const [line, column, message, remediation = /\w/] of faults) {
    const location = { path: CONFIG, line: 2, column }
    t.match(errorFor(withLine(line)), { code: 'invalid_config', location, message, remediation })
  }
})

t.test('a BOM and CRLF move no position', async (t) => {
  const faulty = withLine('"python": "a",\n  "python": "b",')
  const error = errorFor(faulty)
  t.match(error.location, { line: 3, column: 3 })
  t.strictSame(errorFor(`\ufeff${faulty.replaceAll('\n', '\r\n')}`), error)
})

t.test('colons, quotes and backslashes in strings, and $schema, are no fault', async (t) => {
  t.equal(errorFor(withLine('"$schema": "a:b", "python": "\\":\\\\",')), null)
})

t.test('a file in another encoding is refused as such', async (t) => {
  const error = errorFor(Buffer.from(`\ufeff${clean}`, 'utf16le'))
  t.match(error, { code: 'invalid_encoding', location: { path: CONFIG }, remediation: /UTF-8/ })
})
