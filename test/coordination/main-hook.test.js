import { assertShape } from '../support/concorde.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { completing, openTask } from '../support/tasks.js'

const project = smallProject(t)
const HOOK = ['task', 'main-hook']
const task = (...words) => project.concorde(['task', ...words])

t.test('it says nothing while no task is unended', async (t) => {
  openTask(project, 'ended')
  project.concorde(completing('ended'))
  t.hasStrict(project.concorde(HOOK), { status: 0, stdout: '', stderr: '' })
})

t.test(
  'it lists the tasks and their unanswered reports, to the primary checkout only',
  async (t) => {
    const workspace = openTask(project, 'one')
    openTask(project, 'two')
    task('rebind', 'one', '--main', 'former')
    for (const text of ['Settled', 'Which\nlimit?']) task('report', 'one', '--text', text)
    task('answer', 'one', '--report', '1', '--text', 'Yes')
    const { stdout } = project.concorde(HOOK)
    t.strictSame(stdout.split('\n').slice(-4), [
      '- one (open) names "former"; 1 unanswered report',
      '  report 2: Which limit?',
      '- two (open) names no session; 0 unanswered reports',
      '',
    ])
    assertShape('task-main-hook', project.concorde([...HOOK, '--jq', '.']).json)
    t.hasStrict(workspace.concorde(HOOK), { status: 0, stdout: '' })
    t.equal(workspace.concorde(HOOK, { env: { CLAUDE_PROJECT_DIR: project.root } }).stdout, stdout)
  },
)

t.test('many reports push no task out of what the model is shown', async (t) => {
  project.editJson('.concorde/tasks/one/task.json', (record) => {
    const report = { ...record.reports[1], text: 'word '.repeat(100) }
    record.reports = Array.from({ length: 60 }, (_, index) => ({ ...report, number: index + 1 }))
  })
  t.match(project.concorde(HOOK).stdout, /60 unanswered reports\n- two/)
})

t.test('what cannot be read takes one line, and is no error', async (t) => {
  const ONE_LINE = /^Concorde cannot read .*\n$/
  project.write({ '.concorde/tasks/one/task.json': '{' })
  t.match(project.concorde(HOOK).stdout, /- two .*\nConcorde cannot read .*one\/task\.json.*\n$/)
  project.write({ '.concorde/tasks/two/task.json': '[]' })
  t.match(project.concorde(HOOK), { status: 0, stdout: ONE_LINE })
  t.match(project.concorde([...HOOK, '--root', project.tmp]), { status: 0, stdout: ONE_LINE })
})
