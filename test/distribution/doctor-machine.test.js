import { DISPATCHER, run } from '../support/concorde.js'
import { Project } from '../support/project.js'
import t from '../support/tap.js'
import { USERS } from '../support/users.js'
import { doctor, healthyProject, MAP, pathOf, printing, WORKERS, workersOn } from './doctoring.js'

const project = healthyProject(t)
const canForbid = run(['bwrap', '--help']).stdout.includes('--disable-userns')
const skip = !canForbid && 'this bubblewrap has no --disable-userns'

for (const user of USERS) {
  t.test(
    `for ${user.name} a sound project passes every check, and nothing is written`,
    async (t) => {
      const project = healthyProject(t, { user })
      const listing = () =>
        project.run(['find', '.', '../home', '../tmp', '-mindepth', '1', '-printf', '%p %T@\\n'])
          .stdout
      const before = listing()
      const { status, json } = doctor(project)
      t.strictSame(
        json.checks.filter(({ status }) => status !== 'ok'),
        [],
      )
      t.match({ status, json }, { status: 0, json: { healthy: true, project: project.root } })
      t.equal(listing(), before)
    },
  )

  t.test(`${user.name} is told how to allow user namespaces`, { skip }, async (t) => {
    const project = healthyProject(t, { user })
    const forbidding = [
      pathOf('bwrap'),
      '--dev-bind',
      '/',
      '/',
      '--unshare-user',
      '--disable-userns',
    ]
    project.user = { ...user, through: [...user.through, ...forbidding] }
    const { status, found, findings, checks } = doctor(project)
    t.strictSame([status, found], [1, ['sandbox sandbox_unavailable']])
    t.match(findings[0].fix, /apparmor_restrict_unprivileged_userns=0.*seccomp=unconfined/)
    t.match(checks['nested-sandbox'], { status: 'skipped', summary: 'sandbox has a problem' })
  })
}

t.test('a sandbox that can hold no other is told apart', { skip }, async (t) => {
  const bwrap = `case $1 in --unshare-all) set -- --disable-userns "$@";; esac; exec ${pathOf('bwrap')} "$@"`
  const { found, checks } = doctor(project, { programs: { bwrap } })
  t.strictSame([checks.sandbox.status, found], ['ok', ['nested-sandbox sandbox_unavailable']])
})

t.test('a container that hides parts of /proc is named', async (t) => {
  const masking = [
    '--unshare-user',
    '--dev-bind',
    '/',
    '/',
    '--ro-bind',
    '/dev/null',
    '/proc/uptime',
  ]
  const { findings } = doctor(project, { through: [pathOf('bwrap'), ...masking] })
  t.match(findings, [{ id: 'sandbox', fix: /systempaths=unconfined/ }])
})

t.test('each missing, old or broken program is a problem of its own', async (t) => {
  const oldGit = `[ "$1" = --version ] && echo git version 2.9.5 || exec ${pathOf('git')} "$@"`
  for (const [programs, expected, words] of [
    [{ git: null }, ['git program_missing'], /Install Git 2.34/],
    [{ git: oldGit }, ['git program_outdated'], /but this is 2.9.5/],
    [{ bwrap: printing('bubblewrap 0.3.3') }, ['bubblewrap program_outdated'], /0.4.1 or later/],
    [{ bwrap: printing('bubblewrap 0.10.0') }, ['sandbox sandbox_unavailable'], /ran no program/],
    [{ socat: null }, ['agents backend_missing'], /apt-get install socat/],
    [
      { claude: 'exit 3' },
      ['agents agent_failed'],
      /exited with status 3 \(workers are configured to use it\)/,
    ],
    [
      { bwrap: null, flock: null, claude: null },
      ['bubblewrap sandbox_unavailable', 'agents backend_missing'],
      /install bubblewrap.*@anthropic-ai\/claude-code/,
    ],
  ]) {
    const { status, found, stdout } = doctor(project, { programs })
    t.strictSame([status, found], [1, expected])
    t.match(stdout, words)
  }
})

t.test('an old Node is a problem', async (t) => {
  project.write({
    '../old.cjs': "Object.defineProperty(process.versions, 'node', { value: '20.1.0' })",
  })
  const env = { NODE_OPTIONS: `--require ${project.path('../old.cjs')}` }
  t.strictSame(doctor(project, { env }).found, ['node program_outdated'])
})

t.test('Git without an identity is a problem', async (t) => {
  project.write({ '../anonymous': '[user]\nuseConfigOnly = true\n' })
  const { findings } = doctor(project, { env: { GIT_CONFIG_GLOBAL: project.path('../anonymous') } })
  t.match(findings, [{ code: 'identity_missing', fix: /user\.email/ }])
})

t.test(
  'an agent is a problem only where it is needed, and is asked only its version',
  async (t) => {
    const project = healthyProject(t, { parts: ['method'] }).write({ [WORKERS]: workersOn('pi') })
    t.match(doctor(project, { programs: { claude: null } }).findings, [{ detail: /^pi is needed/ }])

    const pi = `echo "$@" >> ${project.path('../asked')}; echo 0.74.2`
    const { found, checks } = doctor(project, { programs: { pi, claude: null, socat: null } })
    t.strictSame([found, project.read('../asked')], [[], '--version\n'])
    t.equal(checks.agents.summary, 'pi 0.74.2')

    t.match(doctor(project, { programs: { pi: printing('0.9.0') } }), {
      status: 0,
      findings: [{ severity: 'warning', code: 'agent_outdated' }],
    })
    project.install('--parts', 'coordination')
    t.match(doctor(project, { programs: { pi, claude: null } }).findings, [
      { severity: 'warning', detail: /task sessions/ },
    ])
  },
)

t.test('a Claude Code that only CONCORDE_CLAUDE names will not do for sessions', async (t) => {
  const programs = { claude: null, mine: printing('2.1.358') }
  const { findings } = doctor(project, { programs, env: { CONCORDE_CLAUDE: 'mine' } })
  t.match(findings, [{ detail: /^task sessions need claude on PATH/ }])
})

t.test("a program of one's own is looked for, and not run", async (t) => {
  const project = healthyProject(t).write({
    [WORKERS]: workersOn('command'),
    [MAP]: { schema_version: 1, models: { big: { command: { argv: ['my-agent'] } } } },
  })
  t.match(doctor(project).findings, [{ code: 'backend_missing', detail: /"my-agent"/ }])
  t.strictSame(
    doctor(project, { programs: { 'my-agent': `: > ${project.path('ran')}` } }).found,
    [],
  )
  t.notOk(project.has('ran'))
})

t.test('with the Spec tools alone, nothing of Linux is asked for', async (t) => {
  const programs = { bwrap: null, flock: null, socat: null, claude: null }
  const { status, found, checks } = doctor(healthyProject(t, { parts: ['spec'] }), { programs })
  t.strictSame([status, found, checks.protocol.status], [0, [], 'ok'])
  t.match(checks.merges, { status: 'skipped', summary: /coordination, which is not installed/ })
})

t.test(
  'outside a project the machine is examined, and a bare project is told its steps',
  async (t) => {
    const outside = doctor(project, {
      cwd: '../home',
      program: DISPATCHER,
      programs: { claude: null },
    })
    t.match(outside, { status: 0, json: { project: null } })
    t.match(outside.checks, { 'nested-sandbox': { status: 'ok' }, receipt: { status: 'skipped' } })

    const { status, found } = doctor(new Project(t))
    t.strictSame(
      [status, found],
      [0, ['receipt not_installed', 'protocol not_initialized', 'workers config_missing']],
    )
    t.match(doctor(project, { args: ['--root', 'gone'] }), {
      status: 2,
      stderr: /gone does not exist/,
    })
  },
)

t.test('the text gives each check a line, and each finding its fix', async (t) => {
  const { status, stdout } = doctor(project, {
    programs: { bwrap: null },
    args: ['--format', 'text'],
  })
  t.equal(status, 1)
  t.match(
    stdout,
    /^problem +bubblewrap +bwrap.*\n +Fix: Install.*\nskipped +sandbox +bubblewrap has/m,
  )
  t.match(stdout, /\n\n1 problem, 0 warnings\n$/)
})
