import { ERROR_WORDS, FAILURE_PATTERNS, GAP, isRoutine, readLogLines } from './log-lines.ts'

const LINES_BEFORE = 8
const LINES_AFTER = 60

/** The parts of a log that tell what failed, in at most `limit` characters. */
export function readExcerpt(logFile: string, limit: number): string {
  const lines = readLogLines(logFile)
  const whole = lines.join('\n')
  if (whole.length <= limit) return whole

  const ranks = rankLines(lines)
  const chosen = new Set<number>()
  let room = limit - GAP.length
  for (const [index] of [...ranks].sort(([, left], [, right]) => left - right)) {
    const startsPassage = !chosen.has(index - 1) && !chosen.has(index + 1)
    room -= (lines[index] ?? '').length + 1 + (startsPassage ? GAP.length + 1 : 0)
    if (room < 0) break
    chosen.add(index)
  }
  return lines
    .flatMap((line, index) =>
      chosen.has(index) ? line : index === 0 || chosen.has(index - 1) ? GAP : [],
    )
    .join('\n')
}

/** For each line that is worth showing, by its index, how soon it is chosen: the lowest rank first. */
function rankLines(lines: string[]): Map<number, number> {
  const ranks = new Map<number, number>()
  const rank = (index: number, value: number) => {
    if (value < (ranks.get(index) ?? Infinity)) ranks.set(index, value)
  }
  const rankAround = (index: number, value: number, after = LINES_AFTER) => {
    rank(index, value)
    const end = Math.min(index + after, lines.length - 1)
    for (let next = index + 1, shown = 0; next <= end; next++) {
      if (!isRoutine(lines[next] ?? '')) rank(next, value + ++shown)
    }
    for (let before = Math.max(index - LINES_BEFORE, 0); before < index; before++) {
      if (!isRoutine(lines[before] ?? '')) rank(before, value + 4 * (index - before))
    }
  }
  const matching = (pattern: RegExp) =>
    lines
      .flatMap((line, index) => (pattern.test(line) && !isRoutine(line) ? index : []))
      .slice(0, 50)

  // Counted for each pattern, since a runner may list hundreds of names before it explains the first.
  for (const pattern of FAILURE_PATTERNS) {
    for (const [order, index] of matching(pattern).entries()) {
      rankAround(index, 4 * order)
      const heading = headingOf(lines, index)
      if (heading !== -1) rankAround(heading, 4 * order, 10)
    }
  }
  const isRecognised = ranks.size > 0
  for (const [order, index] of matching(ERROR_WORDS).entries()) {
    if (!isRecognised) rankAround(index, 4 * order)
    // What was recognised may be only a summary, of a tool that reports in its own way.
    else if (order < 5) rankAround(index, 100 + 4 * order, 5)
  }
  // Most tools sum up at the end. With no failure to go by, the start may tell as much.
  for (let fromEnd = 0; fromEnd < Math.min(lines.length, isRecognised ? 20 : 2000); fromEnd++) {
    const index = lines.length - 1 - fromEnd
    if (!isRecognised || !isRoutine(lines[index] ?? '')) rank(index, 3 * fromEnd)
    if (!isRecognised) rank(fromEnd, 30 + 3 * fromEnd)
  }
  return ranks
}

/** The earlier line, if any, at which the rest of a failure's report stands. */
function headingOf(lines: string[], index: number): number {
  const line = lines[index] ?? ''
  const lastBefore = (matches: (each: string) => boolean) =>
    lines.findLastIndex((each, at) => at < index && matches(each))
  // `go test -v` prints a test's messages as it runs, and its verdict with those of its siblings.
  const goTest = /--- FAIL: (\S+)/.exec(line)?.[1]
  if (goTest) return lastBefore((each) => each.startsWith('=== ') && each.endsWith(` ${goTest}`))
  // ESLint names the file once, above all its findings.
  return /^ +\d+:\d+ /.test(line) ? lastBefore((each) => /^\S/.test(each)) : -1
}
