/** The lines of a check's log, and which of them report a failure. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { stripVTControlCharacters } from 'node:util'

/** How test runners, compilers and linters begin the report of one failure. */
export const FAILURE_PATTERNS = [
  /^ *not ok\b(?!.{0,300}# (?:TODO|SKIP))/m, // TAP
  /^ *[✖✘✕×✗] /m, // node:test, AVA, and the lists of Jest and Vitest
  /^ {2}Difference\b|^ {2}(?:Error thrown in test|Rejected promise returned)/m, // AVA
  /^ *● (?!Console)/m, // Jest
  /^ *FAIL\b/m, // Jest, Vitest, Go, unittest
  /^ {2}\d+\) /m, // Mocha, RSpec
  /^_{3,} .{1,300} _{3,}$/m, // pytest
  /^E {3}/m, // pytest
  /^(?:FAILED|ERROR):? |FAILED$/m, // pytest, unittest, Cargo, Gradle
  /^Traceback \(most recent/m, // Python
  /^ *--- FAIL: |^panic: /m, // Go
  /^---- .{1,300} ----$|^thread .{1,300} panicked/m, // Cargo
  /^error(?:\[\w+\])?: /m, // rustc
  /^\[ERROR\] \S/m, // Maven
  /\berror TS\d+:|:\d+: (?:fatal )?error\b/m, // tsc, javac, mypy, GCC
  /^ +\d+:\d+ +error /m, // ESLint
  /^[\w./-]{1,300}\.\w+:\d+:\d+: (?!warning|note)/m, // Go's compiler, Ruff, Flake8
]

/** Tests that pass print these too, so they count for less. */
export const ERROR_WORDS =
  /(?:Error|Exception)\b|\b(?:error|fail|failed|fatal|expected|received|actual)\b|\.go:\d+: /i

const PASSED_TEST =
  /^ *(?:ok\b|[✔✓√] |--- PASS|=== (?:RUN|PAUSE|CONT)|PASS\b|# Subtest)|\.\.\. ok$| PASSED\b/
const TAP_FRAME = /^ +(?:---|\.\.\.|duration_ms: .*|type: '\w+')$/
const FOREIGN_FRAME =
  /^\s*(?:at |\S+ \(|async ).*(?:node:|\/node_modules\/|\/rustc\/|org\.junit\.|java\.base\/)/

export const GAP = '[…]'

const LONGEST_LINE = 500
const BLOCK = 256 * 1024
const MOST_BLOCKS = 8

/** Whether a line tells of a test that passed, only frames a report, or is a stack frame outside the project. */
export function isRoutine(line: string): boolean {
  return PASSED_TEST.test(line) || TAP_FRAME.test(line) || FOREIGN_FRAME.test(line)
}

/** The lines as a terminal would leave them, without colours. */
export function readLogLines(file: string): string[] {
  return readBlocksWithFailures(file)
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd())
    .map((line) => shortened(line.slice(line.lastIndexOf('\r') + 1)))
}

function shortened(line: string): string {
  const half = LONGEST_LINE / 2
  return line.length > LONGEST_LINE ? `${line.slice(0, half)}${GAP}${line.slice(-half)}` : line
}

/** A log may have millions of lines. Of such a one, this reads both ends and the first blocks with a failure. */
function readBlocksWithFailures(file: string): string {
  const descriptor = openSync(file, 'r')
  try {
    const read = (start: number, length: number) => {
      const bytes = Buffer.alloc(length)
      const end = readSync(descriptor, bytes, 0, length, start)
      return stripVTControlCharacters(bytes.toString('utf8', 0, end))
    }
    const { size } = fstatSync(descriptor)
    if (size <= MOST_BLOCKS * BLOCK) return read(0, size)
    const blocks = [read(0, BLOCK)]
    for (let start = BLOCK; start < size - BLOCK && blocks.length < MOST_BLOCKS; start += BLOCK) {
      // With some of the next block, for a report that begins at the end of this one.
      const text = read(start, BLOCK + 8192)
      if (FAILURE_PATTERNS.some((pattern) => pattern.test(text))) blocks.push(text)
    }
    return [...blocks, read(size - BLOCK, BLOCK)].join(`\n${GAP}\n`)
  } finally {
    closeSync(descriptor)
  }
}
