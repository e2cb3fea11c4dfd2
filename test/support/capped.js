import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { KIB, MIB } from './disk.js'

/** Of the processor, so that a busy machine fails nothing. A hang uses none, and meets the timeout. */
const MOST_SECONDS = 30
const TIMEOUT_SECONDS = 180
const MOST_RSS = 512 * MIB
/** The kernel's own stop, so that a defect cannot take the machine's memory before it is measured. */
const MOST_DATA = 2048 * MIB

/**
 * Runs Concorde, and fails if it or any process that it starts goes past the caps on time and memory,
 * or outlives it. `concorde` itself fails on a stack trace or an internal error.
 */
export function capped(project, args, { through = [], ...options } = {}) {
  const measure = join(project.home, '../peak-rss')
  const before = processes()
  const started = performance.now()
  const result = project.concorde(args, {
    ...options,
    through: [
      ...['/usr/bin/time', '--quiet', '--format=%M %U %S', `--output=${measure}`],
      ...['timeout', '--signal=KILL', `${TIMEOUT_SECONDS}`],
      ...['prlimit', `--data=${MOST_DATA}`, ...through],
    ],
  })
  assert.ok(performance.now() - started < TIMEOUT_SECONDS * 1000, 'it hung')
  const [kibibytes, user, system] = readFileSync(measure, 'utf8').split(' ').map(Number)
  const [peak, seconds] = [kibibytes * KIB, user + system]
  assert.ok(seconds < MOST_SECONDS, `it took ${seconds} s`)
  assert.ok(peak > 0 && peak <= MOST_RSS, `it took ${peak / MIB} MiB`)
  assert.doesNotMatch(result.stderr, /internal_error/)
  assert.deepEqual(
    processes().filter((line) => !before.includes(line)),
    [],
  )
  return { ...result, cost: `${seconds.toFixed(1)} s, ${Math.round(peak / MIB)} MiB` }
}

/** Fails on anything in the project's TMPDIR, and on a draft or a lock file of Git's in the project. */
export function assertTidy(project) {
  const isLeftOver = (path) =>
    /\.concorde-(?:draft|deleted)-|\/drafts-|^\.git\/.*\.lock$/.test(path)
  const inProject = readdirSync(project.root, { recursive: true }).filter(isLeftOver)
  assert.deepEqual([...readdirSync(project.tmp), ...inProject], [])
}

/** One that waits to be reaped has no command line. */
function processes() {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const line = readFileSync(`/proc/${pid}/cmdline`, 'utf8')
        return line ? `${pid} ${line.replaceAll('\0', ' ')}` : []
      } catch {
        return []
      }
    })
}
