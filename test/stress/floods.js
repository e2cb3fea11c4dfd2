import '../support/isolated.js'
import { assertTidy, capped } from '../support/capped.js'
import { checksFile } from '../support/checks.js'
import { Disk, MIB } from '../support/disk.js'
import { smallProject } from '../support/project.js'
import { recover } from '../support/recover.js'
import t from '../support/tap.js'
import { checking, deliveredTask, headOf, merging } from '../support/tasks.js'
import { changesIn, FIRST_ROUND, restore, useScript, workerProject } from '../support/workers.js'

/** Whatever a defect lets through ends here, and not on the machine's own disk. */
const CAPACITY = { bytes: 600 * MIB, files: 400_000 }

const OUTPUT_FLOODS = {
  'short lines': 'yes',
  'empty lines on stderr': 'yes "" >&2',
  'lines that look like JSON': 'yes {x}',
  'long lines': 'yes "$(printf %9999s x)"',
  'one endless line': 'cat /dev/zero',
  'random bytes': 'cat /dev/urandom',
}

/** Each writes in the current folder. */
const FILE_FLOODS = {
  'a huge file': 'head -c 300M /dev/zero > huge',
  'a sparse file': 'truncate -s 1T sparse',
  'many files, each within the limit': 'seq 40 | xargs truncate -s 200M',
  'too many files to apply': 'seq 10001 | xargs touch',
  'too many files to look at': 'seq 210000 | xargs touch',
}

function onSmallDisk(t, project) {
  new Disk(t, project.folder, CAPACITY)
  return project
}

/** Removes the records, so that the floods of one test do not add up. */
function tidyUp(project) {
  assertTidy(project)
  project.run(['rm', '-rf', '.concorde/unbound'])
}

t.test('a worker that floods its output is stopped, and its edit is kept', async (t) => {
  const project = onSmallDisk(t, workerProject(t))
  for (const [name, flood] of Object.entries(OUTPUT_FLOODS)) {
    useScript(project, `echo edited > src/a/a.txt; ${flood}`)
    const { json, stderr, cost } = capped(project, FIRST_ROUND)
    t.match(json.error, { code: 'worker_limit_reached', detail: 'output' }, `${name}: ${cost}`)
    t.equal(changesIn(project), '')
    recover(project, stderr)
    t.equal(project.read('src/a/a.txt'), 'edited\n')
    restore(project)
    tidyUp(project)
  }
})

t.test('a worker or a program that floods its view is refused, and its edit is kept', async (t) => {
  const project = onSmallDisk(t, workerProject(t))
  const sandbox = ['sandbox', '--grant', '../grant.json', '--', 'sh', '-c']
  for (const [name, flood] of Object.entries(FILE_FLOODS)) {
    const script = `cd src/a; echo edited > a.txt; ${flood}`
    useScript(project, script)
    // Both end in the same audit, so the slowest flood is tried once.
    for (const args of [[...sandbox, script], ...(name.endsWith('look at') ? [] : [FIRST_ROUND])]) {
      const { stdout, stderr, cost } = capped(project, args)
      t.match(stderr, /`limit_exceeded`\n.*a round may add/, `${args[0]}, ${name}: ${cost}`)
      t.ok(stdout.length + stderr.length < MIB / 4, 'the answer is no flood itself')
      t.equal(changesIn(project), '')
      recover(project, stderr)
      t.equal(project.read('src/a/a.txt'), 'edited\n')
      restore(project)
      tidyUp(project)
    }
  }
})

t.test('a change just within the limits is applied', async (t) => {
  const project = onSmallDisk(t, smallProject(t))
  const script = 'cd src; seq 9999 | xargs touch; truncate -s 256M large'
  const { status, cost } = capped(project, [
    'sandbox',
    '--modules=module.a',
    '--type=implement',
    'sh',
    '-ec',
    script,
  ])
  t.equal(status, 0, cost)
  t.equal(project.status().split('\n').length, 10_000)
  assertTidy(project)
})

t.test("a sandboxed program's output passes through, and ends with its reader", async (t) => {
  const project = onSmallDisk(t, smallProject(t))
  const through = ['sh', '-c', '"$@" | head -c 600M | wc -c', 'sh']
  for (const flood of ['yes', 'cat /dev/zero']) {
    const args = ['sandbox', '--modules=module.a', '--type=implement', 'sh', '-c', flood]
    const { stdout, cost } = capped(project, args, { through })
    t.equal(stdout, `${600 * MIB}\n`, `${flood}: ${cost}`)
    assertTidy(project)
  }
})

t.test('a check that floods its output is stopped, and its log is cut', async (t) => {
  const project = onSmallDisk(t, smallProject(t))
  for (const name of ['short lines', 'one endless line', 'random bytes']) {
    project.write(checksFile({ flood: OUTPUT_FLOODS[name] }))
    const { json, cost } = capped(project, ['check', '--junit', '../junit.xml'])
    t.match(json.error.causes, [{ code: 'check_failed', detail: '256 MiB' }], `${name}: ${cost}`)
    t.ok(Number(project.run(['stat', '--format=%s', json.checks[0].log]).stdout) < 65 * MIB)
    tidyUp(project)
  }
})

t.test('the files with which a check floods its scratch are thrown away unread', async (t) => {
  const project = onSmallDisk(t, smallProject(t))
  const floods = ['a huge file', 'a sparse file', 'too many files to apply']
  const sh = ['cd out', ...floods.map((name) => FILE_FLOODS[name])].join('; ')
  project.write(checksFile({ flood: { sh, scratch: ['out'] } })).commit()
  const { status, stderr, cost } = capped(project, ['check'])
  t.same([status, stderr, project.status()], [0, '', ''], cost)
  assertTidy(project)
})

t.test("a merge's check that floods its output is stopped, and the merge is undone", async (t) => {
  const project = onSmallDisk(t, smallProject(t))
  deliveredTask(project, 'job')
  const before = headOf(project)
  for (const flood of ['yes', 'cat /dev/zero']) {
    const { json, cost } = capped(project, merging('job', ...checking(flood)))
    t.match(json.error.causes, [{ code: 'check_failed', detail: '256 MiB' }], `${flood}: ${cost}`)
    t.same([headOf(project), project.status()], [before, ''])
    assertTidy(project)
  }
})
