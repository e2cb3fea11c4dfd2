/**
 * usage: suite.js [--quick] [--measure] [--timeout=SECONDS] [FILE...]
 *
 * Runs every test file, or those given, and ends with `N passed, N failed`. tap's own runner would add a
 * TypeScript loader and a coverage hook to each file, which takes a quarter of the suite's time.
 *
 * A file that passes for the first time gets its line in test/costs.json (see costs.js).
 * `--measure` also renews the lines that are there, and `--quick` runs only the cheapest files.
 */
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import pLimit from 'p-limit'
import { Parser } from 'tap-parser'
import { stringify } from 'tap-yaml'
import { chooseQuick, readCosts, sortSlowestFirst, writeCosts } from './costs.js'
import { restartInMemory } from './in-memory.js'
import { installForCopying } from './project.js'

await restartInMemory()

const { values, positionals } = parseArgs({
  options: {
    quick: { type: 'boolean' },
    measure: { type: 'boolean' },
    timeout: { type: 'string', default: '600' },
  },
  allowPositionals: true,
})
const costs = readCosts()
const candidates = positionals.length > 0 ? positionals : everyTestFile()
const files = sortSlowestFirst(values.quick ? chooseQuick(candidates, costs) : candidates, costs)
const installed = installForCopying({ teardown: (remove) => process.on('exit', remove) })
const env = { ...process.env, TAP_TIMEOUT: values.timeout, CONCORDE_TEST_INSTALLED: installed }
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1))

const totals = { passed: 0, failed: 0, skipped: 0, cost: 0 }
// One more than there are cores, since tests also wait.
await pLimit(availableParallelism() + 1).map(files, runFile)
writeCosts(costs)

if (totals.failed === 0 && totals.passed === 0) console.log('No test ran.')
console.log(`\n${Math.round(totals.cost)} s of processor time\n${summary(totals)}`)
process.exitCode = totals.failed === 0 && totals.passed > 0 ? 0 : 1

function everyTestFile() {
  const search = 'test -name node_modules -prune -o -name *.test.js -print'.split(' ')
  return execFileSync('find', search, { encoding: 'utf8' }).trim().split('\n').sort()
}

async function runFile(name, index) {
  const timeFile = join(installed, `time-${index}`)
  const began = performance.now()
  const below = []
  const parser = new Parser()
  watch(parser, (result) => below.push(result))
  const timed = ['--quiet', '--format=%U %S', `--output=${timeFile}`]
  // tap's own timer cannot fire while a test waits synchronously.
  const limited = ['timeout', '--foreground', '--signal=KILL', values.timeout]
  const child = spawn('/usr/bin/time', [...timed, ...limited, process.execPath, name], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  child.stdout.pipe(parser)
  const [[status], [{ ok, plan }]] = await Promise.all([
    once(child, 'exit'),
    once(parser, 'complete'),
  ])
  const seconds = Math.round((performance.now() - began) / 1000)
  const [user, system] = readFileSync(timeFile, 'utf8').split(' ').map(Number)
  const cost = Number((user + system).toFixed(1))
  const isOk = ok && status === 0 && child.stdout.bytesRead > 0
  totals.cost += cost
  if (isOk && (values.measure || !(name in costs))) costs[name] = cost
  reportFile(
    { name, ok: isOk, skip: isOk && plan.skipAll, diag: { status }, below },
    `${seconds} s, ${cost} s of processor time`,
  )
}

/** Gives `receive` each result of `source`, with the results of its own subtests as `below`. */
function watch(source, receive) {
  let below
  source.on('child', (child) => {
    const results = []
    below = results
    watch(child, (result) => results.push(result))
  })
  source.on('assert', (result) => {
    receive(judge(result, below))
    below = undefined
  })
}

/** tap passes a test that asserts nothing, such as one that loops over an empty list. */
function judge(result, below) {
  if (below === undefined) return { ...result, below: [] }
  if (below.length === 0)
    return { ...result, below, ok: false, diag: result.diag ?? { reason: 'it asserts nothing' } }
  return { ...result, below, ok: result.ok && !below.some((each) => outcomeOf(each) === 'failed') }
}

/** A test is one titled behaviour at the top of a file, however many assertions it holds. */
function reportFile(file, times) {
  const tests = [...file.below]
  // A file that crashed or was skipped whole has no test of its own that says so.
  const isUnexplained = !file.ok && !tests.some((test) => outcomeOf(test) === 'failed')
  if (isUnexplained || (file.skip && tests.length === 0)) tests.push({ ...file, below: [] })

  const counts = { passed: 0, failed: 0, skipped: 0 }
  for (const outcome of tests.map(outcomeOf)) {
    counts[outcome]++
    totals[outcome]++
  }
  console.log(`${counts.failed > 0 ? 'FAIL' : 'ok  '} ${file.name}: ${summary(counts)} (${times})`)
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
