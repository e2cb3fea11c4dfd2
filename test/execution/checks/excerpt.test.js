import { join } from 'node:path'
import { importTypeScript } from '../../support/source.js'
import t from '../../support/tap.js'

const { readExcerpt } = await importTypeScript('lib/kernel/checks/excerpt.ts')

const excerpt = (t, text) => readExcerpt(join(t.testdir({ log: text }), 'log'), 3000)
const repeated = (length, lineOf) => Array.from({ length }, (_, n) => `${lineOf(n)}\n`).join('')
const noise = (length) => repeated(length, (n) => `Error: logged on purpose ${n}`)

/** How each tool reports a failure. Every line with CAUSE must be shown. */
const REPORTS = {
  tap: "not ok 3 - adds\n  ---\n  duration_ms: 2\n  location: 'a.js:2:3'\n  actual: 'CAUSE'\n  ...",
  'node:test': "✖ adds (2.1ms)\n  AssertionError [ERR_ASSERTION]: 'CAUSE' == 'x'",
  ava: "  adds\n\n  a.js:2\n\n  Difference (- actual, + expected):\n\n  - 'CAUSE'\n  + 'x'",
  jest: '  ● adds\n\n    expect(received).toBe(expected)\n\n    Expected: "x"\n    Received: "CAUSE"',
  vitest: " FAIL  a.spec.js > adds\nAssertionError: expected 'CAUSE' to be 'x'",
  mocha: "  1 failing\n\n  1) adds:\n\n      AssertionError [ERR_ASSERTION]: 'CAUSE' == 'x'",
  pytest:
    '______ test_CAUSE ______\n\n    def test_adds():\n>       assert f() == 1\nE       assert CAUSE == 1',
  go: `=== RUN   TestA/b\n    a_test.go:3: CAUSE\n${repeated(200, (n) => `=== RUN   TestA/c${n}`)}--- FAIL: TestA (0.02s)\n    --- FAIL: TestA/b (0.00s)`,
  cargo: "---- adds stdout ----\n\nthread 'adds' panicked at src/lib.rs:3:2:\n  left: CAUSE",
  rustc: 'error[E0425]: cannot find value\n   --> src/CAUSE.rs:601:16',
  maven:
    '[ERROR] ATest.a -- Time elapsed: 0.1 s <<< FAILURE!\nAssertionFailedError: but was: <CAUSE>',
  tsc: "a.ts(1,19): error TS2304: Cannot find name 'CAUSE'.",
  eslint: `/src/CAUSE.js\n${repeated(200, (n) => `  ${n}:1  warning  Unexpected var  no-var`)}  300:1  error  'CAUSE' is not defined  no-undef`,
}

for (const [tool, report] of Object.entries(REPORTS)) {
  t.test(`a failure of ${tool} in the middle of a long, coloured log is shown`, async (t) => {
    const coloured = report.replace(/^.+$/gm, '\x1b[31m$&\x1b[39m')
    const shown = excerpt(t, `${noise(1000)}${coloured}\n${noise(1000)}the summary\n`)
    for (const line of report.match(/^.*CAUSE.*$/gm)) t.match(shown, line)
    t.match(shown, /the summary$/)
    t.notMatch(shown, '\x1b')
    t.ok(shown.length <= 3000)
  })
}

t.test('the first explanation is shown although hundreds of names come before it', async (t) => {
  const names = repeated(500, (n) => `test case_${n} ... FAILED`)
  t.match(excerpt(t, `${names}${REPORTS.cargo}\n${noise(1000)}`), 'left: CAUSE')
})

t.test('a failure is found in a log of many megabytes', async (t) => {
  t.match(excerpt(t, `${noise(100_000)}${REPORTS.tsc}\n${noise(100_000)}`), REPORTS.tsc)
})

t.test(
  'of an unknown tool, both ends and the lines that speak of an error are shown',
  async (t) => {
    const steps = repeated(2000, (n) => `step ${n}`)
    t.match(
      excerpt(t, `start\n${steps}upload failed\n${steps}end`),
      /^start\n.*upload failed.*\nend$/s,
    )
  },
)

t.test('a short log is whole, with a redrawn line as it was left and a huge one cut', async (t) => {
  const shown = excerpt(t, `10%\r100%\r\n${'x'.repeat(100_000)}\nok 1\n`)
  t.match(shown, /^100%\nx{250}\[…\]x{250}\nok 1$/)
})
