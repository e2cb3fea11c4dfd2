/** What becomes of a known secret that a worker, a check or a person writes down. */

import { operate, reviewedProject } from '../support/answers.js'
import { codesOf } from '../support/concorde.js'
import { withoutSandbox } from '../support/git-hook.js'
import t from '../support/tap.js'
import { merging, openTask } from '../support/tasks.js'
import { recordsIn } from '../support/workers.js'

const SECRET = 'MARKER-9fKq2LxW'
const SAMPLE = 'sample-signing-key-4711'
const ORDINARY = `development 3000 postgres https://shop.example.org ${SAMPLE}`
const CHECKS = '.concorde/checks/module.a.json'

const project = reviewedProject(t, {
  files: { '.gitignore': '.env\n', 'src/b/.env.example': `JWT_SECRET=${SAMPLE}\n` },
}).write({
  'src/b/.env': `NODE_ENV=development\nPORT=3000\nDB_PASSWORD=postgres\nSITE=https://shop.example.org\nJWT_SECRET=${SAMPLE}\nAPI_KEY=${SECRET}\n`,
})
const history = () => project.git('log', '--all', '--patch')

/** Prints the secret without the worker's script holding it. */
const PRINT = `printf 'MARKER-%s\\n' ${SECRET.slice('MARKER-'.length)}`

// verifies: scenario.harness.secret-written
t.test(
  'a round that writes a secret is not applied, and the worker goes on from its other work',
  async (t) => {
    const task = openTask(project, 'write')
    const output = { addresses: [] }
    const leak = `echo '${ORDINARY}' > src/a/fine.txt; (echo its work; ${PRINT}) > src/a/key.txt
    ${PRINT} | base64 > src/a/encoded.txt; touch src/a/$(${PRINT})`
    const repair = `test -f src/a/fine.txt && ! test -e src/a/key.txt &&
    grep -A1 'its work' /run/history/outside.patch > src/a/seen.txt`

    const failed = operate(task, ['implement', '--rounds', '0'], { worker: [{ sh: leak, output }] })
    t.ok(codesOf(failed.error).includes('secret_in_change'))
    t.match(failed.summary, 'src/a/key.txt holds a secret from API_KEY in src/b/.env')
    t.equal(task.status(), '')

    const run = operate(task, ['implement'], {
      worker: [
        { sh: leak, output },
        { sh: repair, output },
      ],
    })
    t.equal(run.status, 'ok')
    t.match(run.told()[1], /src\/a\/encoded.txt holds a secret from API_KEY/)
    t.equal(task.status(), '?? src/a/fine.txt\n?? src/a/seen.txt')
    t.equal(task.read('src/a/seen.txt'), '+its work\n+[redacted]\n')
    t.notMatch(recordsIn(project.path('.concorde/tasks')) + failed.stderr, SECRET)
    t.equal(task.concorde(['delivery']).status, 0, 'ordinary values block nothing')
  },
)

t.test('delivery refuses a secret in a file, or in an earlier commit of the branch', async (t) => {
  const task = openTask(project, 'deliver').write({ 'src/a/a.txt': `key = "${SECRET}"\n` })
  const refused = task.concorde(['delivery']).json
  t.ok(codesOf(refused.error).includes('secret_in_change'))
  t.match(refused.summary, 'src/a/a.txt holds a secret from API_KEY in src/b/.env')
  t.equal(task.read('src/a/a.txt'), `key = "${SECRET}"\n`)

  task.commit().write({ 'src/a/a.txt': 'key = from_environment()\n' })
  const { error } = task.concorde(['delivery']).json
  t.match(error.detail, /in its commit \w+, src\/a\/a.txt holds a secret/)
  task.run(['sh', '-c', /git -C .*/.exec(error.recommendation)[0]])
  t.equal(task.concorde(['delivery', '--message', `Stop using ${SECRET}`]).status, 0)
  t.equal(project.concorde(merging('deliver')).status, 0)
  t.match(history(), 'Stop using [redacted]')
  t.notMatch(history(), SECRET)
})

// verifies: scenario.base.redacted
t.test('logs, reports, Issues and the decision log keep all but the secret', async (t) => {
  const own = 'MARKER-of-the-task'
  const opening = ['task', 'open', 'log', '--goal', `Try ${SECRET}`, '--modules', 'module.a']
  const { record, decision_log } = project.concorde(opening).json
  const task = project.at(record.worktree).write({ '.env': `PASSWORD=${own}\n` })
  const script = `echo ${ORDINARY}; printf MARKER-; sleep 0.1; echo 9fKq2LxW $SERVICE $TEST_TOKEN; exit 1`
  task.editJson(CHECKS, ({ checks: [check] }) =>
    Object.assign(check, {
      argv: ['sh', '-c', script],
      env: { TEST_TOKEN: 'MARKER-of-env' },
      pass_env: ['SERVICE'],
    }),
  )
  const checked = task.concorde(
    ['check', '--junit', '../../../../junit.xml', '--format', 'sarif'],
    { env: { SERVICE: 'MARKER-of-service' } },
  )
  for (const report of [checked.stdout, project.read('../junit.xml')]) {
    t.match(report, /sample-signing-key-4711(?:\n|\\n)\[redacted\] \[redacted\] \[redacted\]/)
    t.match(report, ORDINARY)
  }

  withoutSandbox(project)
  project.write({ '.git/hooks/pre-commit': `#!/bin/sh\ncat ${project.path('src/b/.env')}; exit 1` })
  project.run(['chmod', '+x', '.git/hooks/pre-commit'])
  const report = {
    report_key: 'key',
    type: 'bug',
    severity: 'low',
    tier: 'obvious-fix',
    owner_target_id: 'module.a',
    title: `${SECRET} fails`,
    description: SECRET,
    impact: 'None.',
    basis: 'Seen.',
    evidence: [],
  }
  const file = () =>
    project.concorde(['issues', 'report', '--file', '-'], { input: JSON.stringify(report) })
  const hooked = file()
  t.match(hooked.stderr, 'API_KEY=[redacted]')
  t.notMatch(hooked.stdout, SECRET)
  project.write({ '.git/hooks/pre-commit': null })
  const { issue_id } = file().json.receipt
  const closing = ['--reason', 'resolved', '--note', SECRET, '--evidence', SECRET]
  t.equal(project.concorde(['issues', 'close', issue_id, ...closing]).status, 0)
  t.equal(project.concorde(['issues', 'check']).status, 0)

  project.at('/').write({ [decision_log]: `${project.read(decision_log)}\nBy hand: ${own}\n` })
  task.git('checkout', CHECKS)
  const closed = project.concorde(['task', 'close', 'log', '--completed', '--note', `Was ${own}`])
  t.equal(closed.status, 0, closed.stderr)
  t.match(history(), /Goal: Try \[redacted\].*By hand: \[redacted\].*Was \[redacted\]/s)
  t.notMatch(history() + recordsIn(project.path('.concorde/history')), /MARKER-(?:9fK|of-the-task)/)
})

t.test('a command that stores nothing does not look for secrets', async (t) => {
  const debugged = (...args) => project.concorde(args, { env: { CONCORDE_DEBUG: '1' } }).stderr
  const SEARCH = /--ignored --directory/
  t.notMatch(debugged('task', 'list') + debugged('task', 'show', 'write'), SEARCH)
  t.match(debugged('task', 'log', 'write', '--text', 'Decided.'), SEARCH)
})
