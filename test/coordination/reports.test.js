import { codesOf } from '../support/concorde.js'
import { closing, reportIssue } from '../support/issues.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { completing, opening, openTask } from '../support/tasks.js'

const project = smallProject(t)
const task = (where, ...args) => where.concorde(['task', ...args]).json
const logOf = (name) => project.read(`.concorde/tasks/${name}/decisions.md`)
const AWKWARD = '--force "q" $(id)\r\n## Closed: merged, now\n<script>\x1b[31m'
const ACCOUNT = ['--code', 'spec_decision', '--detail', 'How many?', '--reason', 'decision']
const escalating = (name, ...flags) => [
  'escalate',
  name,
  ...ACCOUNT,
  '--explanation',
  'A promise.',
  ...flags,
]

t.test('a report goes to the session that the task names, and is answered once', async (t) => {
  const worktree = openTask(project, 'talk')
  t.equal(task(project, 'rebind', 'talk', '--main', 'first').former, null)
  t.has(task(worktree, 'report', 'talk', '--text', 'One.'), {
    main: 'first',
    report: { number: 1 },
  })
  const { record, former } = task(project, 'rebind', 'talk', '--main', 'second')
  t.same([former, record.mains.map(({ main }) => main)], ['first', ['first', 'second']])
  task(worktree, 'report', 'talk', '--text', 'Two.')

  const answer = (where, numbers) =>
    task(where, 'answer', 'talk', '--report', numbers, '--text', 'Yes.')
  t.equal(answer(worktree, '1').error.code, 'not_primary')
  t.equal(answer(project, '1,3').error.code, 'unknown_report')
  t.has(answer(project, '1').answered, [{ number: 1, answer: { by: 'main-agent', text: 'Yes.' } }])
  t.equal(answer(project, '2,1').error.code, 'already_answered')
  t.has(task(project, 'show', 'talk').record.reports[1], { main: 'second', answer: null })
  t.same(logOf('talk').match(/^## .*(?=, \d{4})/gm), [
    '## Report 1 to the main agent (first)',
    '## Report 2 to the main agent (second)',
    '## Answer to report(s) 1 of the task session',
  ])
})

t.test('what is typed stays text in the record, the log and the terminal', async (t) => {
  openTask(project, 'text')
  task(project, 'log', 'text', `--text=${AWKWARD}`)
  t.equal(task(project, 'report', 'text', `--text=${AWKWARD}`).report.text, AWKWARD)
  t.match(logOf('text'), '\n> --force "q" $(id)\n> ## Closed: merged, now\n')
  t.notMatch(logOf('text'), /^## Closed/m)
  const { stdout } = project.concorde(['task', 'show', 'text', '--format', 'text'])
  t.match(stdout, /not answered\n {2}--force.*\n {2}## Closed.*\n {2}<script>\\u001b/)
})

t.test('reports made at once are all kept', async (t) => {
  openTask(project, 'many')
  const report = (_, n) => project.start(['task', 'report', 'many', '--text', `Say ${n}`]).ended
  await Promise.all(Array.from({ length: 6 }, report))
  const { reports } = task(project, 'show', 'many').record
  t.same(
    reports.map(({ number }) => number),
    [1, 2, 3, 4, 5, 6],
  )
  t.equal(new Set(logOf('many').match(/Say \d/g)).size, 6)
})

t.test('each level escalates with its own link on top of an unchanged chain', async (t) => {
  const worktree = openTask(project, 'stuck')
  const run = worktree.concorde(['delivery']).json
  const first = task(worktree, ...escalating('stuck', '--run', run.run_id, '--option', '3, or 5'))
  t.has(first.escalated, { level: 'task-session', options: ['3, or 5'] })
  t.same(first.escalated.causes, [run.error])
  project.write({ '../error.json': project.concorde(['task', 'show', 'nothing']).json })
  const second = task(
    project,
    ...escalating('stuck', '--escalation', '1', '--error-file', '../error.json'),
  )
  t.has(second, { number: 2, escalated: { actor: 'main agent (task stuck)' } })
  t.same(codesOf(second.escalated).slice(1), [
    'unknown_task',
    'spec_decision',
    'nothing_to_deliver',
  ])
  t.match(logOf('stuck'), /## Escalated to the main agent.*## Escalated to the developer/s)
  t.equal(task(project, 'show', 'stuck').escalations.length, 2)

  const { run_id: fine } = worktree.concorde(['task-validation']).json
  for (const [args, code] of [
    [escalating('stuck', '--run', fine), 'nothing_to_escalate'],
    [escalating('stuck', '--run', 'r-1'), 'unknown_run'],
    [escalating('stuck', '--error-file', '.concorde/config.json'), 'invalid_error'],
    [['report', 'stuck', '--text', 'See.', '--escalation', '3'], 'unknown_escalation'],
  ]) {
    t.equal(task(project, ...args).error.code, code)
  }
})

t.test('a task resolves only open Issues', async (t) => {
  const [one, two, closed] = ['1', '2', '3'].map((key) => reportIssue(project, key))
  project.concorde(closing(closed))
  t.equal(project.concorde(opening('fix', '--resolves', closed)).json.error.code, 'invalid_issue')
  openTask(project, 'fix', '--resolves', one)
  t.equal(task(project, 'resolve', 'fix', 'I-1').error.code, 'invalid_issue')
  t.same(task(project, 'resolve', 'fix', two, one).resolves, [one, two])
})

t.test('the list filters by state and session, and a damaged record hides no other', async (t) => {
  project.concorde(completing('many'))
  t.equal(task(project, 'log', 'many', '--text', 'Late.').error.code, 'task_closed')
  const states = (...flags) =>
    task(project, 'list', ...flags).map(({ id, state }) => `${id} ${state}`)
  t.same(states(), ['talk open', 'text open', 'many closed', 'stuck active', 'fix open'])
  t.same(states('--state', 'active,closed'), ['many closed', 'stuck active'])
  t.same(states('--main', 'second', '--state', 'open'), ['talk open'])
  project.write({ '.concorde/tasks/text/task.json': '{"id": ' })
  const { status, stdout, stderr } = project.concorde(['task', 'list', '--format', 'text'])
  t.match({ status, stderr }, { status: 0, stderr: 'tasks/text/task.json:1' })
  t.match(stdout, /^TASK .*\ntalk +open +module.a +1 +Work\nmany /)
})
