import { readdirSync, statSync } from 'node:fs'
import { assertShape, codesOf } from '../support/concorde.js'
import { hook, withoutSandbox } from '../support/git-hook.js'
import { Project, smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { opening, openTask } from '../support/tasks.js'

const project = smallProject(t)

/** All that a task makes: branches, worktrees and folders. */
function traces(where) {
  const folders = where.run([
    'find',
    '.claude',
    '.concorde/tasks',
    '-mindepth',
    '1',
    '-maxdepth',
    '2',
  ]).stdout
  return [where.git('branch'), where.git('worktree', 'list'), folders, readdirSync(where.folder)]
}

function refusal(t, where, args, options) {
  const before = traces(where)
  const { status, json } = where.concorde(args, options)
  t.equal(status, 1)
  t.same(traces(where), before, 'nothing is left')
  return json.error
}

t.test('a task gets a branch, a worktree, a binding, a record and a decision log', async (t) => {
  const { status, json } = project.concorde(opening('retry'), { cwd: 'src' })
  const task = project.at(project.path('.claude/worktrees/retry'))
  const shared = {
    goal: 'Work',
    modules: ['module.a'],
    branch: 'concorde/retry',
    base_commit: project.git('rev-parse', 'HEAD'),
  }
  t.equal(status, 0)
  t.has(json.record, { ...shared, id: 'retry', worktree: task.root, state: 'open' })
  t.same(project.readJson('.concorde/tasks/retry/task.json'), json.record)
  t.same(task.readJson('.concorde/workspace.json'), {
    ...shared,
    schema_version: 2,
    workspace: 'retry',
    root: task.root,
    traces: project.path('.concorde/tasks/retry/workspace'),
    concorde: project.path('.concorde'),
  })
  t.equal(project.read(json.decision_log), '# Decision log: retry\n\nGoal: Work\n')
  assertShape('trace', project.readJson('.concorde/tasks/retry/trace.json'))
  t.equal(task.git('branch', '--show-current'), 'concorde/retry')
  t.same([project.status(), task.status()], ['', ''])
})

t.test('--base and --path choose where a task starts and where it lies', async (t) => {
  const base = project.git('rev-parse', 'HEAD')
  project.commit('Later')
  const { record } = project.concorde(opening('old', '--base', 'HEAD~', '--path', '../a b/c')).json
  t.has(record, { base_commit: base, worktree: project.path('../a b/c') })
  t.equal(project.at(record.worktree).git('rev-parse', 'HEAD'), base)
})

t.test('a goal is kept as it was typed', async (t) => {
  const goals = [`Say "it's" $HOME \`id\` \\`, 'One\n\nTwo: 重试', '--force less', '-x', '007']
  for (const [index, goal] of goals.entries()) {
    const args = ['task', 'open', `${index}`, '--goal', goal, '--modules', 'module.a']
    const { record, decision_log } = project.concorde(args).json
    t.equal(record.goal, goal)
    t.equal(project.readJson(`${record.worktree}/.concorde/workspace.json`).goal, goal)
    const logged = goal.replace('\n\n', '\n>\n> ')
    t.equal(project.read(decision_log), `# Decision log: ${index}\n\nGoal: ${logged}\n`)
  }
})

t.test(
  'a name in capitals or another script is refused with the rule and a usable name',
  async (t) => {
    const names = {
      Fix_Café: /^fix-cafe$/,
      重试: /^task-/,
      '../up': /^up$/,
      ['x'.repeat(49)]: /^x+$/,
    }
    for (const [name, expected] of Object.entries(names)) {
      const error = refusal(t, project, opening(name))
      t.match(error, { code: 'invalid_task_id', detail: '1 to 48 of a-z, 0-9' })
      const [, usable] = /Name it (\S+),/.exec(error.recommendation)
      t.match(usable, expected)
      t.equal(project.concorde(opening(usable)).status, 0)
    }
  },
)

t.test('what is taken or unknown is refused, and stays as it was', async (t) => {
  project.concorde(opening('taken'))
  project.git('branch', 'concorde/branched')
  project.write({ '.claude/worktrees/filled/mine': '', '.concorde/tasks/noted/decisions.md': '' })
  const cases = [
    ['task_exists', opening('taken')],
    ['branch_exists', opening('branched')],
    ['path_exists', opening('filled')],
    ['path_exists', opening('noted')],
    ['worktree_not_ignored', opening('new', '--path', 'src/new')],
    ['unknown_revision', opening('new', '--base', 'nowhere')],
    ['unknown_module', opening('new', '--modules', 'module.b')],
    ['not_primary', opening('new'), { cwd: '.claude/worktrees/taken' }],
  ]
  for (const [code, args, options] of cases) {
    t.has(refusal(t, project, args, options), { code, actor: 'Tasks (concorde task open)' })
  }
  t.equal(project.concorde(['task', 'open', 'new', '--modules', 'module.a']).status, 2)
})

t.test('a base without the Specs is refused, though the checkout has them', async (t) => {
  const fresh = smallProject(t)
  fresh.git('rm', '-r', '--cached', '--quiet', '.concorde', 'specs')
  fresh.git('commit', '--quiet', '--message', 'Before Concorde')
  t.match(refusal(t, fresh, opening('early')), {
    code: 'specs_unloadable',
    recommendation: 'commit them',
    causes: [{ recommendation: 'Commit the Specs' }],
  })
})

t.test('without the spec part, any Module may be named', async (t) => {
  const plain = new Project(t).install('--parts', 'coordination')
  t.match(refusal(t, plain, opening('one')), { recommendation: 'Make a first commit' })
  t.same(plain.commit().concorde(opening('one')).json.record.modules, ['module.a'])
})

t.test('a failing hook leaves no branch or folder, and a retry works', async (t) => {
  const fresh = withoutSandbox(smallProject(t))
  await t.test('while it fails', async (t) => {
    hook(
      t,
      fresh,
      'post-checkout',
      'touch litter; git worktree lock .; echo no licence >&2; exit 1',
    )
    for (const flags of [[], ['--path', '../far/away']]) {
      const error = refusal(t, fresh, opening('hooked', ...flags))
      t.same(codesOf(error), ['worktree_failed', 'git_failed'])
      t.match(error.causes[0].detail, 'no licence')
    }
  })
  t.equal(fresh.concorde(opening('hooked')).status, 0)
})

t.test('records that cannot be written leave no branch or worktree', async (t) => {
  const fresh = smallProject(t).write({ '.concorde/tasks': 'a file in the way' })
  t.equal(refusal(t, fresh, opening('one')).code, 'binding_failed')
})

t.test('Ctrl-C during the checkout leaves nothing', async (t) => {
  // As a terminal does, the hook signals the whole process group, which setsid makes for it.
  withoutSandbox(project)
  hook(t, project, 'post-checkout', 'kill -INT 0')
  const options = { through: ['setsid', '--wait'] }
  t.equal(refusal(t, project, opening('stopped'), options).code, 'cancelled')
})

t.test('eight tasks opened at once all succeed, and of one name only one does', async (t) => {
  const openAll = (names) => Promise.all(names.map((name) => project.start(opening(name)).ended))
  const names = [...'abcdefgh'].map((letter) => `many-${letter}`)
  for (const [index, { json }] of (await openAll(names)).entries()) {
    const task = project.at(json.record.worktree)
    t.equal(task.git('branch', '--show-current'), `concorde/${names[index]}`)
    t.equal(task.readJson('.concorde/workspace.json').workspace, names[index])
  }
  const twins = await openAll(['twin', 'twin', 'twin'])
  t.same(twins.map(({ status }) => status).sort(), [0, 1, 1])
  t.ok(project.has('.claude/worktrees/twin/.concorde/workspace.json'))
})

t.test(
  'task list follows each change of a worktree, and leaves its index alone once it has a commit',
  async (t) => {
    const task = openTask(project, 'listed')
    const index = task.git('rev-parse', '--git-path', 'index')
    const state = () =>
      project.concorde(['task', 'list']).json.find(({ id }) => id === 'listed').state
    const rules = task.read('.gitignore')
    t.equal(state(), 'open')
    task.write({ '.gitignore': rules.toUpperCase() })
    t.equal(state(), 'active', 'at the same size')
    task.write({ '.gitignore': rules })
    t.equal(state(), 'open')
    task.write({ 'new.txt': '' }).commit('concorde: deliver listed')
    // Git would save the index to record the new time.
    task.run(['touch', '-d', 'yesterday', 'new.txt'])
    const { ino } = statSync(index)
    t.equal(state(), 'delivered')
    t.equal(statSync(index).ino, ino)
  },
)
