import { createHash } from 'node:crypto'
import { chmodSync, existsSync, readdirSync, symlinkSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { DISPATCHER, run, SYSTEM_PATH, start } from '../support/concorde.js'
import { Project, projectWith } from '../support/project.js'
import { advance, contentsOf, killer, release } from '../support/releases.js'
import t from '../support/tap.js'
import { onTerminal } from '../support/terminal.js'

const CHECKS = '.concorde/checks/module.project.json'
const TRIAL = '.claude/worktrees/_setup'

const SHOP = {
  '.gitignore': 'node_modules/\ndist/\n',
  'src/cart/cart.js': "export { rate } from '../tax/tax.js'\n",
  'src/tax/tax.js': 'export const rate = 1\n',
  'check.js': "import { rate } from './src/cart/cart.js'\nprocess.exit(rate - 1)\n",
}
const shop = (t, scripts, more = {}) =>
  new Project(t).write({ ...SHOP, 'package.json': { type: 'module', scripts, ...more } })

const setup = (project, args = [], options = {}) =>
  project.concorde(['setup', ...args], { program: DISPATCHER, ...options })
const outline = ({ json }) => json.commands.map(({ command, status }) => `${command}: ${status}`)
const idsIn = (project, file = CHECKS) => project.readJson(file).checks.map(({ id }) => id)

function program(project, path, script) {
  chmodSync(project.write({ [path]: `#!/bin/sh\n${script}\n` }).path(path), 0o755)
  return project
}

/** Types the commands that setup ends with, but starts no agent. Gives the task's worktree. */
function followSteps(t, project, { json }) {
  const PATH = `${project.path('.concorde/bin')}:${SYSTEM_PATH}`
  for (const step of json.next.map((line) => line.replace('task run', 'task open')))
    t.equal(project.run(['sh', '-c', step], { env: { PATH } }).status, 0, step)
  return project.at(
    project.path(`.claude/worktrees/${readdirSync(project.path('.claude/worktrees'))[0]}`),
  )
}

t.test(
  'the first setup accepts what would fail drift --strict, and a later one does not',
  async (t) => {
    const project = new Project(t).write({
      'package.json': { workspaces: ['packages/*'] },
      'packages/a/package.json': { name: 'a', dependencies: { b: '*' } },
      'packages/a/index.js': 'import(name)\n',
      'packages/b/package.json': { name: 'b' },
      'packages/b/index.js': '',
    })
    const isStrictPassed = () => project.concorde(['drift', '--strict']).status === 0
    t.match(setup(project, ['--no-checks']).stdout, 'cannot follow 1 import. That is accepted')
    t.ok(isStrictPassed())
    project.write({ 'packages/b/task.rb': '' })
    t.match(setup(project, ['--no-checks']).stdout, 'concorde drift --accept-unread')
    t.notOk(isStrictPassed())
  },
)

// verifies: scenario.distribution.set-up
t.test('one command leaves Specs that pass, and checks that stop a breaking task', async (t) => {
  const project = shop(t, { test: 'node check.js', lint: 'node --check check.js' }).commit()
  const head = project.git('rev-parse', 'HEAD')
  const done = setup(project, [], { cwd: 'src/cart' })
  t.match(done, { status: 0, json: { installation: 'installed', specs: 'written', valid: true } })
  t.strictSame(outline(done), ['npm test: added', 'npm run lint: added'])
  t.strictSame(project.readJson(CHECKS).checks[0], {
    id: 'check.project.test',
    argv: ['npm', 'test'],
    timeout_seconds: 120,
    env: { CI: 'true' },
  })
  t.strictSame([project.git('rev-parse', 'HEAD'), project.git('diff', '--cached')], [head, ''])
  t.notOk(project.has(TRIAL) || project.git('worktree', 'list').includes('_setup'))
  for (const gate of ['spec-validation', 'drift']) t.equal(project.concorde([gate]).status, 0, gate)
  t.match(project.status(), /glossary\.json/)

  const before = contentsOf(project)
  const again = setup(project)
  t.match(again.json, { installation: 'unchanged', specs: 'kept' })
  t.strictSame(outline(again), ['npm test: present', 'npm run lint: present'])
  t.strictSame(contentsOf(project), before)

  const task = followSteps(t, project, done)
  t.equal(project.status(), '')
  task.write({ 'src/tax/tax.js': 'export const rate = 2\n' })
  t.match(task.concorde(['check', '--base', 'main']).json.error.detail, /check\.project\.test$/)
})

// verifies: scenario.distribution.failing-command
t.test('a command that cannot run or fails is reported, and added once it passes', async (t) => {
  const scripts = { test: 'runner && node check.js', lint: 'node lint.js' }
  const project = shop(t, scripts, { devDependencies: { runner: '1' } })
  project.write({ 'lint.js': 'console.log("error: too long"); process.exit(3)' })
  const first = setup(project)
  t.equal(first.status, 0)
  t.match(first.json.commands[0], { status: 'cannot_run', remedy: /npm install.*setup again/ })
  t.match(first.json.notes, [{ detail: /No command passed/ }])
  t.notOk(project.has(CHECKS))
  t.match(first.json.next.join('\n'), /git add --all/, 'there is no commit yet')

  program(project, 'node_modules/.bin/runner', '').write({ 'node_modules/runner/index.js': '' })
  const second = setup(project)
  t.strictSame(outline(second), ['npm test: added', 'npm run lint: failed'])
  const { cause, log } = second.json.commands[1]
  t.equal(cause, 'it exits with status 3: error: too long')
  t.match(project.read(log), 'too long')
  t.strictSame(idsIn(project), ['check.project.test'])
})

t.test(
  'of a chain, the steps that pass become checks, each after the build that it needs',
  async (t) => {
    const project = shop(t, {
      test: 'npm run lint && npm run build && node dist/check.js && node browser.js',
      lint: 'eslint --fix .',
      build: 'rm -rf dist && mkdir dist && cp -r check.js src dist',
    }).write({ 'browser.js': 'throw new Error("Run: npx playwright install")' })
    program(project, 'node_modules/.bin/eslint', '[ "$*" = . ]').write({
      'node_modules/eslint/a': '',
    })
    const done = setup(project)
    t.strictSame(outline(done).sort(), [
      'eslint .: added',
      'npm run build && node browser.js: failed',
      'npm run build && node dist/check.js: added',
    ])
    t.match(done.json.commands.find(({ cause }) => cause).remedy, /Install its browsers/)
    const checks = project.read(CHECKS)
    setup(project)
    t.equal(project.read(CHECKS), checks)
  },
)

// verifies: scenario.distribution.set-up-reports
t.test(
  'a check reports its tests where that works, and an earlier one is only advised',
  async (t) => {
    const project = new Project(t).write({ 'package.json': { workspaces: ['*'] } })
    const scripts = { works: 'node --test', refuses: './jest', earlier: 'node --test' }
    for (const [name, test] of Object.entries(scripts)) {
      project.write({
        [`${name}/package.json`]: { name, scripts: { test } },
        [`${name}/index.js`]: '',
        [`${name}/a.test.js`]: "require('node:test')('adds', () => {})",
      })
    }
    setup(program(project, 'refuses/jest', 'exit $#'), ['--no-checks'])
    const fileOf = (name) => `.concorde/checks/module.${name}.json`
    const argv = ['env', '-C', 'earlier', 'npm', 'test']
    const own = { checks: [{ id: 'mine', argv, timeout_seconds: 60 }] }
    const { json } = setup(project.write({ [fileOf('earlier')]: own }))

    t.match(project.readJson(fileOf('works')).checks, [{ env: { NODE_OPTIONS: /node-reporter/ } }])
    t.strictSame(project.readJson(fileOf('refuses')).checks[0].argv.slice(3), ['npm', 'test'])
    t.strictSame(project.readJson(fileOf('earlier')), own)
    t.match(json.notes, [
      { detail: /^mine names no test report/, fix: /"NODE_OPTIONS": "--test-reporter=/ },
      { detail: /^check\.refuses\.test names no/, fix: /failed or gave no results/ },
    ])
    const runs = readdirSync(project.path('.concorde/unbound'))
    const tried = runs.filter((id) =>
      project.has(`.concorde/unbound/${id}/checks/check.works.test`),
    )
    t.equal(tried.length, 1, 'the suite ran once')
  },
)

t.test('a command that needs something hidden gets no check, but the one to add', async (t) => {
  const project = shop(t, { test: 'cat ~/models/small.bin' })
  project.write({ '../home/models/small.bin': '' })
  const [{ status, needs, remedy }] = setup(project).json.commands
  t.strictSame([status, needs], ['failed', { read: ['~/models/small.bin'] }])
  t.notOk(project.has(CHECKS))

  const [, file, offered] = / of (\S+): (\{.*)/.exec(remedy)
  project.write({ [file]: { checks: [JSON.parse(offered)] } })
  t.equal(project.concorde(['check']).status, 0)
  t.strictSame(outline(setup(project)), ['npm test: present'])
})

t.test('a command that passes only on an ignored build gets that build', async (t) => {
  const scripts = { test: 'node dist/check.js', build: 'mkdir dist && cp -r check.js src dist' }
  const project = shop(t, scripts).commit()
  project.run(['npm', 'run', 'build'])
  t.strictSame(outline(setup(project)), ['npm run build && npm test: added'])
  t.strictSame(project.readJson(CHECKS).checks[0].argv, ['sh', '-c', 'npm run build && npm test'])
})

t.test(
  "each package of a workspace gets its Module's check, where the root's script fails",
  async (t) => {
    const member = (name, test) => ({
      [`packages/${name}/package.json`]: { name, scripts: { test } },
      [`packages/${name}/index.js`]: '',
    })
    const project = new Project(t).write({
      'package.json': { workspaces: ['packages/*'], scripts: { test: 'npm test --workspaces' } },
      ...member('good', 'node index.js'),
      ...member('bad', 'node -e "process.exit(1)"'),
      'packages/good/test/fixtures/a/package.json': { scripts: { test: 'false' } },
    })
    t.strictSame(
      setup(project).json.commands.map(({ cwd, status }) => `${cwd} ${status}`),
      ['. failed', 'packages/bad/ failed', 'packages/good/ added'],
    )
    const [{ argv }] = project.readJson('.concorde/checks/module.good.json').checks
    t.strictSame(argv, ['env', '-C', 'packages/good', 'npm', 'test'])
  },
)

t.test(
  "Python's tests import the task's code, and leave out those that fail already",
  async (t) => {
    const project = new Project(t).write({
      'pyproject.toml': '[project]\nname = "shop"\n[tool.pytest.ini_options]\n',
      'src/shop/__init__.py': 'rate = 1\n',
      '.gitignore': 'venv/\n',
    })
    setup(project.commit(), ['--no-checks'])
    project.run(['python3', '-m', 'venv', '--without-pip', 'venv'])
    const packages = `venv/lib/${readdirSync(project.path('venv/lib'))[0]}/site-packages`
    project.write({
      [`${packages}/shop.py`]: 'rate = 1\n',
      [`${packages}/pytest.py`]: `import os, shop, sys
if '--deselect=tests/test_a.py::test_old' in sys.argv: sys.exit(shop.rate - 1)
if '-rfE' in os.environ.get('PYTEST_ADDOPTS', ''): print('= short test summary info =\\nFAILED tests/test_a.py::test_old - no\\n= 1 failed, 9 passed =')
sys.exit(1)`,
    })
    const done = setup(project)
    t.match(done.json.commands, [
      { status: 'narrowed', left_out: ['tests/test_a.py::test_old'], cause: /FAILED tests/ },
    ])
    t.equal(project.readJson('.concorde/config.json').python, 'venv/bin/python')
    const task = followSteps(t, project, done)
    t.equal(task.concorde(['check']).status, 0)
    t.equal(task.write({ 'src/shop/__init__.py': 'rate = 2\n' }).concorde(['check']).status, 1)
  },
)

// verifies: scenario.distribution.set-up-again
t.test('an older installation is updated, and its Specs and checks are kept', async (t) => {
  const own =
    '\ufeff{\r\n\t"checks": [\r\n\t\t{ "id": "mine", "argv": ["npm", "run", "test"], "timeout_seconds": 9 }\r\n\t]\r\n}'
  const project = projectWith(t, {
    modules: {
      project: { binds: ['check.js', 'package.json'], contains: ['cart', 'tax'] },
      cart: { binds: ['src/cart/'] },
      tax: { binds: ['src/tax/'] },
    },
    files: {
      ...SHOP,
      'package.json': { type: 'module', scripts: { test: 'false', lint: 'node check.js' } },
      [CHECKS]: own,
    },
  })
  const spec = project.read('specs/cart/module.md.json')
  const done = setup(project, [], { program: advance(release(t)).launcher })
  t.match(done, { status: 1, json: { installation: 'updated', specs: 'kept', valid: false } })
  t.match(done.json.notes, [{ detail: /drift finds 1 error/, fix: /fix --uses/ }])
  t.strictSame(outline(done), ['npm test: present', 'npm run lint: added'])
  t.equal(project.read('specs/cart/module.md.json'), spec)
  t.ok(project.read(CHECKS).startsWith(own.slice(0, own.lastIndexOf('\r\n\t]'))))
  t.match(project.status(), /glossary\.json/)
  t.match(setup(project).json.error, { code: 'update_required' }, 'and never moved back')
})

t.test('without bubblewrap it sets up the rest, and says so', async (t) => {
  const project = shop(t, { test: 'node check.js' }).write({ '../tools/.keep': '' })
  for (const name of ['node', 'git']) {
    symlinkSync(
      run(['sh', '-c', `command -v ${name}`]).stdout.trim(),
      project.path(`../tools/${name}`),
    )
  }
  const done = setup(project, [], { env: { PATH: project.path('../tools') } })
  t.match(done, {
    status: 0,
    json: { valid: true, notes: [{ fix: /install bubblewrap/ }, { fix: /--untried-checks/ }] },
  })
  t.strictSame(outline(done), ['npm test: untried'])
  t.strictSame(outline(setup(project)), ['npm test: added'])
})

t.test('on a terminal it shows progress, and ends with the Modules and what to type', async (t) => {
  const project = shop(t, { test: 'sleep 60' }).write({ 'notes.txt': 'unfinished' })
  project.commit().write({ 'notes.txt': 'staged' }).git('add', 'notes.txt')
  const argv = onTerminal([DISPATCHER, 'setup', '--timeout', '1'])
  const { stdout } = project.run(argv, { env: { NO_COLOR: '1' } })
  t.match(stdout, /^Installing.*check check\.project\.test: npm test.*stopped after.*--timeout/s)
  t.match(
    stdout,
    /── module\.tax.*Next.*concorde task run \S+ --goal .* --modules module\.cart\s*$/s,
  )
  project.run(['sh', '-c', /git add .*/.exec(stdout)[0]])
  t.equal(project.status(), 'M  notes.txt', "the user's own work stays out of the commit")
})

t.test(
  'a second setup is refused while one tries commands, and tidies up after a killed one',
  async (t) => {
    const project = shop(t, { test: 'sleep 60' }).commit()
    const { child, ended } = start([DISPATCHER, 'setup'], project.options())
    while (!existsSync(project.path('.concorde/unbound'))) await sleep(20)
    t.match(setup(project).json.error, { code: 'setup_busy' })
    child.kill('SIGKILL')
    await ended
    t.ok(project.has(TRIAL))

    project.editJson('package.json', ({ scripts }) =>
      Object.assign(scripts, { test: 'node check.js' }),
    )
    t.strictSame(outline(setup(project)), ['npm test: added'])
    t.notOk(project.has(TRIAL) || project.git('worktree', 'list').includes('_setup'))
  },
)

t.test('killed while it writes the Specs, the next setup gives the same result', async (t) => {
  const [whole, project] = [shop(t, {}).install(), shop(t, {}).install()]
  setup(whole, ['--no-checks'])
  const env = { NODE_OPTIONS: `--require ${project.path('../killer.cjs')}` }
  // Each run is killed later than the one before, until the registry is in place.
  for (let n = 4; !project.has('.concorde/specs.json'); n += 3) {
    project.write({ '../killer.cjs': killer(n) })
    t.equal(setup(project, ['--no-checks'], { env }).status, null)
  }
  t.match(setup(project, ['--no-checks']).json.notes, [{ detail: /unfinished Specs/ }])
  t.equal(project.status(), whole.status())
})

t.test('installed packages that Git ignores become runtime paths, for every task', async (t) => {
  const project = new Project(t).write({
    '.gitignore': 'vendor/\n',
    'vendor/library.txt': '',
    'package.json': { scripts: { test: 'cat vendor/library.txt' } },
  })
  const done = setup(project.commit())
  t.strictSame(outline(done), ['npm test: added'])
  setup(project)
  t.strictSame(project.readJson('.concorde/config.json').runtime, ['vendor'])
  t.equal(followSteps(t, project, done).concorde(['check']).status, 0)
})

t.test('an installation of the same version with another Protocol is updated', async (t) => {
  const project = projectWith(t, { modules: { project: { trees: ['./'] } } })
  const MANIFEST = '.concorde/protocol/manifest.json'
  const [current, earlier] = [project.read(MANIFEST), '{ "version": "13.0.0" }\n']
  project.write({ [MANIFEST]: earlier }).editJson('.concorde/config.json', ({ protocol }) => {
    protocol.digest = `sha256:${createHash('sha256').update(earlier).digest('hex')}`
  })
  const done = setup(project.commit(), ['--no-checks'], { program: DISPATCHER })
  t.match(done, { status: 0, json: { installation: 'updated', valid: true } })
  t.equal(project.read(MANIFEST), current)
})
