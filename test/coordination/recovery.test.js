/** Tasks survive a move of the project, a copy of it, and `git clean -xdf`. */
import {
  copyProject,
  enter,
  moveProject,
  projectWithSetups,
  SUBMODULE_FILE,
  setUpConcorde,
} from '../support/git-setups.js'
import { smallProject } from '../support/project.js'
import { contentsOf } from '../support/releases.js'
import t from '../support/tap.js'
import { completing, merging, openTask, stateOf } from '../support/tasks.js'

const USUAL = '.claude/worktrees'

function deliverAndMerge(t, project, task, name) {
  const delivery = task.concorde(['delivery'])
  t.equal(delivery.status, 0, delivery.stderr)
  const merge = project.concorde(merging(name))
  t.equal(merge.status, 0, merge.stderr)
}

t.test('a moved project goes on, whichever of its worktrees is entered first', async (t) => {
  const before = smallProject(t)
  openTask(before, 'inside').write({ 'src/inside.txt': 'work' })
  const outside = openTask(before, 'outside', '--path', '../outside').write({
    'src/outside.txt': 'work',
  })
  const once = moveProject(before)
  const { error } = enter(once, outside.root).concorde(['delivery'], {
    program: once.launcher,
  }).json
  t.match(error, { code: 'not_a_repository', recommendation: 'git worktree repair' })
  t.equal(stateOf(once, 'outside'), 'active')
  const project = moveProject(once, 'moved-again')
  deliverAndMerge(t, project, enter(project, project.path(`${USUAL}/inside`)), 'inside')
  deliverAndMerge(t, project, enter(project, outside.root), 'outside')
  t.same([project.read('src/inside.txt'), project.read('src/outside.txt')], ['work', 'work'])
})

t.test("a copy never acts on the original's worktrees", async (t) => {
  const original = smallProject(t)
  openTask(original, 'inside').write({ 'src/inside.txt': 'work' })
  const outside = openTask(original, 'outside', '--path', '../outside').write({
    'src/outside.txt': 'work',
  })
  // As 0.1.0 left it.
  original.write({ '.concorde/tasks/.location': null, '.git/concorde': null })
  const look = () => [original, outside, original.at(original.path('.git'))].map(contentsOf)
  const before = look()

  const copy = copyProject(original)
  deliverAndMerge(t, copy, enter(copy, copy.path(`${USUAL}/inside`)), 'inside')
  t.equal(copy.concorde(completing('outside', '--force')).status, 0)
  t.equal(copy.read('src/inside.txt'), 'work')
  t.notMatch(copy.git('worktree', 'list'), 'outside')
  t.same(look(), before)
})

for (const [layout, relocate] of [
  ['bare, in .bare', moveProject],
  ['bare, in .git', copyProject],
  ['separate Git folder', moveProject],
]) {
  t.test(`${relocate.name} with a submodule: ${layout}`, async (t) => {
    const before = projectWithSetups(t, { layout, setups: ['submodule'] })
    const [{ id }] = setUpConcorde(before, '--no-checks').modules
    before.concorde(['task', 'open', 'job', '--goal', 'Work', '--modules', id])
    const project = relocate(before)
    const task = enter(project, project.path(`${USUAL}/job`))
    t.equal(task.concorde(['task', 'show', 'job']).json.record.worktree, task.root)
    task.write({ [SUBMODULE_FILE]: 'edited' })
    t.equal(task.status(), ' M vendor/lib')
    const gitFolder = task.git('-C', 'vendor/lib', 'rev-parse', '--absolute-git-dir')
    t.ok(gitFolder.startsWith(`${task.git('rev-parse', '--absolute-git-dir')}/`))
    t.equal(gitFolder.startsWith(`${project.folder}/outer/`), false)
  })
}

t.test('git clean -xdf in both checkouts loses no task, report or log entry', async (t) => {
  const project = smallProject(t)
  openTask(project, 'ended')
  project.concorde(completing('ended'))
  const task = openTask(project, 'job').write({ 'src/a.txt': 'work' })
  task.concorde(['task', 'report', 'job', '--text', 'Halfway.'])
  project.concorde(['task', 'log', 'job', '--text', 'Chose the short way.'])
  const binding = task.read('.concorde/workspace.json')
  for (const each of [task, project]) each.git('clean', '-xdfq')
  // The bundles are gone too, so the user runs their own Concorde.
  project.launcher = undefined

  t.match(task.concorde(['task', 'list']).json, [{ id: 'job', reports: [{ text: 'Halfway.' }] }])
  t.equal(project.concorde(['task', 'list']).json.length, 1)
  t.equal(task.concorde(['delivery']).status, 0)
  t.equal(task.read('.concorde/workspace.json'), binding)
  project.git('clean', '-xdfq')
  t.equal(project.concorde(merging('job')).status, 0)
  t.match(project.read('.concorde/decisions/job.md'), 'Chose the short way.')
  t.notOk(project.has('.git/concorde/tasks/job'))
})

t.test('a copy without its Git folder is sent to the original', async (t) => {
  const original = projectWithSetups(t, { layout: 'separate Git folder' })
  const [{ id }] = setUpConcorde(original, '--no-checks').modules
  original.concorde(['task', 'open', 'job', '--goal', 'Work', '--modules', id])
  const { error } = copyProject(original).concorde(completing('job')).json
  t.match(error, { code: 'not_primary', detail: 'a copy that shares its Git folder' })
  t.equal(stateOf(original, 'job'), 'open')
})

t.test('a task does not end while its log could not be committed beside a bisect', async (t) => {
  const project = smallProject(t)
  const task = openTask(project, 'job')
  project.git('bisect', 'start')
  t.equal(project.concorde(completing('job')).json.error.code, 'operation_in_progress')
  t.same([stateOf(project, 'job'), task.has('src/a.txt')], ['open', true])
})
