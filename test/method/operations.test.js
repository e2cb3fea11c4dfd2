import { assessment, blocked, operate, PROMISES, reviewedProject } from '../support/answers.js'
import { codesOf } from '../support/concorde.js'
import t from '../support/tap.js'
import { openTask } from '../support/tasks.js'

const project = reviewedProject(t)
const task = openTask(project, 'job')
t.afterEach(() => {
  task.git('checkout', '.')
  task.git('clean', '-fd')
})

const PLAN = {
  summary: 'Do it.',
  modules: ['module.a'],
  new_files: [],
  decisions: [],
  steps: [{ run: 'implement', modules: ['module.a'], purpose: 'PLANNED' }],
}

t.test('understand plans when asked, and its output reaches the next worker', async (t) => {
  const new_files = [{ module: 'module.a', path: task.path('src/a/new.txt'), reason: 'Needed.' }]
  const run = operate(task, ['understand', '--plan', '--goal', '{{task}} `x`'], {
    worker: [assessment(), assessment({ plan: { ...PLAN, new_files } })],
  })
  t.has(run, { status: 'ok', output: { plan: { new_files: [{ path: 'src/a/new.txt' }] } } })
  t.match(run.told(), ['{{task}} `x`', '"plan" is required'])
  t.notMatch(JSON.stringify([run.summary, run.host_evidence]), /CLAIMED|PLANNED/)
  const { workers } = operate(task, ['implement', '--input', run.run_id, '--dry-run'])
  t.match(workers[0].brief, 'PLANNED')
})

t.test('an assessment that fails validation is sent back only once', async (t) => {
  const gap = {
    module: 'module.aa',
    document: PROMISES,
    missing: 'x',
    needed_for: 'x',
    suggestion: 'x',
  }
  for (const [claim, code] of [
    [assessment({ sufficient: false }), 'inconsistent_assessment'],
    [assessment({ sufficient: false, gaps: [gap] }), 'unknown_modules'],
    [{ sufficient: true }, 'worker_result_invalid'],
  ]) {
    const { error, output, told, summary } = operate(task, ['understand'], { worker: [claim] })
    t.notMatch(summary, gap.module)
    t.same([error.code, output, told().length], [code, null, 2])
  }
})

t.test('a blocked worker blocks the run, with its own account at the bottom', async (t) => {
  const { status, error, stderr, exitCode } = operate(task, ['understand'], { worker: [blocked()] })
  t.same([status, exitCode, codesOf(error).at(-1)], ['blocked', 1, 'spec_gap'])
  t.match(stderr, /^- \*\*operation.*\n {2}- \*\*workers.*\n {4}- \*\*worker\*\*.*No promise says/s)
})

t.test('blanks in optional fields do not cost a worker its account', async (t) => {
  const error = { code: 'spec_gap', detail: 'Silent.', options: null }
  const result = { status: 'blocked', error, proposed_deletions: null, output: {} }
  const run = operate(task, ['understand'], { worker: [{ result }] })
  t.same([run.status, codesOf(run.error).at(-1), run.told().length], ['blocked', 'spec_gap', 1])
})

t.test('a dry run shows each first worker, and launches and records nothing', async (t) => {
  task.write({ 'plan.md': 'A plan.', 'src/a/a.txt': 'changed' })
  const runs = () => task.concorde(['task', 'show', 'job']).json.runs.length
  const before = runs()
  for (const [args, type, ids] of [
    [['understand'], 'understand', 'worker'],
    [['plan_review', '--plan', 'plan.md'], 'review-code', 'reviewer'],
    [['specify'], 'specify', 'worker'],
    [['test'], 'test', 'worker'],
    [['general', '--type', 'test', '--instruction', 'Look.'], 'test', 'worker'],
    [['code_review'], 'review-code', 'worker'],
    [['spec_panel', '--architects', '0'], 'review-spec', 'reviewer1,reviewer2,reviewer3'],
  ]) {
    const { workers } = operate(task, [...args, '--dry-run'])
    t.equal(
      workers
        .map(({ worker }) => worker)
        .sort()
        .join(),
      ids,
    )
    t.notMatch(workers[0].brief, 'No check applies')
    t.has(workers[0], { grant: { task_type: type }, model: { model: 'script' } })
    t.match(workers[0].brief, /What you are given.*promises\.md.*Your boundary.*How to end/s)
  }
  t.equal(runs(), before)
})

const planFinding = (id, fields) => ({
  id,
  severity: 'blocking',
  kind: 'violation',
  module: 'module.a',
  basis: 'req.a.limit',
  locations: [],
  description: 'Four tries.',
  suggestion: 'Three.',
  previous: null,
  ...fields,
})
const planReview = (findings, outcomes = {}) => ({
  summary: 'Judged.',
  findings,
  responses: Object.entries(outcomes).map(([finding, outcome]) => ({
    finding,
    outcome,
    comment: 'So.',
  })),
})

t.test('a plan is discussed over several runs, and no finding gets lost', async (t) => {
  const review = (flags, ...rounds) =>
    operate(task, ['plan_review', '--plan', 'plan.md', ...flags], { reviewer: rounds })
  task.write({ 'plan.md': '\ufeffTry four times.\r\n```\r\n' })
  const first = review([], planReview([planFinding('F1'), planFinding('F2', { basis: PROMISES })]))
  t.has(first, { status: 'ok', output: { iteration: 1, verdict: 'changes_required' } })
  task.write({ 'plan.md': 'Try three times.' })
  t.equal(task.read(first.output.plan.copy), 'Try four times.\n```\n')

  const accepting = ['--input', first.run_id, '--accept', 'f1', '--now three, not four']
  for (const flags of [accepting, [...accepting, '--reject', 'F1', 'x'], ['--accept', 'F1', 'x']]) {
    t.has(review(flags), { error: { code: 'iteration_mismatch' }, worker_runs: { length: 0 } })
  }
  const answers = [...accepting, '--reject', 'F2', 'No.']
  const outcomes = { F1: 'settled', F2: 'maintained' }
  const kept = planFinding('F1', { previous: 'F2', severity: 'advisory' })
  const second = review(answers, planReview([], outcomes), planReview([kept], outcomes))
  t.has(second.output, { iteration: 2, previous: first.run_id, verdict: 'accepted' })
  t.same(second.output.answers[0], {
    finding: 'F1',
    answer: 'accepted',
    text: '--now three, not four',
  })
  t.match(second.told('reviewer'), [/three times.*now three.*Four tries/s, 'F2 is missing'])

  t.equal(
    review([], planReview([planFinding('F1', { basis: 'req.a.lim' })])).error.code,
    'unresolved_basis',
  )
  task.write({ 'plan.md': ' \n' })
  t.equal(review([]).error.code, 'plan_unreadable')
})

t.test('test runs the checks itself, and each failure gets one explanation', async (t) => {
  task.write({ 'src/a/a.txt': 'a bad line' })
  const failure = {
    check: 'check.a',
    concerns: [],
    cause: 'It is bad.',
    fault: 'code',
    locations: ['./src/a/a.txt:1'],
  }
  const run = operate(task, ['test', '--focus', 'FOCUS'], {
    worker: [
      { failures: [], notes: [] },
      { failures: [failure], notes: [] },
    ],
  })
  t.has(run, {
    status: 'ok',
    output: {
      passed: false,
      checks: [{ outcome: 'failed' }],
      failures: [{ locations: ['src/a/a.txt:1'] }],
    },
  })
  t.match(run.told(), [/FOCUS.*a bad line/s, 'check.a is missing'])
})

t.test(
  'general keeps the change as the host saw it, for a reviewer that cannot write',
  async (t) => {
    task.write({
      'src/a/a.txt': 'uncommitted\n',
      'src/a/old.txt': Buffer.from('café\n', 'latin1'),
      'job.md': 'INSTRUCTION',
    })
    const sh = 'echo more >> src/a/a.txt; rm src/a/old.txt; echo new > "src/a/[n].txt"'
    const objection = {
      id: 'F1',
      severity: 'blocking',
      kind: 'scope',
      locations: [],
      description: 'Much.',
      suggestion: 'Less.',
    }
    const args = ['general', '--type', 'implement', '--instruction-file', 'job.md']
    const worker = [{ sh, output: { answer: 'ANSWER' } }]
    const run = operate(task, args, {
      worker,
      reviewer: [{ summary: 'Hm.', findings: [objection] }],
    })
    const { change, review } = run.output
    t.same(change.files.map(Object.values), [
      ['src/a/[n].txt', 'added'],
      ['src/a/a.txt', 'modified'],
      ['src/a/old.txt', 'deleted'],
    ])
    t.same([run.status, review.verdict], ['ok', 'changes_required'])
    t.equal(task.read(`${change.before}/src/a/a.txt`), 'uncommitted\n')
    t.match(
      run.told('reviewer')[0],
      /INSTRUCTION.*ANSWER.* uncommitted\n\+more.*may write nothing/s,
    )
    task.git('apply', '--reverse', change.diff)
    t.equal(task.status(), ' M src/a/a.txt\n?? job.md\n?? src/a/old.txt')

    const meddling = [{ sh: 'touch new.txt', output: { answer: 'x' } }]
    t.equal(
      operate(task, [...args, '--read-only'], { worker: meddling }).error.code,
      'audit_violation',
    )
    t.equal(operate(task, [...args, '--instruction', 'x']).exitCode, 2)
    t.equal(operate(task, [...args.slice(0, -1), 'absent.md']).error.code, 'instruction_unreadable')
  },
)
