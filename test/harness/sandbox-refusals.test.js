import { readdirSync } from 'node:fs'
import { run } from '../support/concorde.js'
import t from '../support/tap.js'
import { USERS } from '../support/users.js'
import { grantOf, IMPLEMENT_A, inside, twoModules } from './view/fixture.js'

const project = twoModules(t)
const FROM_FILE = { grant: ['--grant', '../grant.json'] }

/** Holds that the program never ran and nothing was written, and gives the error. */
function refusal(t, project, options, expectedStatus = 125) {
  const { status, stderr, json } = inside(project, 'echo ran | tee src/a/one.js', options)
  t.equal(status, expectedStatus)
  t.match(stderr, json.error.recommendation)
  t.equal(project.status(), '')
  t.notOk(project.has('.concorde/unbound'))
  t.same(readdirSync(project.tmp), [])
  return json.error
}

t.test('broken JSON in a grant is refused with its place', async (t) => {
  project.write({ '../grant.json': '{\n  "entries": [,]\n}' })
  t.match(refusal(t, project, FROM_FILE), { code: 'grant_malformed', detail: 'grant.json:2:' })
})

t.test('a grant that names what no grant may is refused with its place', async (t) => {
  const faults = [
    ['../x', /leaves/, 'from the project root'],
    ['/etc/', /absolute/, 'from the project root'],
    ['.git/', /Git metadata/, 'Remove'],
    ['.concorde/x', /no grant may make writable/, 'Remove'],
  ]
  for (const [path, detail, recommendation] of faults) {
    project.write({ '../grant.json': grantOf({ [path]: 'rw' }) })
    const error = refusal(t, project, FROM_FILE)
    t.match(error, { code: 'grant_malformed', detail, recommendation })
    t.match(error.detail, /grant\.json:9:/)
  }
})

t.test('a writable folder without its slash is refused, not taken for a file', async (t) => {
  project.write({ '../grant.json': grantOf({ 'src/a': 'rw' }) })
  t.match(refusal(t, project, FROM_FILE), { code: 'grant_malformed', recommendation: '"src/a/"' })
})

t.test('an unknown Module is refused, also when its refusal is piped in', async (t) => {
  const grant = ['--modules', 'module.aa', '--type', 'implement']
  t.match(refusal(t, project, { grant }), { code: 'unknown_module', recommendation: 'module.a' })
  const input = project.concorde(['grant', ...grant]).stdout
  t.match(refusal(t, project, { grant: ['--grant', '-'], input }), {
    detail: /standard input.*refusal of concorde grant.*unknown_module/,
    recommendation: 'module.a',
  })
})

t.test('a wrong command line is refused before anything runs', async (t) => {
  const lines = [
    [{ grant: [] }, /exactly one grant/],
    [{ grant: ['--grant', '-', ...IMPLEMENT_A] }, /exactly one grant/],
    [{ grant: ['--type', 'implement'] }, /no Module is named/],
    [{ grant: ['--modules', 'module.a'] }, /no task type is named/],
    [{ flags: ['--read', 'missing'] }, /--read names missing/],
    [{ flags: ['--read', '.'] }, /--read names the whole project/],
    [{ flags: ['--env', 'A=1'] }, /--env takes a name/],
    [{ flags: ['--report', 'missing/report.json'] }, /--report names missing/],
    [{ flags: ['--report', 'src'] }, /--report names src/],
    [{ cwd: '../home' }, /not in a Git worktree/],
  ]
  for (const [options, detail] of lines) t.match(refusal(t, project, options, 2), { detail })
})

t.test('--read of a folder that holds writable entries is not blamed on a file', async (t) => {
  const error = refusal(t, project, { flags: ['--read', 'src'] })
  t.equal(error.code, 'runtime_path_overlap')
  t.notMatch(error.detail + error.recommendation, /workers\.json|"runtime"/)
})

t.test('a TMPDIR that does not exist is named as the cause', async (t) => {
  const error = refusal(t, project, { env: { TMPDIR: project.path('../gone') } })
  t.match(error, { unhandled: { reason: 'environment' }, recommendation: 'TMPDIR' })
})

// verifies: scenario.kernel.no-bubblewrap
t.test('without bubblewrap nothing runs, and the remedy installs it', async (t) => {
  for (const name of ['node', 'git', 'readlink']) {
    project.link(`../bin/${name}`, run(['sh', '-c', `command -v ${name}`]).stdout.trim())
  }
  t.match(refusal(t, project, { env: { PATH: project.path('../bin') } }), {
    code: 'sandbox_unavailable',
    recommendation: 'apt-get install bubblewrap',
  })
})

const canForbid = run(['bwrap', '--help']).stdout.includes('--disable-userns')

for (const user of USERS) {
  const skip = !canForbid && 'this bubblewrap has no --disable-userns'
  t.test(`${user.name} is told how to allow user namespaces`, { skip }, async (t) => {
    const project = twoModules(t, { user })
    const forbidding = ['bwrap', '--dev-bind', '/', '/', '--unshare-user', '--disable-userns']
    project.user = { ...user, through: [...user.through, ...forbidding] }
    t.match(refusal(t, project, {}), {
      code: 'sandbox_unavailable',
      unhandled: { reason: 'environment' },
      recommendation: 'Allow user namespaces',
    })
  })
}
