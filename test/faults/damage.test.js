/** A sample of the sweep in test/stress/damage.js, and what a repair rebuilds. */
import { truncateSync } from 'node:fs'
import { DamagedProject } from '../support/damage.js'
import t from '../support/tap.js'

const damaged = new DamagedProject(t)
const { project } = damaged
const json = async (line) => (await damaged.type(line)).json
const repair = (file) => json(`concorde doctor --repair ${file}`)

// verifies: scenario.distribution.damaged-record
t.test('a damaged file stops only what needs it, and its remedy works', async (t) => {
  for (const [turn, [kind, damage]] of [
    ['install journal', 'empty'],
    ["run's trace", 'NUL bytes'],
    ['binding', 'huge'],
    ['merge lock', 'a FIFO'],
    ['workflow', 'a folder'],
    ['delivered task', 'unreadable'],
    ['checks/module.a.json', 'cut short'],
  ].entries()) {
    await t.resolves(damaged.examine(kind, damage, turn), `${kind}: ${damage}`)
  }
  await t.resolves(damaged.examineIssue('conflict markers'))
})

t.test('a repair rebuilds a record from the others', async (t) => {
  damaged.reset()
  const before = await json('concorde task show work')
  const binding = project.readJson('.claude/worktrees/work/.concorde/workspace.json')

  const run = damaged.damage("run's trace", 'empty')
  const { stderr, json: shown } = await damaged.expectSuccess('concorde task show work')
  t.match(stderr, `concorde doctor --repair ${run}`)
  t.equal(shown.runs.length, before.runs.length - 1)
  await repair(run)
  await repair(damaged.damage('task', 'empty'))
  project.write({ '.git/concorde/tasks': null })
  await repair(damaged.damage("task's trace", 'null'))
  const rebuilt = damaged.damage('binding', 'empty')
  await repair(rebuilt)
  t.same(JSON.parse(project.read(rebuilt)), binding)
  // A run's result and its trace take the time of its end a moment apart.
  const runs = before.runs.map(({ finished_at: _, ...facts }) => facts)
  t.has(await json('concorde task show work'), { ...before, runs })
  t.equal(before.escalations.length, 1)

  await repair(damaged.damage('task', 'cut short'))
  const { id, goal, modules, branch, base_commit, worktree, state } = before.record
  t.has((await json('concorde task show work')).record, {
    ...{ id, goal, modules, branch, base_commit, worktree, state },
  })
})

t.test(
  'a repair leaves alone what is sound, unreadable, or has no committed version',
  async (t) => {
    damaged.reset()
    t.equal((await repair('.concorde/tasks/work/task.json')).error.code, 'invalid_input')
    t.equal((await repair('src/a.txt')).error.code, 'invalid_input')
    const file = damaged.damage('task', 'unreadable')
    t.match((await repair(file)).error.recommendation, 'chmod')

    const draft = '.concorde/checks/module.b.json'
    project.write({ [draft]: '{"checks": [' })
    t.match((await repair(draft)).error, { code: 'invalid_check', detail: 'no valid' })
    t.equal(project.read(draft), '{"checks": [')
  },
)

t.test("a journal that names the project's own folder is not carried out", async (t) => {
  damaged.reset()
  for (const path of ['', '.', 'src/..']) {
    project.write({ '.git/concorde/install-journal.json': { moves: [], removals: [path] } })
    await damaged.expectSuccess('concorde --version')
    t.ok(project.has('src/a.txt'), `"${path}"`)
  }
})

t.test('a damaged executable is named, and installing again cures it', async (t) => {
  damaged.reset()
  for (const name of ['commands.json', 'bin/concorde-task-list.cjs']) {
    truncateSync(project.path(`.concorde/framework/node_modules/concorde/dist/${name}`), 70)
    const { error } = await json('.concorde/bin/concorde task list')
    t.match(error, { code: 'not_installed', detail: name })
    await damaged.follow(error.recommendation)
    await damaged.expectSuccess('.concorde/bin/concorde task list')
  }
})

t.test('input that never ends is refused at the limit', async (t) => {
  for (const line of [
    'concorde impact --paths-from /dev/zero',
    'yes | concorde issues report --file -',
    'yes | concorde task list --stdin',
  ]) {
    t.match((await json(line)).error, { code: 'limit_exceeded' }, line)
  }
})
