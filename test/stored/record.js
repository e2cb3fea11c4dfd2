/**
 * Makes the fixture of this release for stored.test.js: a project with every kind of stored record,
 * and what each command that reads them prints. Records hold absolute paths, so it is made at one that
 * the test can provide again. The fixture of a release that is out is never made anew.
 *
 *   bwrap --dev-bind / / --tmpfs /srv --setenv TMPDIR /srv node test/stored/record.js
 */
import assert from 'node:assert/strict'
import { chmodSync } from 'node:fs'
import { basename, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { SPLIT, survey } from '../support/adoption.js'
import {
  answering,
  assessment,
  blocked,
  codeFinding,
  finding,
  reviewedProject,
} from '../support/answers.js'
import { CHECKOUT, VERSION } from '../support/concorde.js'
import { checking } from '../support/tasks.js'

const GOOD = { sh: 'echo good >> src/a/a.txt', output: { addresses: [] } }
const WITHOUT_SANDBOX = { env: { CONCORDE_CONFINEMENT: 'copy' } }
const CLAUDE = `#!/bin/sh
case $1 in
  auth) echo '{"loggedIn":true}' ;;
  agents) echo "[$(cat ~/sessions 2> /dev/null)]" ;;
  stop) sed -i s/working/stopped/ ~/sessions ;;
  rm) rm ~/sessions ;;
  --bg) echo '{"id":"0a1b2c3d","sessionId":"0a1b2c3d-0","name":"'$3'","cwd":"'$PWD'","startedAt":'$(date +%s%3N)',"state":"working"}' > ~/sessions
    echo "backgrounded · 0a1b2c3d · $3" ;;
esac
`

const project = reviewedProject(
  { teardown() {} },
  {
    concepts: { attempt: 'a' },
    files: {
      '.concorde/tracing.json': {
        schema_version: 1,
        retention: { unbound_days: null, conversation_days: null },
      },
      '.concorde/preparation.json': { commands: [{ argv: ['true'], timeout_seconds: 60 }] },
      '.concorde/sandbox.json': { outside: ['--check'] },
      '.commitlintrc.json': {},
      '.gitignore': 'notes.txt',
      'src/c/c.txt': 'CODE of c\n',
      '../bin/claude': CLAUDE,
    },
  },
)
chmodSync(project.path('../bin/claude'), 0o755)
project.env.PATH = `${project.path('../bin')}:/usr/local/bin:/usr/bin:/bin`

function expecting(status, where, args, options) {
  const result = where.concorde(typeof args === 'string' ? args.split(' ') : args, options)
  assert.equal(result.status, status, `${args}: ${result.stderr}`)
  return result.json
}
const done = (...call) => expecting(0, ...call)
const refused = (...call) => expecting(1, ...call)

function opened(name, flags = '--modules module.a') {
  return project.at(done(project, `task open ${name} --goal Work ${flags}`).record.worktree)
}

function reported(key) {
  const input = JSON.stringify({
    ...{ report_key: key, tier: 'obvious-fix', severity: 'low', type: 'bug', evidence: [] },
    ...{ title: `Café ${key}`, description: 'Two\nlines', impact: 'Some', basis: 'Seen' },
  })
  return /I-[0-9a-f]+/.exec(JSON.stringify(done(project, 'issues report --file -', { input })))[0]
}

async function killedOnceStarted(where, args, sign) {
  const { child, ended } = where.start(args)
  while (!sign()) await sleep(50)
  child.kill('SIGKILL')
  await ended
}

function recordSettings() {
  done(project, 'module bind module.root .commitlintrc.json')
  done(project, 'module add module.c --title C --bind src/c')
  project.editJson('specs/c/module.md.json', ({ defines: [files] }) => {
    Object.assign(files, { entries: [], trees: ['src/c/'], patterns: ['test/c-*'], open: true })
  })
  done(project, 'module use module.c module.a --only tests')
  done(project, 'module expose module.a src/a/a.txt')
  done(project, 'module forbid module.c module.b --package left-pad --reason Never')
  done(project, 'setup --no-checks --agents claude')
  done(project, 'drift --write-baseline .concorde/drift.json')
  done(project, 'check --record-times')
  project.commit()
}

function recordGuard() {
  done(project, 'focus module.a')
  const input = JSON.stringify({ session_id: 'first', cwd: project.root })
  done(project, 'guard --agent claude --event start', { input })
}

function recordIssues() {
  done(
    project,
    `issues close ${reported('archived')} --reason resolved --note Done --evidence HEAD`,
  )
  done(project, 'issues archive')
  reported('open')
}

function recordMergedTask() {
  const task = opened('merged', `--modules module.a --resolves ${reported('resolved')}`)
  done(project, 'task session merged --main boss')
  const reply = { type: 'assistant', message: { id: 'a', usage: { output_tokens: 7 } } }
  project.write({ '../home/.claude/projects/any/0a1b2c3d-0.jsonl': `${JSON.stringify(reply)}\n` })
  const bad = { ...GOOD, sh: 'echo bad > src/a/a.txt' }
  done(
    answering(task, { worker: [bad, { ...GOOD, sh: 'echo good > src/a/a.txt' }] }),
    'run implement',
  )
  const review = { summary: 'Read.', ...finding(codeFinding('Reviewed')) }
  done(answering(task, { '*': [review] }), 'run code_review')
  done(task, 'task log merged --text Decided')
  done(task, 'delivery --accept code_review --reason Agreed')
  refused(project, 'task merge merged --check false')
  done(project, 'task merge merged')
}

function recordFailedTask() {
  const task = answering(opened('failed'), { worker: [{ ...GOOD, sh: 'touch src/a/new outside' }] })
  const { run_id } = refused(task, 'run implement', WITHOUT_SANDBOX)
  task.write({ 'notes.txt': 'Only here\n' })
  done(project, `task close failed --failed --reason Overstepped --run ${run_id}`)
}

async function recordOpenTask() {
  const task = answering(opened('asking'), { worker: [assessment()] })
  done(task, 'run understand --goal Learn')
  done(
    task,
    'task escalate asking --code spec_gap --detail Unsaid --reason decision --explanation Yours',
  )
  done(task, 'task report asking --text First --escalation 1')
  done(project, 'task answer asking --report 1 --text Three')
  done(task, 'task report asking --text Second')
  done(project, 'task rebind asking --main renamed')
  const isRunning = () => project.run(['pgrep', '-xf', 'sleep 77']).status === 0
  await killedOnceStarted(
    answering(task, { worker: [{ sh: 'sleep 77' }] }),
    ['run', 'implement'],
    isRunning,
  )
  refused(task, 'run implement --modules module.none')
}

function recordStoppedTaskRun() {
  answering(project, { worker: [blocked({ addresses: [] })] })
  refused(project, 'task run stopped --goal Work --modules module.c --no-review --rounds 2')
}

function recordPublishedTask() {
  project.git('clone', '--quiet', '--bare', '.', '../origin.git')
  project.git('remote', 'add', 'origin', project.path('../origin.git'))
  const config = project.read('.concorde/config.json')
  project.editJson('.concorde/config.json', (value) => Object.assign(value, { pull_requests: {} }))
  project.git('fetch', '--quiet')
  done(opened('published', '--modules module.c').write({ 'src/c/new.txt': 'New\n' }), 'delivery')
  done(project, 'task publish published')
  project.write({ '.concorde/config.json': config })
}

function recordWorkflow() {
  const decisions = [{ ...SPLIT, module: 'module.b' }]
  const surveyed = survey({ children: [], externals: [], checks: [], decisions })
  const task = answering(opened('adopting', '--modules module.b'), { worker: [surveyed] })
  const args = 'workflow run brownfield --module module.b --mode interactive'.split(' ')
  assert.equal(task.concorde(args).json.status, 'awaiting_decision')
}

function recordUnboundRuns() {
  done(
    answering(project, { worker: [assessment()] }),
    'run understand --goal Learn --modules module.a',
  )
  done(project, 'check')
  const sandbox = 'sandbox --modules module.a --type implement -- touch src/a/new outside'
  expecting(125, project, sandbox)
}

async function recordUnfinishedMerge() {
  done(answering(opened('merging'), { worker: [GOOD] }), 'run implement')
  done(project.at(project.path('.claude/worktrees/merging')), 'delivery')
  // Only an update from another build leaves its mark.
  project.editJson('.concorde/install.json', (it) =>
    Object.assign(it, { source_commit: 'earlier' }),
  )
  done(project, 'update')
  const once = project.path('../once')
  const check = checking(`test -e ${once} || { touch ${once}; sleep 60; }`)
  await killedOnceStarted(project, ['task', 'merge', 'merging', ...check], () =>
    project.has('../once'),
  )
  project.run(['flock', '.concorde/locks/merge.lock', 'true'])
}

function readings() {
  const tasks = ['merged', 'failed', 'asking', 'adopting', 'merging', 'stopped', 'published']
  const issues = JSON.stringify(done(project, 'issues list')).match(/I-[0-9a-f]{32}/g)
  const lines = [
    ...['modules', 'context module.a', 'grant --modules module.b --type implement', 'coverage'],
    ...['drift --baseline .concorde/drift.json', 'check --list', 'trace prune --dry-run'],
    // A later release may have more Operations.
    'models --jq .workers[]|select(.operation=="implement")',
    // An archive does not keep the milliseconds of a file's time.
    'trace list --kept --jq del(.kept[].kept_at)',
    ...['task list', 'issues list', 'issues check', 'trace list --history --unbound'],
    ...['module show module.c', 'grant --modules module.a --type implement', 'focus'],
    ...['task summary merged --jq {evidence,claims,accepted,issues}'],
    ...tasks.flatMap((task) => [`task show ${task}`, `trace show ${task}`]),
    ...[...new Set(issues)].map((id) => `issues show ${id}`),
  ]
  return Object.fromEntries(lines.map((line) => [line, done(project, line)]))
}

recordSettings()
recordGuard()
recordIssues()
recordMergedTask()
recordFailedTask()
await recordOpenTask()
recordStoppedTaskRun()
recordPublishedTask()
recordWorkflow()
recordUnboundRuns()
await recordUnfinishedMerge()
answering(project, {
  'worker:ANSWERED': [{ ...GOOD, sh: 'echo answered > src/c/c.txt' }],
  worker: [assessment()],
})
project.editJson('../home/.config/concorde/models.json', ({ models }) => {
  models.hosted = { claude: 'sonnet', codex: 'gpt', network: ['example.org'] }
  models.own = { acp: { argv: ['own-agent'], model: 'small' } }
})
project.write({ '../readings.json': readings() })

// The framework is code, which the test's update brings. Concorde makes the rest again.
const skipped = [
  '.concorde/framework',
  '.concorde/cache',
  '*.git/hooks',
  'concorde-hooks',
  'index-key',
  'tmp/concorde-*',
].map((path) => `--exclude=${path}`)
const archive = join(CHECKOUT, `test/stored/${VERSION}.tar.gz`)
const packed = project.run([
  'tar',
  '-czf',
  archive,
  ...skipped,
  '-C',
  '/srv',
  basename(project.folder),
])
assert.equal(packed.status, 0, packed.stderr)
