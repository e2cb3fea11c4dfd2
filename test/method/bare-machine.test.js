/** The whole flow under the confinement `copy`, with no bwrap, flock, setpriv, socat or /proc. */
import { reviewedProject } from '../support/answers.js'
import { onBareMachine } from '../support/bare-machine.js'
import { hook } from '../support/git-hook.js'
import t from '../support/tap.js'
import { CODE, runTask, starting, useWorkers } from './task-run-project.js'

// verifies: scenario.method.bare-machine
t.test('a task goes through a failed check and a hook to its merge', async (t) => {
  const implement = `if [ $CONCORDE_ROUND = 1 ]; then echo bad; else echo good; fi > ${CODE}; echo Done.`
  const project = useWorkers(reviewedProject(t), { implement }).commit()
  hook(
    t,
    project,
    'pre-commit',
    `echo formatted >> ${CODE}; sort -u -o ${CODE} ${CODE}; git add -u`,
  )
  const bare = onBareMachine()
  const { checks } = project.concorde(['doctor'], bare).json
  t.strictSame(
    checks.filter(({ status }) => status === 'problem'),
    [],
  )
  t.match(checks.find(({ id }) => id === 'confinement').findings, [{ detail: /does not stop/ }])

  const ran = runTask(project, starting('job', '--modules', 'module.a'), bare)
  t.has(ran, { status: 0, state: 'delivered' }, ran.stderr)
  const { evidence, attention } = project.concorde(['task', 'summary', 'job'], bare).json
  t.strictSame(new Set(evidence.runs.map(({ confinement }) => confinement)), new Set(['copy']))
  t.has(evidence.checks.results, [{ status: 'passed', confinement: 'copy' }])
  t.ok(attention.some(({ kind }) => kind === 'no_sandbox'))

  const merged = project.concorde(['task', 'merge', 'job', '--check', `grep good ${CODE}`], bare)
  t.has(merged.json.merge, { checks: [{ confinement: 'copy' }, { exit_code: 0 }] }, merged.stderr)
  t.strictSame([project.read(CODE), project.status()], ['formatted\ngood\n', ''])
})
