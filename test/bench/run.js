/** `npm run bench [-- WORD...]`: measures the rows whose name or size each word gives. */
import { generateProject } from './generate.js'
import { ROWS, SIZES } from './rows.js'

const TURNS = 5

const words = process.argv.slice(2)
const rows = ROWS.filter(({ name, size }) => words.every((word) => [name, size].includes(word)))
if (rows.length === 0) {
  console.error(`No row matches. The rows are: ${ROWS.map(titleOf).join(', ')}`)
  process.exit(2)
}

const owner = { teardown: (remove) => process.on('exit', remove) }
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1))

const projects = {}
printLine('row', 'fastest', 'peer', 'ratio', 'target', 'peak memory', '')
for (const row of rows) {
  projects[row.size] ??= generateProject(owner, SIZES[row.size])
  try {
    report(row, projects[row.size])
  } catch (error) {
    console.log(`${titleOf(row)}  FAILED: ${error.message}`)
    process.exitCode = 1
  }
  // Everything above is synchronous, and a signal is heard only between two turns.
  await new Promise(setImmediate)
}

function report(row, project) {
  mustRun(project, row.argv)
  const [own, peer] = fastestTimes(project, row)
  const peak = row.megabytes && peakMegabytes(project, row.argv)
  const isMet = own / peer <= row.ratio && !(peak > row.megabytes)
  if (!isMet) process.exitCode = 1
  printLine(
    titleOf(row),
    `${own.toFixed(0)} ms`,
    `${row.peer.name}: ${peer.toFixed(0)} ms`,
    `${(own / peer).toFixed(2)}×`,
    `${row.ratio}×`,
    peak ? `${peak.toFixed(0)} of ${row.megabytes} MB` : '',
    isMet ? 'met' : 'MISSED',
  )
}

/**
 * In milliseconds. Other work on the machine only ever adds time, so the fastest run counts, and the
 * two commands take turns, so that a slow spell hits both.
 */
function fastestTimes(project, { argv, peer, runs }) {
  const commands = [argv, peer.argv].map((command) => command.map(quoted).join(' '))
  const turns = Array.from({ length: TURNS }, () => {
    mustRun(project, [
      ...['hyperfine', '--shell=none', `--runs=${runs / TURNS}`, '--output=pipe'],
      ...(peer.prepare ? ['--prepare=true', `--prepare=${peer.prepare}`] : []),
      ...['--export-json=../times.json', ...commands],
    ])
    return project.readJson('../times.json').results
  })
  return commands.map((_, index) => Math.min(...turns.map((results) => results[index].min)) * 1000)
}

function peakMegabytes(project, argv) {
  mustRun(project, ['time', '--format=%M', '--output=../peak.txt', ...argv])
  return (Number(project.read('../peak.txt')) * 1024) / 1e6
}

function mustRun(project, argv) {
  const { status, stderr } = project.run(argv)
  if (status === 0) return
  throw new Error(status === 127 ? `install ${argv[0]} first` : stderr.trim())
}

function quoted(word) {
  return `'${word.replaceAll("'", `'\\''`)}'`
}

function titleOf({ name, size }) {
  return `${name} ${size}`
}

function printLine(...cells) {
  const widths = [15, 9, 18, 7, 8, 15, 0]
  const padded = cells.map((cell, index) => cell.padEnd(widths[index]))
  console.log(padded.join('').trimEnd())
}
