/** `--answer`, `--continue` and `--budget`. */

import { rmSync } from 'node:fs'
import { join, relative } from 'node:path'
import {
  bash,
  CLAUDE,
  costing,
  finish,
  PIS,
  useAgent,
  withScriptedModel,
} from '../support/agents.js'
import { codeFinding, finding, operate, PROMISES, reviewedProject } from '../support/answers.js'
import { reportIssue } from '../support/issues.js'
import { meetingPoint } from '../support/meeting-point.js'
import t from '../support/tap.js'
import { openTask } from '../support/tasks.js'
import { IS_THOROUGH } from '../support/users.js'
import { useScript } from '../support/workers.js'

const project = reviewedProject(t)
const QUESTION = { text: 'Which currency?\n## Note', options: ['euro', 'yen'] }
const ASKING = {
  status: 'blocked',
  error: { code: 'spec_gap', detail: QUESTION.text, options: QUESTION.options },
}
const DONE = { addresses: [] }
const logOf = (name) => project.read(`.concorde/tasks/${name}/decisions.md`)
const folderOf = ({ host_evidence }) => host_evidence.at(-1).ref
const nextStep = (task) => task.concorde(['status']).json.next.command

// verifies: scenario.method.answered
t.test('an answer reaches the worker with all that has changed meanwhile', async (t) => {
  const issue = reportIssue(project, 'rounding', { evidence: [], description: 'CENTS are lost.' })
  const task = openTask(project, 'asks', '--resolves', issue)
  project.concorde(['task', 'log', 'asks', '--text', 'OLD note'])
  const worker = [
    { sh: 'echo mine > src/a/a.txt', result: ASKING },
    { sh: 'cat /run/history/since.diff > src/b/b.txt', output: DONE },
  ]
  const asked = operate(task, ['implement', '--goal', 'OWN goal'], { worker })
  t.match(asked.told()[0], /CENTS are lost.*OLD note/s)
  t.match(asked.stderr, 'concorde run implement --answer TEXT')
  t.hasStrict(project.concorde(['task', 'show', 'asks']).json.question, QUESTION)
  t.equal(nextStep(task), "concorde run implement --answer 'Your answer'")
  t.match(operate(task, ['specify', '--answer', 'MISPLACED']).error, {
    code: 'nothing_to_answer',
    recommendation: /decision log.*run implement --answer/,
  })

  project.concorde(['task', 'amend', 'asks', '--add-modules', 'module.b', '--goal', 'NEW goal'])
  task.write({ 'src/a/a.txt': 'mine\nBY HAND\n', 'notes.txt': 'UNSEEN' })
  const answered = operate(task, ['implement', '--answer', 'Euro.'], { worker })
  t.has(answered, {
    status: 'ok',
    modules: ['module.a', 'module.b'],
    output: { goal: 'OWN goal', changed_files: ['src/a/a.txt', 'src/b/b.txt'] },
  })
  const [message] = answered.told()
  t.match(message, /since.diff.*\(2\) yen.*Euro\..*NEW goal.*- src\/b\/.*specs\/b.*MISPLACED/s)
  t.notMatch(message, /OLD note|CENTS|OWN goal/, 'what it knows is not repeated')
  t.match(task.read('src/b/b.txt'), /^ mine\n\+BY HAND$/m)
  t.notMatch(task.read('src/b/b.txt'), 'UNSEEN')
  t.match(
    logOf('asks'),
    /^> The worker of implement asked: "Which currency\? ## Note"\n.*> Euro\./ms,
  )
  t.equal(project.concorde(['task', 'show', 'asks']).json.question, undefined)
  t.equal(operate(task, ['implement', '--answer', 'Yen.']).error.code, 'nothing_to_answer')

  const findings = [codeFinding('Rounds twice', { suggestion: 'ROUND once.' })]
  const review = operate(task, ['code_review', '--modules', 'module.a'], {
    worker: [{ summary: 'Read.', ...finding(...findings) }],
  })
  t.match(review.told()[0], /CENTS are lost.*Euro\./s)
  const repaired = operate(task, ['implement', '--continue', '--input', review.run_id], {
    'worker:# Implement': [DONE],
  })
  t.match(repaired.told(), [/^Rounds twice \(I-.*^Suggestion: ROUND once\.$/ms])
})

t.test('a worker that cannot be resumed does not cost the answer', async (t) => {
  const task = openTask(project, 'gone')
  const asked = operate(task, ['implement'], { worker: [{ result: ASKING }] })
  const record = join(folderOf(asked), 'workers', asked.worker_runs[0], 'trace.json')
  project.editJson(relative(project.root, record), ({ metadata }) => {
    metadata.backend = 'pi'
  })
  t.match(operate(task, ['implement', '--continue']).error.detail, 'backend pi, not command')
  rmSync(join(folderOf(asked), 'workers'), { recursive: true })
  t.match(operate(task, ['implement', '--answer', 'KEPT answer']).error, {
    code: 'not_resumable',
    recommendation: /concorde run implement$/,
  })
  t.match(operate(task, ['implement', '--dry-run']).workers[0].brief, 'KEPT answer')
})

if (IS_THOROUGH) {
  t.test('a worker of specify still has to repair what it broke before it asked', async (t) => {
    const task = openTask(project, 'broke')
    t.equal(operate(task, ['specify', '--continue']).error.code, 'nothing_to_continue')
    const broken = `echo '## req.a.limit — Again' >> ${PROMISES}`
    const claim = { promise_changes: [], proposed_documents: [] }
    const worker = [{ sh: broken, result: ASKING }, claim]
    operate(task, ['specify'], { worker })
    const answered = operate(task, ['specify', '--answer', 'Euro.'], { worker })
    t.equal(
      answered.error.code,
      'new_structural_errors',
      'what it broke before it asked is its own',
    )
  })
}

// verifies: scenario.method.continued
t.test('work that was cut off goes on from where it stood, or the worker is told', async (t) => {
  const { visit, arrival } = await meetingPoint(t)
  const task = openTask(project, 'cut')
  const script = `case $CONCORDE_ROUND in
    1) echo half > src/a/a.txt; ${visit} ;;
    2) echo more >> src/a/a.txt; ${visit} ;;
    3) cat > src/a/told.txt; cp /run/history/granted.patch src/a/kept.txt ;;
  esac`
  useScript(project, script, { command: { network: true } })
  const interrupt = async (flags, stop) => {
    const { child, ended } = task.start(['run', 'implement', ...flags], { through: ['setsid'] })
    await arrival()
    stop(child.pid)
    return (await ended).json
  }
  await interrupt([], (pid) => process.kill(-pid, 'SIGKILL'))
  const { error } = await interrupt(['--continue'], (pid) => process.kill(-pid, 'SIGINT'))
  t.match(error, { detail: /SIGINT/, recommendation: /concorde run implement --continue/ })
  t.equal(nextStep(task), 'concorde run implement --continue')

  task.write({ 'src/a/a.txt': 'BY HAND\n' })
  t.equal(task.concorde(['run', 'implement', '--continue']).json.status, 'ok')
  t.equal(task.read('src/a/a.txt'), 'BY HAND\n')
  t.match(task.read('src/a/kept.txt'), '+half\n+more\n')
  const [kept, ...older] = task.concorde(['trace', 'list', '--kept']).json.kept
  t.strictSame([project.read(kept.paths[0]), older], [task.read('src/a/kept.txt'), []])
  t.match(task.read('src/a/told.txt'), /# Implement.*still in the files.*no longer fit/s)
})

// verifies: scenario.method.answered
for (const agent of [CLAUDE, ...PIS]) {
  t.test(`${agent.name} gets the answer in the conversation in which it asked`, async (t) => {
    const name = `real-${agent.name.replace(/\W/g, '').toLowerCase()}`
    const task = openTask(useAgent(project, agent, { limits: { max_turns: 3 } }).commit(), name)
    const script = [
      bash('echo FIRST > src/a/new.txt; echo $((6 * 7))SEEN'),
      finish(ASKING),
      costing(0.6, bash('true')),
      bash('echo euro >> src/a/new.txt'),
      finish({ output: DONE }),
    ]
    const run = (...flags) => withScriptedModel(task, script, ['run', 'implement', ...flags])
    const asked = run().json
    t.strictSame([asked.status, asked.question], ['blocked', QUESTION])

    const answer = '/clear "Euro" $(id) {{goal}}'
    const answered = run('--answer', answer, '--budget', '0.5')
    const { messages } = answered.requests.find(({ body }) => body?.tools?.length).body
    t.match(
      JSON.stringify(messages),
      /# Implement.*42SEEN.*The answer is.*\/clear \\"Euro\\" \$\(id\) \{\{goal/,
    )
    t.equal(answered.json.error.code, 'budget_spent', 'the turns are fresh, and the budget holds')
    t.match(answered.json.error.recommendation, 'concorde run implement --continue')

    const last = run('--continue')
    t.has(last.json, { status: 'ok', output: { created_files: ['src/a/new.txt'], rounds: 1 } })
    t.equal(last.received.split('# Implement').length - 1, last.requests.length, 'one brief')
    t.equal(task.read('src/a/new.txt'), 'FIRST\neuro\n')
    const { rolled_up } = project.concorde(['trace', 'show', name]).json
    t.equal(rolled_up.turns, 5, 'nothing is counted twice')

    if (!IS_THOROUGH) return
    const worker = join(folderOf(last.json), 'workers', last.json.worker_runs[0])
    rmSync(join(worker, 'conversation'), { recursive: true })
    t.match(run('--continue').json.error, { code: 'not_resumable', detail: /is no longer in/ })
  })
}

if (IS_THOROUGH) {
  t.test('a reviewer that uses up its share goes on with what the other left', async (t) => {
    useAgent(project, CLAUDE).commit()
    const done = finish({ output: { summary: 'Sound.', findings: [], resolved: [] } })
    const script = {
      'code of module\\.a': [costing(2.1, { text: 'Reading.' }), costing(0.3, done)],
      'code of module\\.b': [costing(0.3, done)],
    }
    const flags = ['--scope', 'module', '--modules', 'module.a,module.b', '--budget', '4']
    const { json, received } = withScriptedModel(project, script, ['run', 'code_review', ...flags])
    t.equal(json.status, 'ok', json.summary)
    t.match(received, 'You were paused')
  })
}
