import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { check, checksFile } from '../../support/checks.js'
import { assertShape, codesOf } from '../../support/concorde.js'
import { meetingPoint, online } from '../../support/meeting-point.js'
import { smallProject } from '../../support/project.js'
import t from '../../support/tap.js'
import { expiringAt, TIME_LIMIT } from '../../support/time-limit.js'
import { USERS } from '../../support/users.js'

const project = smallProject(t, { files: { 'data/in.txt': 'in\n', 'other.txt': '' } })

t.test('each check leaves a log and its digest, and a failure stops no other', async (t) => {
  const { status, json, logs, stderr } = check(project, {
    fails: 'echo out; echo err > /dev/stderr; exit 3',
    absent: { argv: ['no-such-program --flag'] },
    passes: { argv: ['echo', '$HOME', '*'] },
  })
  t.equal(status, 1)
  t.has(logs, { fails: 'out\nerr\n', passes: '$HOME *\n' })
  t.has(json.checks, [
    { module: 'module.a', status: 'failed', exit_code: 3 },
    { status: 'failed', exit_code: 127 },
    { status: 'passed', exit_code: 0 },
  ])
  for (const { check_id, log, log_digest } of json.checks) {
    t.equal(log_digest, `sha256:${createHash('sha256').update(logs[check_id]).digest('hex')}`)
    t.match(log, /\/\.concorde\/unbound\/r-\d{8}T\d{6}-check-\w{8}\/checks\/\w+\/output\.log$/)
    assertShape('trace', project.readJson(join(dirname(log), 'trace.json')))
  }
  t.same(codesOf(json.error), ['checks_failed', 'check_failed', 'check_failed'])
  t.match(json.error.causes, [
    { level: 'check', actor: 'fails', detail: 'status 3. Its log ends:\nout\nerr' },
    { recommendation: 'one word per item' },
  ])
  t.match(stderr, '2 of 3 checks did not pass')
})

t.test(
  '--reuse spares a check that passed, but not after an edit that keeps size and time',
  async (t) => {
    project.write({ ...checksFile({ same: 'grep in data/in.txt' }), '../times': '' })
    project.run(['touch', '-r', '../times', 'data/in.txt'])
    const run = (...flags) => project.concorde(['check', ...flags]).json.checks[0]
    t.has(run('--reuse'), { status: 'passed', reused: undefined })
    t.has(run('--reuse'), { status: 'passed', reused: true })
    t.has(run(), { status: 'passed', reused: undefined })
    project.write({ 'data/in.txt': 'no\n' }).run(['touch', '-r', '../times', 'data/in.txt'])
    t.has(run('--reuse'), { status: 'failed' })
    project.write({ 'data/in.txt': 'in\n' })
  },
)

t.test('a long log is kept whole, and only a part is quoted', async (t) => {
  const { json, logs } = check(project, { long: 'seq 100000; false' })
  t.equal(logs.long.split('\n').length, 100001)
  t.match(json.error.causes[0].detail, /\n100000$/)
  t.ok(json.error.causes[0].detail.length < 3200)
})

t.test('--trace-at says where the logs go', async (t) => {
  project.write(checksFile({ one: 'echo hello' }))
  t.equal(project.concorde(['check', '--trace-at', '../logs']).status, 0)
  t.equal(project.read('../logs/one/output.log'), 'hello\n')
})

t.test("the source digest follows the Module's files, the inputs and the check", async (t) => {
  const digestAfter = (files, sh = 'true') =>
    check(project.write(files), { one: { sh, inputs: ['data'] } }).json.checks[0].source_digest
  const first = digestAfter({})
  t.equal(digestAfter({ 'other.txt': 'new', 'data/__pycache__/x.pyc': '' }), first)
  const later = [digestAfter({ 'src/a.txt': '2' }), digestAfter({ 'data/in.txt': '2' })]
  t.equal(new Set([first, ...later, digestAfter({}, ':')]).size, 4)
})

// verifies: scenario.execution.stale
t.test('a result is refused when what it rests on changed meanwhile', async (t) => {
  const { visit, arrival } = await meetingPoint(t)
  project.write(checksFile({ one: { ...online(visit), inputs: ['data'] } }))
  const resultAfter = async (files) => {
    const { ended } = project.start(['check'])
    const [response] = await arrival()
    project.write(files)
    response.end()
    return ended
  }
  const changes = { 'src/a.txt': '3', 'src/new.txt': '', 'data/new.txt': '', 'data/in.txt': null }
  for (const [path, content] of Object.entries(changes)) {
    const { status, json } = await resultAfter({ [path]: content })
    t.equal(status, 1)
    t.same(Object.keys(json), ['error'])
    t.match(json.error, { code: 'stale_evidence', detail: path })
  }
  t.equal((await resultAfter({ 'other.txt': 'unrelated' })).status, 0)
})

t.test('--jobs runs checks side by side, and reports them in order', async (t) => {
  const { visit, arrival } = await meetingPoint(t)
  const ids = [...'lkjihgfedcba']
  project.write(checksFile(Object.fromEntries(ids.map((id) => [id, online(visit)]))))
  const { ended } = project.start(['check', '--jobs', `${ids.length}`])
  // None is answered until all are waiting.
  for (const response of (await arrival(ids.length)).reverse()) response.end()
  const { status, json, stderr } = await ended
  t.same([status, stderr], [0, ''])
  t.same(
    json.checks.map(({ check_id }) => check_id),
    ids,
  )
})

for (const user of USERS) {
  const project = smallProject(t, { user })

  t.test(`a timeout ends the whole process tree, as ${user.name}`, async (t) => {
    const locked = 'flock --shared stamp.lock'
    const isFree = () => project.run(['flock', '--nonblock', 'stamp.lock', 'true']).status === 0
    const sleep = `sleep 600.${process.pid}`
    const checks = {
      hangs: {
        sh: `trap '' TERM; setsid ${locked} sh -c 'echo held; ${sleep}' & wait`,
        timeout_seconds: TIME_LIMIT,
      },
      next: 'true',
    }
    const env = expiringAt(project, sleep.split(' '))
    const { json } = check(project.write({ 'stamp.lock': '' }), checks, { env })
    t.has(json.checks, [{ status: 'timeout', exit_code: -1 }, { status: 'passed' }])
    t.match(json.error.causes, [
      { code: 'check_timed_out', detail: /ends:\nheld$/, recommendation: 'timeout_seconds' },
    ])
    t.ok(isFree(), 'the detached child no longer holds its lock')
  })

  t.test(
    `Ctrl-C ends the checks, and leaves a record and no scratch, as ${user.name}`,
    async (t) => {
      const { visit, arrival } = await meetingPoint(t)
      project.write({
        '.concorde/unbound': null,
        ...checksFile({ first: online(visit), second: 'true' }),
      })
      const { child, ended } = project.start(['check'])
      const [response] = await arrival()
      child.kill('SIGINT')
      const [{ status, json }] = await Promise.all([ended, once(response, 'close')])
      t.equal(status, 1)
      t.match(json.error, { code: 'cancelled', detail: 'SIGINT' })
      const [run] = readdirSync(project.path('.concorde/unbound'))
      t.has(project.readJson(`.concorde/unbound/${run}/trace.json`), { outcome: 'cancelled' })
      t.same(readdirSync(project.path(`.concorde/unbound/${run}/checks`)), ['first'])
      t.same(readdirSync(project.tmp), [])
    },
  )
}
