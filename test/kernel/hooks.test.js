/** Git hooks and `--check` commands may run a worker's code, so they get a check's sandbox. */
import { SYSTEM_PATH } from '../support/concorde.js'
import { hook, setSandbox } from '../support/git-hook.js'
import { Project } from '../support/project.js'
import t from '../support/tap.js'
import { checking, merging, opening, openTask } from '../support/tasks.js'

const project = new Project(t)
  .write({ 'a.txt': 'a\n', 'old.txt': '', '../home/secret': 'mine\n', '.gitignore': '*.tmp\n' })
  .install('--parts', 'coordination')
  .commit()
const deliver = (task, ...flags) => task.concorde(['task', 'deliver', ...flags]).json
const SECRET = project.path('../home/secret')

// verifies: scenario.kernel.hook-sandbox
t.test('of all that a hook writes, only ordinary files of the project are kept', async (t) => {
  const task = openTask(project, 'wild').write({ 'new.txt': 'new\n' })
  const settings = project.read('.git/config')
  const attempts = [
    `echo planted > ${project.home}/planted`,
    `echo planted > ${project.path('planted')}`,
    `cat ${SECRET} > copied.txt`,
    `ln -s ${SECRET} link`,
    'git config core.fsmonitor planted; git branch planted',
    'mkdir .vscode; echo {} | tee .vscode/tasks.json .concorde/sandbox.json ignored.tmp AGENTS.md a.md.json',
    'echo formatted > new.txt; rm -f old.txt; git add --all',
  ]
  hook(t, project, 'pre-commit', attempts.join('\n'))
  t.equal(deliver(task).record?.state, 'delivered')
  t.equal(
    task.git('diff', '--name-status', '--no-renames', 'main'),
    'A\tcopied.txt\nA\tnew.txt\nD\told.txt',
  )
  t.same([task.read('copied.txt'), task.read('new.txt'), task.status()], ['', 'formatted\n', ''])
  t.same(
    ['../home/planted', 'planted'].filter((path) => project.has(path)),
    [],
  )
  t.same([task.has('ignored.tmp'), project.git('branch', '--list', 'planted')], [false, ''])
  t.equal(project.read('.git/config'), settings)
})

t.test('a hook that fails with the work in its stash leaves the files as they were', async (t) => {
  const task = openTask(project, 'stash').write({ 'a.txt': 'only copy\n' })
  hook(t, project, 'pre-commit', 'git stash; exit 1')
  t.equal(deliver(task).error.code, 'commit_failed')
  t.same([task.read('a.txt'), project.git('stash', 'list')], ['only copy\n', ''])
})

// verifies: scenario.kernel.hook-sandbox
t.test('a hook or a --check that needs something hidden gives the line to add', async (t) => {
  const task = openTask(project, 'needy').write({ 'needy.txt': '' })
  const line = (key) =>
    `add to "${key}" in ${project.root}/.concorde/sandbox.json: "read": ["~/secret"]`
  const [checks, read] = [checking(`cat ${SECRET}`), ['~/secret']]
  project.git('config', 'hooks.ticket', 'SHOP-1')
  hook(t, project, 'commit-msg', `sed -i "1s/$/ $(git config hooks.ticket)/" "$1"; cat ${SECRET}`)
  t.match(deliver(task, ...checks).error.causes[0].recommendation, line('check'))
  setSandbox(project, { check: { read } })
  setSandbox(task, { outside: ['hooks'] })
  t.match(
    deliver(task, ...checks).error.causes[0].detail,
    line('hooks'),
    "a task's own setting does not count",
  )
  setSandbox(project, { hooks: { read } })
  t.equal(deliver(task).record?.state, 'delivered')
  t.match(task.git('log', '-1', '--format=%s'), / SHOP-1$/)
})

t.test('a hook that is run for its effects runs only where the user allows it', async (t) => {
  const names = [
    'post-checkout',
    'post-commit',
    'post-merge',
    'reference-transaction',
    'post-index-change',
  ]
  for (const name of names) hook(t, project, name, `echo ${name} >> ${project.path('../ran')}`)
  setSandbox(project, { outside: ['post-commit'] }).write({ '../ran': '' })
  const { record, warnings } = project.concorde(opening('quiet')).json
  t.match(
    warnings[0],
    /post-checkout hook did not run.*"outside": \["post-commit", "post-checkout"\]/,
  )
  deliver(project.at(record.worktree).write({ 'quiet.txt': '' }))
  t.match(project.concorde(merging('quiet')).json.warnings[0], 'post-merge hook did not run')
  t.equal(project.read('../ran'), 'post-commit\npost-commit\n')
})

t.test(
  'a hook that only calls Concorde runs outside, where that can start its sandbox',
  async (t) => {
    const task = openTask(setSandbox(project, {}), 'own').write({ 'own.txt': '' })
    const env = { PATH: `${project.path('.concorde/bin')}:${SYSTEM_PATH}` }
    const isLogged = (script) => {
      hook(t, project, 'commit-msg', script)
      task.write({ 'own.txt': script }).concorde(['task', 'deliver'], { env })
      return project.read('.concorde/tasks/own/decisions.md').includes('Hooked')
    }
    t.notOk(isLogged('concorde task log own --text Hooked; true'))
    t.ok(isLogged('# Note it\nconcorde task log own --text Hooked'))
  },
)
