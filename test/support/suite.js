/**
 * Runs every test file, or those given, and ends with `N passed, N failed`. tap's own runner would add a
 * TypeScript loader and a coverage hook to each file, which takes a quarter of the suite's time.
 */
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import { parseArgs } from 'node:util'
import pLimit from 'p-limit'
import { Parser } from 'tap-parser'
import { stringify } from 'tap-yaml'
import { Project } from './project.js'

/** These take longest, and so start first. */
const SLOW = /backends|real|docsite-site|package/

const { values, positionals } = parseArgs({
  options: { timeout: { type: 'string', default: '600' } },
  allowPositionals: true,
})
const files = positionals.length > 0 ? positionals : everyTestFile()
const installed = new Project({ teardown: (remove) => process.on('exit', remove) }).install()
const env = { ...process.env, TAP_TIMEOUT: values.timeout, CONCORDE_TEST_INSTALLED: installed.root }
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1))

const totals = { passed: 0, failed: 0, skipped: 0 }
// One more than there are cores, since tests also wait.
await pLimit(availableParallelism() + 1).map(files, runFile)

if (totals.failed === 0 && totals.passed === 0) console.log('No test ran.')
console.log(`\n${summary(totals)}`)
process.exitCode = totals.failed === 0 && totals.passed > 0 ? 0 : 1

function everyTestFile() {
  const search = 'test -name node_modules -prune -o -name *.test.js -print'.split(' ')
  const found = execFileSync('find', search, { encoding: 'utf8' }).trim().split('\n').sort()
  return found.sort((left, right) => SLOW.test(right) - SLOW.test(left))
}

async function runFile(name) {
  const began = performance.now()
  const below = []
  const parser = new Parser()
  watch(parser, (result) => below.push(result))
  // tap's own timer cannot fire while a test waits synchronously.
  const limit = { timeout: values.timeout * 1000, killSignal: 'SIGKILL' }
  const child = spawn(process.execPath, [name], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
    ...limit,
  })
  child.stdout.pipe(parser)
  const [[status, signal], [{ ok, plan }]] = await Promise.all([
    once(child, 'exit'),
    once(parser, 'complete'),
  ])
  const seconds = Math.round((performance.now() - began) / 1000)
  const isOk = ok && status === 0 && child.stdout.bytesRead > 0
  reportFile(
    { name, ok: isOk, skip: isOk && plan.skipAll, diag: { status, signal }, below },
    seconds,
  )
}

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
function reportFile(file, seconds) {
  const tests = [...file.below]
  // A file that crashed or was skipped whole has no test of its own that says so.
  const isUnexplained = !file.ok && !tests.some((test) => outcomeOf(test) === 'failed')
  if (isUnexplained || (file.skip && tests.length === 0)) tests.push({ ...file, below: [] })

  const counts = { passed: 0, failed: 0, skipped: 0 }
  for (const outcome of tests.map(outcomeOf)) {
    counts[outcome]++
    totals[outcome]++
  }
  console.log(
    `${counts.failed > 0 ? 'FAIL' : 'ok  '} ${file.name}: ${summary(counts)} (${seconds} s)`,
  )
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
