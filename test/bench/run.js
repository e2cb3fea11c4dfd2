/** `npm run bench [-- WORD...]`: measures the rows whose name or project each word gives. */
import { PROJECTS, ROWS } from './rows.js'

const TURNS = 5

const words = process.argv.slice(2)
const rows = ROWS.filter(({ name, project }) =>
  words.every((word) => [name, project].includes(word)),
)
if (rows.length === 0) {
  console.error(`No row matches. The rows are: ${ROWS.map(titleOf).join(', ')}`)
  process.exit(2)
}

const removals = []
const owner = { teardown: (remove) => removals.push(remove) }
process.on('exit', () => {
  for (const remove of removals) remove()
})
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1))

const generated = {}
printLine('row', 'fastest', 'peer', 'ratio', 'target', 'peak memory', '')
for (const row of rows) {
  try {
    if (row.measure) reportOwn(row, await row.measure(projectNamed(row.project)))
    else report(withSubject(row), withSubject({ project: row.project, ...row.peer }))
  } catch (error) {
    console.log(`${titleOf(row)}  FAILED: ${error.message}`)
    process.exitCode = 1
  }
  // Most rows are synchronous, and a signal is heard only between two turns.
  await new Promise(setImmediate)
}

function report(row, peer) {
  for (const each of [row, peer].filter(({ prepare }) => !prepare)) mustRun(each, each.argv)
  const [ownTime, peerTime] = fastestTimes([row, peer], row.runs)
  const allowed = row.megabytes
  const peak = allowed && peakMegabytes(row)
  const isMet = ownTime / peerTime <= row.ratio && !(peak > allowed)
  if (!isMet) process.exitCode = 1
  printLine(
    titleOf(row),
    `${ownTime.toFixed(0)} ms`,
    `${peer.name}: ${peerTime.toFixed(0)} ms`,
    `${(ownTime / peerTime).toFixed(2)}×`,
    `${row.ratio}×`,
    peak ? `${peak.toFixed(0)} of ${allowed.toFixed(0)} MB` : '',
    isMet ? 'met' : 'MISSED',
  )
}

function withSubject(command) {
  const fill = (given) =>
    typeof given === 'function' ? given(projectNamed(command.project).subject) : given
  return { ...command, argv: fill(command.argv), prepare: fill(command.prepare) }
}

function reportOwn(row, { cells, isMet }) {
  if (!isMet) process.exitCode = 1
  printLine(titleOf(row), ...cells, '', isMet ? 'met' : 'MISSED')
}

/**
 * In milliseconds. Other work on the machine only ever adds time, so the fastest run counts, and the
 * commands take turns, so that a slow spell hits both.
 */
function fastestTimes(commands, runs) {
  const turns = Array.from({ length: TURNS }, () =>
    commands.map((command) => fastestTime(command, runs / TURNS)),
  )
  return commands.map((_, index) => Math.min(...turns.map((times) => times[index])))
}

function fastestTime(command, runs) {
  const project = mustRun(command, [
    ...['hyperfine', '--shell=none', `--runs=${runs}`, '--output=pipe'],
    ...(command.prepare ? [`--prepare=${command.prepare}`] : []),
    ...['--export-json=../times.json', command.argv.map(quoted).join(' ')],
  ])
  return project.readJson('../times.json').results[0].min * 1000
}

function peakMegabytes(command) {
  if (command.prepare) mustRun(command, ['sh', '-c', command.prepare])
  const project = mustRun(command, ['time', '--format=%M', '--output=../peak.txt', ...command.argv])
  return (Number(project.read('../peak.txt')) * 1024) / 1e6
}

function projectNamed(name) {
  const [generate, size] = PROJECTS[name]
  generated[name] ??= generate(owner, size)
  return generated[name]
}

/** Runs `argv` in the command's project, which it gives. */
function mustRun({ project: name, env }, argv) {
  const { status, stdout, stderr } = projectNamed(name).run(argv, { env })
  if (status === 0) return projectNamed(name)
  throw new Error(
    status === 127 ? `install ${argv[0]} first` : (stderr || stdout).trim().slice(0, 500),
  )
}

function quoted(word) {
  return `'${word.replaceAll("'", `'\\''`)}'`
}

function titleOf({ name, project }) {
  return `${name} ${project}`
}

function printLine(...cells) {
  const widths = [24, 10, 24, 8, 8, 16, 0]
  const padded = cells.map((cell, index) => cell.padEnd(widths[index]))
  console.log(padded.join('').trimEnd())
}
