import { chmodSync, renameSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { DISPATCHER } from '../support/concorde.js'
import { withoutSandbox } from '../support/git-hook.js'
import t from '../support/tap.js'
import { checking, deliveredTask, merging, opening } from '../support/tasks.js'
import { doctor, healthyProject, MAP, WORKERS, workersOn } from './doctoring.js'

const RECEIPT = '.concorde/install.json'
const FRAMEWORK = '.concorde/framework'

/** Types the first command that a fix gives, with the checkout's build as `concorde`. */
function follow(t, project, { fix }) {
  const [line] = /(?<=: )(?:concorde|git|chmod|rm) .*?(?=\. |, or|$)/.exec(fix)
  const { status, stderr } = project.run(['sh', '-c', line.replace(/^concorde/, DISPATCHER)])
  t.equal(status, 0, `${line} ${status ? stderr : ''}`)
}

// verifies: scenario.distribution.cured
t.test('each fault of an installation is found, and its fix cures it', async (t) => {
  const project = healthyProject(t)
  const examined = () => doctor(project, { program: DISPATCHER })
  const table = `${FRAMEWORK}/dist/commands.json`
  for (const [expected, damage] of Object.entries({
    'framework framework_missing': () => project.write({ [table]: null }),
    'framework framework_incomplete': () =>
      project.write({ [`${FRAMEWORK}/dist/lib/jq.cjs.br`]: null }),
    'framework framework_mismatch': () =>
      project.editJson(table, (value) => Object.assign(value, { version: '0.0.1' })),
    'files files_missing': () => project.write({ '.mcp.json': null }),
    'files launcher_not_executable': () => chmodSync(project.launcher, 0o644),
    'protocol protocol_edited': () => project.write({ '.concorde/protocol/checks.md': 'Mine' }),
    'protocol protocol_mismatch': () =>
      project.write({ '.concorde/protocol/manifest.json': { version: '13.0.0' } }),
    'receipt invalid_receipt': () => project.write({ [RECEIPT]: '{' }),
  })) {
    damage()
    const { status, found, findings } = examined()
    t.strictSame([status, found], [1, [expected]])
    follow(t, project, findings[0])
  }
  t.strictSame(examined().found, [])
})

t.test('a fresh clone on a new machine has steps to take, and no problem', async (t) => {
  const project = healthyProject(t)
  project.concorde(['setup', '--no-checks', '--agents', 'claude'], { program: DISPATCHER })
  project.commit().git('clean', '-xdf')
  const examined = () => doctor(project, { program: DISPATCHER, programs: { claude: null } })
  project.write({ [MAP]: null })
  const { status, found, findings } = examined()
  const later = ['workers model_map_missing', 'agents backend_missing']
  t.strictSame([status, found], [0, ['framework framework_missing', ...later]])
  follow(t, project, findings[0])
  t.hasStrict(examined(), { status: 0, found: later })
  t.equal(project.status(), '')
})

t.test('faults do not hide each other, even beside a damaged receipt', async (t) => {
  const project = healthyProject(t).write({
    [RECEIPT]: '{',
    '.concorde/update.json': { state: 'unvalidated' },
    [MAP]: { schema_version: 1, modles: {} },
    [WORKERS]: { ...workersOn('claude'), enabled_models: { other: {} } },
    '.claude/worktrees/stray/note': '',
  })
  t.strictSame(doctor(project).found, [
    'receipt invalid_receipt',
    'update update_unvalidated',
    'model-map model_map_invalid',
    'workers model_not_enabled',
    'worktrees worktree_leftover',
  ])
})

t.test('a model that this machine cannot reach is named once', async (t) => {
  const project = healthyProject(t).write({ [WORKERS]: workersOn('claude', 'small') })
  t.strictSame(doctor(project).found, ['workers model_unmapped'])
  t.strictSame(doctor(project.write({ [MAP]: '[' })).found, ['model-map model_map_invalid'])
  t.strictSame(doctor(project.write({ [MAP]: null })).found, ['workers model_map_missing'])
})

t.test('a merge is a problem once it is interrupted, and not while it runs', async (t) => {
  const project = healthyProject(t)
  deliveredTask(project, 'one')
  // Only the first time, since the cure runs the check again.
  const check = `! mkdir ${project.path('../checking')} || sleep 120`
  withoutSandbox(project)
  const { child, ended } = project.start(merging('one', ...checking(check)))
  t.teardown(() => child.kill('SIGKILL'))
  while (!project.has('../checking') && child.exitCode === null) await setTimeout(50)
  t.match(doctor(project).checks.merges, { status: 'ok', summary: 'one is being merged now' })

  child.kill('SIGKILL')
  await ended
  project.run(['flock', '.concorde/locks/merge.lock', 'true'])
  const { found, findings } = doctor(project)
  t.strictSame(found, ['merges merge_incomplete'])
  follow(t, project, findings[0])
  t.strictSame(doctor(project).found, [])
})

t.test('leftover, lost and prunable worktrees are found, and the fixes cure them', async (t) => {
  const project = healthyProject(t)
  for (const name of ['kept', 'lost']) project.concorde(opening(name))
  const kept = project.at(project.path('.claude/worktrees/kept'))
  t.strictSame(doctor(kept).found, [], "also from a task's worktree")

  for (const path of ['.claude/worktrees/a stray', '../elsewhere']) {
    project.git('worktree', 'add', '--detach', path)
  }
  project.write({
    '.claude/worktrees/lost': null,
    '../elsewhere': null,
    '.claude/worktrees/plain/x': '',
  })
  const { findings } = doctor(project)
  t.match(findings, [
    { code: 'worktree_missing', detail: /task lost/ },
    { code: 'worktree_leftover', detail: /a stray/ },
    { code: 'worktree_leftover', detail: /plain/ },
    { code: 'worktree_prunable', detail: /elsewhere/ },
  ])
  for (const finding of findings) follow(t, project, finding)
  t.strictSame(doctor(project).found, [])

  project.write({ '.concorde/tasks/kept/task.json': '{' })
  t.strictSame(doctor(project).found, ['records record_unreadable'], 'its worktree is no leftover')
})

t.test("a run's checkout is a leftover only once nobody holds its lock", async (t) => {
  const project = healthyProject(t)
  const id = 'r-20260101T000000-test-00000000'
  const lock = `.concorde/locks/runs/${id}.lock`
  project.git('worktree', 'add', '--detach', `.claude/worktrees/unbound-${id}`)
  project.write({ [lock]: { holder: 'concorde run test', pid: 1, since: '' } })
  t.strictSame(doctor(project, { through: ['flock', lock] }).found, [])
  t.strictSame(doctor(project).found, ['worktrees worktree_leftover'])
})

t.test('a worktree that moved with the project is not taken for a lost one', async (t) => {
  const project = healthyProject(t)
  project.concorde(opening('one'))
  const moved = project.at(project.path('../moved'))
  renameSync(project.root, moved.root)
  t.strictSame(doctor(moved, { program: DISPATCHER }).found, [])
})
