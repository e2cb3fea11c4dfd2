import { cpSync } from 'node:fs'
import { join } from 'node:path'
import {
  CLAUDE,
  costing,
  edit,
  finish,
  PIS,
  read,
  useAgent,
  withScriptedModel,
  write,
} from '../support/agents.js'
import { codeFinding, PROMISES } from '../support/answers.js'
import { cloneForReviewer, usePullRequests } from '../support/code-host.js'
import { CHECKOUT, codesOf } from '../support/concorde.js'
import { meetingPoint } from '../support/meeting-point.js'
import { Project } from '../support/project.js'
import t from '../support/tap.js'
import { onTerminal } from '../support/terminal.js'
import { IS_THOROUGH } from '../support/users.js'
import { say } from '../support/workers.js'
import {
  ACCEPT,
  ASK,
  CODE,
  objecting,
  readOutcome,
  runnableProject,
  runTask,
  starting,
  useWorkers,
  worktreeOf,
} from './task-run-project.js'

const ON_A = ['--modules', 'module.a']
const APPEND = `echo work >> ${CODE}; echo Done.`
const thorough = IS_THOROUGH ? t.test.bind(t) : () => {}

for (const agent of IS_THOROUGH ? [CLAUDE, ...PIS] : [CLAUDE]) {
  // verifies: scenario.method.one-command
  t.test(`${agent.name} asks, is answered, mends a finding, and its work is merged`, async (t) => {
    const project = new Project(t).install()
    const { files } = project.concorde(['init', '--propose', '--name', 'Shop']).json.result
    cpSync(join(CHECKOUT, 'share/example/project'), project.root, { recursive: true })
    const config = files.find(({ path }) => path === '.concorde/config.json')
    useAgent(project, agent)
      .write({ [config.path]: config.content })
      .commit()

    const file = 'src/payments/payments.js'
    const code = worktreeOf(project, 'retry').path(file)
    const done = finish({ output: { addresses: [] } })
    const reviewed = (findings, resolved) =>
      finish({ output: { summary: 'Read it.', findings, resolved } })
    const offByOne = codeFinding('There are four attempts', {
      basis: 'req.payments.attempt-limit',
      locations: [`${file}:11`],
    })
    const script = {
      '# Implement': [
        read(code),
        edit(code, 'while (true)', 'for (let attempt = 0; attempt <= 3; attempt++)'),
        finish({ status: 'blocked', error: { code: 'spec_gap', detail: 'Throw, or return?' } }),
        read(code),
        edit(code, '    }\n  }\n}', "    }\n    return 'declined'\n  }\n}"),
        costing(0.1, done),
        read(code),
        edit(code, 'attempt = 0', 'attempt = 1'),
        done,
      ],
      '(I-[0-9a-f]{32})': [reviewed([], [{ issue: '{{match}}', reason: 'It counts from 1.' }])],
      '.': [reviewed([offByOne], [])],
    }
    const run = (...flags) => {
      const ended = withScriptedModel(project, script, ['task', 'run', 'retry', ...flags])
      return { ...readOutcome(ended), received: ended.received }
    }

    const asked = run('--goal', 'Limit the attempts', '--modules', 'src/payments', '--merge')
    t.match(asked, {
      status: 1,
      modules: ['module.payments'],
      question: { text: 'Throw, or return?' },
      next: 'concorde task run retry --merge --answer TEXT',
    })
    const merged = run('--merge', '--answer', "Return 'declined'")
    t.equal(merged.outcome, 'merged', merged.stderr)
    const steps = ['implement', 'code_review', 'implement', 'code_review', 'delivery', 'merge']
    t.strictSame(merged.did, steps)
    t.match(merged.received, /Throw, or return\?.*Return 'declined'.*There are four attempts/)
    t.match(project.read(file), /attempt = 1; attempt <= 3[\s\S]*return 'declined'/)
    t.match(project.read('.concorde/decisions/retry.md'), "Return 'declined'")
    t.equal(merged.rounds.used, 3)
    t.ok(merged.cost_usd.used >= 0.1 && merged.cost_usd.used < 0.11, `${merged.cost_usd.used} USD`)
    t.strictSame(project.concorde(['issues', 'list', '--status', 'open']).json.issues, [])
  })
}

t.test('after a delivery, an answer asks the worker for a change', async (t) => {
  const implement = `if told 'Add five'; then echo five > src/a/five.txt; else echo work > ${CODE}; fi; echo Done.`
  const project = runnableProject(t, { implement })
  runTask(project, starting('job', ...ON_A, '--no-review'))
  const ask = (text) => runTask(project, ['job', '--answer', text, '--merge'])
  t.match(ask('Be vague'), { did: ['implement'], error: { code: 'changes_required' } })

  const map = project.at(project.home)
  const models = map.read('.config/concorde/models.json')
  map.write({ '.config/concorde/models.json': null })
  project.editJson('.concorde/workers.json', (it) => Object.assign(it, { limits: { rounds: 2 } }))
  t.match(ask('Add five'), {
    next: "concorde task run job --merge --answer 'Add five'",
    warnings: [/^job uses its own .concorde.workers.json, .* run: cp /],
  })
  map.write({ '.config/concorde/models.json': models })
  project.git('restore', '.concorde/workers.json')
  t.strictSame(ask('Add five').did, ['implement', 'delivery', 'merge'])
  t.equal(project.read('src/a/five.txt'), 'five\n')
})

// verifies: scenario.method.rerun
t.test('a rerun repeats nothing that holds, and leaves a hand edit as it is', async (t) => {
  const project = runnableProject(t, { implement: APPEND })
  const first = runTask(project, starting('job', ...ON_A))
  t.strictSame(first.did, ['open', 'implement', 'code_review', 'delivery'])
  t.match(first, { status: 0, changed: [CODE], next: 'concorde task run job --merge' })
  t.match(runTask(project, starting('job', ...ON_A)), { outcome: 'delivered', did: [] })

  const task = worktreeOf(project, 'job').write({ [CODE]: 'bad, by hand\n' })
  const screen = project.run(onTerminal([project.launcher, 'task', 'run', 'job']), {
    env: { NO_COLOR: '1' },
  })
  t.match(
    screen.stdout,
    /job has stopped.*check\.a.*\nkept: 1 changed file.*\nnext: concorde task run job\s*$/s,
  )
  t.equal(task.read(CODE), 'bad, by hand\n')

  task.write({ [CODE]: 'good, by hand\n' })
  const merged = runTask(task, ['--merge'], { cwd: 'src' })
  t.strictSame(merged.did, ['task-validation', 'code_review', 'delivery', 'merge'])
  t.equal(project.read(CODE), 'good, by hand\n')
  t.equal(merged.next, `cd ${project.root}`)
  t.notMatch(JSON.stringify(merged), /Nobody wrote/)
  t.match(runTask(project, starting('job', '--merge')), { status: 0, outcome: 'merged', did: [] })
})

thorough('proposed Modules wait for --yes, and are paid for once', async (t) => {
  const modules = [{ module: 'module.a', reason: 'It has a.txt.' }]
  const project = runnableProject(t, {
    locate: say({ output: { modules } }),
    implement: 'echo It is fine.',
  })
  const refusalOf = (...args) => runTask(project, args).error.code
  t.equal(refusalOf('job'), 'unknown_task')
  t.equal(refusalOf(...starting('job', '--modules', 'src/aa')), 'unknown_module')
  t.equal(refusalOf(...starting('job', '--publish')), 'pull_requests_off')
  t.equal(refusalOf('one', ...starting('two')), 'invalid_command')

  t.match(runTask(project, starting('job', '--rounds', '1')), {
    status: 1,
    did: ['locate'],
    proposal: modules,
    error: { code: 'confirmation_needed' },
    next: "concorde task run job --goal 'Do job' --rounds 1 --yes",
  })
  t.match(runTask(project, starting('job', '--rounds', '1', '--yes')), {
    did: ['open', 'implement'],
    modules: ['module.a'],
    error: { code: 'nothing_to_deliver', detail: /changed no file.*"It is fine\."/ },
  })
  const { runs } = project.concorde(['task', 'summary', 'job', '--format', 'json']).json.evidence
  t.same(
    runs.map(({ name }) => name),
    ['locate', 'implement'],
  )
  t.match(runTask(project, ['job', '--answer', 'Look again']), {
    did: [],
    error: { code: 'rounds_used' },
    next: "concorde task run job --answer 'Look again' --rounds 5",
  })
})

if (IS_THOROUGH) {
  // verifies: scenario.method.side-by-side
  t.test('tasks on one Module take turns, and one that stops holds up no other', async (t) => {
    const implement = `if told 'Do stuck'; then ${ASK}; else ${APPEND}; fi`
    const project = runnableProject(t, { implement })
    const names = ['stuck', 'one', 'two']
    for (const name of names) project.concorde(['task', 'open', ...starting(name, ...ON_A)])
    const { tasks, status } = runTask(project, [...names, '--merge', '--no-review'])
    t.equal(status, 1)
    t.strictSame(
      tasks.map(({ did }) => did),
      [
        ['implement blocked'],
        ['implement', 'delivery', 'merge'],
        ['catch-up', 'implement', 'delivery', 'merge'],
      ],
    )
    t.match(project.read(CODE), /line\nwork\nwork\n$/, 'the second builds on the first')
  })
}

t.test(
  'after a kill, the worker goes on with its work; meanwhile no second call may',
  async (t) => {
    const { visit, arrival } = await meetingPoint(t)
    const implement = `if told 'did not finish'; then ${APPEND}; else echo begun >> ${CODE}; ${visit}; fi`
    const project = runnableProject(t, { implement }, { command: { network: true } })
    const flags = starting('job', ...ON_A, '--no-review', '--detach')
    const { detached } = project.concorde(['task', 'run', ...flags]).json
    await arrival()
    t.match(runTask(project, ['job']), { status: 1, error: { code: 'task_running' }, next: null })
    process.kill(detached.pid, 'SIGKILL')
    t.strictSame(runTask(project, ['job']).did, ['implement', 'delivery'])
    t.match(worktreeOf(project, 'job').read(CODE), /begun\nwork\n$/)
  },
)

thorough('each answer reaches the worker that asked, and no reviewer is paid twice', async (t) => {
  const implement = `if [ $(printf %s "$brief" | grep -c '^yes$') -lt 2 ]; then ${ASK}; else echo b >> src/b/b.txt; ${APPEND}; fi`
  const review = `if told 'CODE of b' && ! told 'Seven'; then ${ASK}; else ${ACCEPT}; fi`
  const project = runnableProject(t, { implement, review })
  runTask(project, starting('job', ...ON_A))
  const map = project.at(project.home)
  const models = map.read('.config/concorde/models.json')
  map.write({ '.config/concorde/models.json': null })
  t.equal(runTask(project, ['job', '--answer', 'yes']).next, 'concorde task run job --answer yes')
  map.write({ '.config/concorde/models.json': models })
  runTask(project, ['job', '--answer', 'yes'])
  t.match(runTask(project, ['job', '--answer', 'yes', '--modules', 'module.b']), {
    did: ['amend', 'implement', 'code_review blocked'],
    error: { code: 'worker_blocked' },
    next: 'concorde task run job --answer TEXT',
  })
  // The reviewer of module.a has finished, so it would be a fault to start it again.
  useWorkers(project, { review: `told '+work' && exit 9; ${review}` })
  t.strictSame(runTask(project, ['job', '--answer', 'Seven']).did, ['code_review', 'delivery'])

  const task = worktreeOf(project, 'job').write({ 'src/a/more.txt': 'more' })
  useWorkers(project, {})
  task.concorde(['run', 'code_review', '--base', 'HEAD'])
  t.strictSame(runTask(project, ['job']).did, ['task-validation', 'code_review', 'delivery'])
})

thorough('Ctrl-C during the review costs no worker again', async (t) => {
  const { visit, arrival } = await meetingPoint(t)
  const project = runnableProject(
    t,
    { implement: APPEND, review: visit },
    { command: { network: true } },
  )
  const { child, ended } = project.start(['task', 'run', ...starting('job', ...ON_A)])
  await arrival()
  child.kill('SIGINT')
  t.match(readOutcome(await ended), { error: { code: 'cancelled' }, next: 'concorde task run job' })
  t.strictSame(runTask(useWorkers(project, {}), ['job']).did, ['code_review', 'delivery'])
})

thorough('separate calls on one Module wait for each other', async (t) => {
  const { visit, arrival } = await meetingPoint(t)
  const implement = `told 'Do one' && ${visit}; ${APPEND}`
  const project = runnableProject(t, { implement }, { command: { network: true } })
  const start = (name, modules) =>
    project.start([
      'task',
      'run',
      ...starting(name, '--modules', modules, '--merge', '--no-review'),
    ])
  const one = start('one', 'module.b,module.a')
  const [worker] = await arrival()
  const two = start('two', 'module.a,module.b')
  const waits =
    "until grep -qs 'waiting for the task one' .concorde/cache/activity.jsonl; do sleep 0.1; done"
  t.equal(project.run(['timeout', '120', 'sh', '-c', waits]).status, 0)
  worker.end()
  t.equal(readOutcome(await one.ended).outcome, 'merged')
  t.strictSame(readOutcome(await two.ended).did, [
    'open',
    'catch-up',
    'implement',
    'delivery',
    'merge',
  ])
})

thorough(
  '--specify lasts, a finding waits for a decision, and a new goal is worked on',
  async (t) => {
    const specify = `told 'Thrice' || { ${ASK}; exit; }; (echo; echo 'More words.') >> ${PROMISES}
${say({ output: { promise_changes: [], proposed_documents: [] } })}`
    const review = `if told 'Keep it'; then ${ACCEPT}; else ${objecting('Is it wise?', { tier: 'decision-needed' })}; fi`
    const project = runnableProject(t, { specify, review, implement: APPEND })
    t.strictSame(runTask(project, starting('job', ...ON_A, '--specify')).did, [
      'open',
      'specify blocked',
    ])
    t.match(runTask(project, ['job']), { did: [], question: { options: ['Three', 'Five'] } })
    t.match(runTask(project, ['job', '--answer', 'Thrice']), {
      did: ['specify', 'implement', 'code_review'],
      findings: [{ title: 'Is it wise?' }],
    })
    const decided = ['job', '--answer', 'Keep it']
    t.strictSame(runTask(project, decided).did, ['implement', 'code_review', 'delivery'])
    t.match(runTask(project, decided), { status: 0, did: [] })
    const renewed = runTask(project, ['job', '--goal', 'Do more', '--no-specify'])
    t.strictSame(renewed.did, ['amend', 'implement', 'code_review', 'delivery'])
  },
)

thorough('a new import is declared, but with --merge only after --yes', async (t) => {
  const project = runnableProject(t, {
    implement: `echo "import '../b/b.js'" > src/a/new.js; echo Done.`,
  })
  project.write({ 'src/b/b.js': '' }).commit()
  t.match(runTask(project, starting('job', ...ON_A, '--merge')), {
    did: ['open', 'implement'],
    error: {
      code: 'confirmation_needed',
      detail: /module\.a imports module\.b in src\/a\/new\.js/,
    },
    next: 'concorde task run job --merge --yes',
  })
  t.match(runTask(project, ['job', '--merge', '--yes']), {
    did: ['fix', 'task-validation', 'code_review', 'delivery', 'merge'],
    dependencies: [{ from: 'module.a', to: 'module.b' }],
  })
  t.equal(project.concorde(['drift']).status, 0)
})

thorough('a check that fails once a new import is declared goes back to the worker', async (t) => {
  const implement = `echo "import '../b/b.js'" > src/a/new.js; told 'NOT ANNOUNCED' && touch src/a/announced; echo Done.`
  const project = runnableProject(t, { implement }).write({ 'src/b/b.js': '' })
  const sh = 'test -e src/a/announced || ! grep -rq module.b specs/a || ! echo NOT "ANNOUNCED"'
  const check = { id: 'check.late', argv: ['sh', '-c', sh], timeout_seconds: 60 }
  project.editJson('.concorde/checks/module.a.json', ({ checks }) => checks.push(check)).commit()
  const { did } = runTask(project, starting('job', ...ON_A, '--no-review'))
  t.strictSame(did, ['open', 'implement', 'fix', 'delivery blocked', 'implement', 'delivery'])
})

thorough(
  'a check that only the delivery runs goes back to the worker, and a conflict is explained',
  async (t) => {
    const implement = `told 'LACKS A SIGNATURE' && echo signed >> ${CODE}; ${APPEND}`
    const project = runnableProject(t, { implement })
    // The quotes keep the words of its log out of the command, which the brief shows.
    const sh = `grep -q signed ${CODE} || ! grep -q work ${CODE} || ! echo LACKS "A" SIGNATURE`
    const check = {
      id: 'check.late',
      argv: ['sh', '-c', sh],
      when: 'readiness',
      timeout_seconds: 60,
    }
    project.editJson('.concorde/checks/module.a.json', ({ checks }) => checks.push(check)).commit()
    const { did } = runTask(project, starting('job', ...ON_A, '--no-review'))
    t.strictSame(did, ['open', 'implement', 'delivery blocked', 'implement', 'delivery'])

    project.write({ [CODE]: 'other\n' }).commit()
    const conflict = runTask(project, ['job', '--merge'])
    t.match(conflict.error, { code: 'merge_conflict', recommendation: /git -C \S+ merge main/ })
    const task = worktreeOf(project, 'job')
    task.run(['git', 'merge', 'main'])
    t.strictSame(codesOf(runTask(project, ['job', '--merge']).error), ['operation_in_progress'])
    task.write({ [CODE]: 'both\n' }).commit()
    t.strictSame(runTask(project, ['job', '--merge']).did, ['delivery', 'merge'])
  },
)

thorough('the budget holds over calls, and the remainder is passed down', async (t) => {
  const project = useAgent(runnableProject(t, {}), CLAUDE).commit()
  const change = write(worktreeOf(project, 'job').path('src/a/new.txt'), 'new\n')
  const script = {
    '# Implement': [change, costing(0.6, finish({ output: { addresses: [] } }))],
    '.': [
      costing(0.6, read(worktreeOf(project, 'job').path(CODE))),
      finish({ output: { summary: 'Sound.', findings: [], resolved: [] } }),
    ],
  }
  const run = (...args) => readOutcome(withScriptedModel(project, script, ['task', 'run', ...args]))
  const stopped = run(...starting('job', ...ON_A, '--budget', '1'))
  t.strictSame(stopped.did, ['open', 'implement', 'code_review failed'])
  t.match(stopped.next, /^concorde task run job --budget 2/)
  t.match(run('job'), { did: [], error: { code: 'budget_spent' } })
  t.strictSame(run('job', '--budget', '3').did, ['code_review', 'delivery'])
})

thorough('with pull requests, the task is published and never merged', async (t) => {
  const project = runnableProject(t, { implement: APPEND })
  const remote = usePullRequests(project)
  t.equal(runTask(project, starting('job', ...ON_A, '--merge')).error.code, 'pull_requests_on')
  t.match(runTask(project, starting('job', ...ON_A, '--publish')), {
    did: ['open', 'implement', 'code_review', 'delivery', 'publish'],
    outcome: 'published',
    next: 'concorde task sync',
  })
  t.match(remote.git('show', `concorde/job:${CODE}`), /work$/)
  t.strictSame(runTask(project, ['job', '--publish']).did, ['publish'])

  const reviewer = cloneForReviewer(project, remote)
  reviewer.commitOnMain({ 'src/b/later.txt': 'later\n' })
  t.match(project.concorde(['task', 'sync']).json.tasks, [
    { outcome: 'updated', command: 'concorde task run job --publish' },
  ])
  t.equal(runTask(project, ['job', '--publish']).outcome, 'published')
  reviewer.land('concorde/job', 'squash')
  t.match(runTask(project, ['job', '--publish']), {
    error: { code: 'already_landed' },
    next: 'concorde task sync job',
  })
})

thorough(
  'a task catches up only if it has no change, and was not opened on an older commit',
  async (t) => {
    const project = runnableProject(t, { implement: APPEND })
    const open = (name, ...flags) =>
      project.concorde(['task', 'open', ...starting(name, ...ON_A, ...flags)])
    open('edited')
    worktreeOf(project, 'edited').write({ [CODE]: 'mine\n' })
    project.write({ 'src/b/later.txt': '' }).commit()
    const { error } = project.concorde(['task', 'amend', 'edited', '--catch-up']).json
    t.equal(error.code, 'invalid_transition')
    open('old', '--base', 'HEAD~1')
    t.strictSame(runTask(project, ['old', '--no-review']).did, ['implement', 'delivery'])
    t.notOk(worktreeOf(project, 'old').has('src/b/later.txt'))
  },
)
