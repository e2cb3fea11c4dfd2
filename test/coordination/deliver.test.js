import { withoutSandbox } from '../support/git-hook.js'
import { Project, smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { checking, headOf, merging, openTask } from '../support/tasks.js'

const project = new Project(t).write({ 'a.txt': 'a' }).install('--parts', 'coordination').commit()
const deliver = (task, ...flags) => task.concorde(['task', 'deliver', ...flags]).json

// verifies: scenario.coordination.alone
t.test('with only the part coordination, a task is delivered and merged', async (t) => {
  const task = openTask(project, 'plain').write({ 'a.txt': null, 'b.txt': 'b' })
  const { record, delivery } = deliver(task, 'plain', '--check', 'cat b.txt')
  t.equal(record.state, 'delivered')
  t.has(delivery, { commit: headOf(task), recovered: false, checks: [{ exit_code: 0 }] })
  t.match(task.git('log', '-1', '--format=%B'), /^concorde: deliver plain\n\nWork\n\nConcorde-/)
  t.equal(task.read(`${delivery.log}/1/output.log`), 'b')
  t.equal(
    project.readJson('.concorde/tasks/plain/deliveries/1/checks/1/trace.json').kind,
    'delivery-check',
  )
  t.has(deliver(task).delivery, { commit: delivery.commit, recovered: true })
  t.same(project.concorde(merging('plain')).json.merge.checks, [])
  t.same([project.has('a.txt'), project.read('b.txt')], [false, 'b'])
})

t.test('nothing is committed when a check fails or changes the files', async (t) => {
  const task = openTask(project, 'unfit').write({ 'c.txt': 'c' })
  const before = headOf(task)
  t.equal(deliver(task, '--check', 'false').error.code, 'check_failed')
  t.match(deliver(task, ...checking('echo d > c.txt')).error, {
    code: 'check_failed',
    detail: 'c.txt',
  })
  t.equal(task.read('c.txt'), 'c', 'it changed a copy')
  withoutSandbox(project)
  t.match(deliver(task, ...checking('echo d > c.txt')).error, {
    code: 'inputs_changed',
    detail: 'c.txt',
  })
  t.same([headOf(task), task.status()], [before, '?? c.txt'])
})

t.test('it works only in the worktree of the task, on its branch', async (t) => {
  const task = openTask(project, 'elsewhere')
  t.equal(deliver(project).error.code, 'not_task_worktree')
  t.equal(deliver(task, 'unfit').error.code, 'not_task_worktree')
  task.git('switch', '--quiet', '--create', 'other')
  t.equal(deliver(task).error.code, 'wrong_branch')
})

t.test('it gives way to the delivery of the part method', async (t) => {
  t.equal(deliver(openTask(smallProject(t), 'full')).error.code, 'delivery_by_method')
})
