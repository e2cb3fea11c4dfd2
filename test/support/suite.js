/** Runs the tests that .taprc names, or the files given, and ends with `N passed, N failed`. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { Parser } from 'tap-parser'
import { stringify } from 'tap-yaml'

const TAP = fileURLToPath(new URL('../../node_modules/.bin/tap', import.meta.url))

const totals = { passed: 0, failed: 0, skipped: 0 }
const parser = new Parser()
watch(parser, reportFile)

const tap = spawn(TAP, ['--reporter=tap', ...process.argv.slice(2)], {
  stdio: ['ignore', 'pipe', 'inherit'],
})
tap.stdout.pipe(parser)
const [[status]] = await Promise.all([once(tap, 'close'), once(parser, 'complete')])

if (totals.failed === 0 && totals.passed === 0) console.log('No test ran.')
else if (totals.failed === 0 && (status !== 0 || !parser.ok)) {
  console.log(`tap itself failed, with the exit status ${status}.`)
  totals.failed++
}
console.log(`\n${summary(totals)}`)
process.exitCode = totals.failed === 0 && totals.passed > 0 ? 0 : 1

/** Gives `receive` each result of `source`, with the results of its own subtests as `below`. */
function watch(source, receive) {
  let below = []
  source.on('child', (child) => {
    const results = []
    below = results
    watch(child, (result) => results.push(result))
  })
  source.on('assert', (result) => {
    receive({ ...result, below })
    below = []
  })
}

/** A test is one titled behaviour at the top of a file, however many assertions it holds. */
function reportFile(file) {
  const tests = [...file.below]
  // A file that crashed or was skipped whole has no test of its own that says so.
  const isUnexplained = !file.ok && !tests.some((test) => outcomeOf(test) === 'failed')
  if (isUnexplained || (file.skip && tests.length === 0)) tests.push({ ...file, below: [] })

  const counts = { passed: 0, failed: 0, skipped: 0 }
  for (const outcome of tests.map(outcomeOf)) {
    counts[outcome]++
    totals[outcome]++
  }
  console.log(`${counts.failed > 0 ? 'FAIL' : 'ok  '} ${file.name}: ${summary(counts)}`)
  for (const test of tests) reportFailures(test, [])
}

function outcomeOf({ ok, skip, todo }) {
  if (skip || todo) return 'skipped'
  return ok ? 'passed' : 'failed'
}

function reportFailures(result, titles) {
  if (outcomeOf(result) !== 'failed') return
  const failures = result.below.filter((inner) => outcomeOf(inner) === 'failed')
  for (const failure of failures) reportFailures(failure, [...titles, result.name])
  if (failures.length > 0) return
  console.log(`\n  ✗ ${[...titles, result.name].join(' > ')}`)
  console.log(stringify(result.diag ?? {}).replace(/^(?=.)/gm, '    '))
}

function summary({ passed, failed, skipped }) {
  return `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`
}
