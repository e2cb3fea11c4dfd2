import { join } from 'node:path'
import { bash, finish, read, useClaude, withScriptedModel, write } from '../support/agents.js'
import { checkedProject, openWorkspace } from '../support/checked-project.js'
import { checksFile } from '../support/checks.js'
import { assertShape, codesOf } from '../support/concorde.js'
import t from '../support/tap.js'
import { say, useScript } from '../support/workers.js'

const project = checkedProject(t)
const RIGHT = 'echo right > src/a/a.txt'
const evidenceOf = ({ host_evidence }, wanted) =>
  host_evidence.filter(({ kind }) => kind === wanted)

function implement(script, flags = [], { goal = 'Make check.a pass.', limits } = {}) {
  const workspace = openWorkspace(useScript(project, script, { limits }), goal)
  const { status, json, stderr } = workspace.concorde(['run', 'implement', ...flags])
  if (json.output) assertShape('implement-output', json.output)
  return { workspace, status, json, stderr }
}

// verifies: scenario.method.repaired
t.test('Claude Code goes through a refused write, a failed check and a repair', async (t) => {
  const workspace = openWorkspace(useClaude(project))
  const script = [
    write(workspace.path('src/user/new.txt'), 'x'),
    read(workspace.path('secret.txt')),
    bash('echo nearly > src/a/a.txt'),
    finish({ output: { addresses: [] } }),
    bash(RIGHT),
    finish({ summary: 'Repaired.', output: { addresses: ['requirement.a.right'] } }),
  ]
  const run = withScriptedModel(workspace, script, ['run', 'implement'])
  t.match(run.answerTo(0), 'src/user/new.txt is outside this grant')
  t.notMatch(run.received, 'UNSEEN')
  const last = JSON.stringify(run.requests.at(-1).body.messages)
  t.match(last, /Make it right\..*specs\/a\/module\.md.*The checks failed.*it says nearly/)
  const sessions = run.requests.map(({ headers }) => headers['x-claude-code-session-id'])
  t.equal(new Set(sessions).size, 1)

  t.equal(run.status, 0)
  t.match(run.json, {
    summary: '1 file changed in 2 rounds; 2 checks passed',
    output: { summary: 'Repaired.', rounds: 2, addresses: ['requirement.a.right'] },
    worker_runs: { length: 1 },
  })
  t.match(evidenceOf(run.json, 'check'), [
    { detail: 'check.a: failed, exit status 4' },
    { detail: 'check.user: passed' },
    { detail: 'check.a: passed' },
    { detail: 'check.user: passed' },
  ])
  t.equal(workspace.status(), ' M src/a/a.txt')
  t.equal(project.status(), '')
  const [{ ref: folder }] = evidenceOf(run.json, 'trace')
  t.strictSame(project.readJson(join(folder, 'result.json')), run.json)
})

t.test('the output lists what all the rounds did, taken together', async (t) => {
  const { json } = implement(`cd src/a; case $CONCORDE_ROUND in
    1) touch new.txt passing.txt; rm old.txt ;;
    2) rm passing.txt; echo more > new.txt; echo right > a.txt ;;
  esac`)
  t.hasStrict(json.output, {
    changed_files: ['src/a/a.txt'],
    created_files: ['src/a/new.txt'],
    deleted_files: ['src/a/old.txt'],
    rounds: 2,
  })
})

// verifies: scenario.method.exhausted
t.test('checks that still fail end the run, with a chain down to the log', async (t) => {
  const { status, json, stderr, workspace } = implement('echo try $CONCORDE_ROUND > src/a/a.txt')
  t.equal(status, 1)
  t.strictSame(codesOf(json.error), ['checks_failed', 'check_failed'])
  const [cause] = json.error.causes
  t.match(cause, { level: 'check', actor: 'check.a', detail: /it says try 4$/ })
  t.equal(project.read(cause.evidence[0].ref), 'it says try 4\n')
  t.match(stderr, 'it says try 4')
  t.equal(workspace.read('src/a/a.txt'), 'try 4\n', 'the work stays')
})

t.test('limits.rounds limits the resumes, and --rounds goes before it', async (t) => {
  const roundsWith = (flags) =>
    implement('echo Tried.', flags, { limits: { rounds: 1 } }).json.output.rounds
  t.strictSame([[], ['--rounds', '0'], ['--rounds', '2']].map(roundsWith), [2, 1, 3])
})

t.test('the checks of Modules that use the changed one run too, and no others', async (t) => {
  const { json } = implement('echo right but breaking > src/a/a.txt', ['--rounds', '0'])
  t.strictSame(
    json.output.checks.map(({ check, outcome }) => `${check} ${outcome}`),
    ['check.a passed', 'check.user failed'],
  )
})

// verifies: scenario.method.gap
t.test("a Spec gap blocks the run, and the worker's words stay its own", async (t) => {
  const error = { code: 'spec_gap', detail: 'CLAIMED: how often?', options: ['CLAIMED: twice'] }
  const blocked = say({ status: 'blocked', summary: 'CLAIMED: stuck', error })
  const { status, json } = implement(`[ $CONCORDE_ROUND = 1 ] && echo CLAIMED || ${blocked}`)
  t.strictSame([status, json.status], [1, 'blocked'])
  t.strictSame(codesOf(json.error), ['worker_blocked', 'worker_blocked', 'spec_gap'])
  t.match(json.error.causes[0].causes, [{ level: 'worker', ...error }])
  t.equal(json.worker.summary, 'CLAIMED: stuck')
  t.notMatch(JSON.stringify([json.summary, json.host_evidence]), /CLAIMED|spec_gap/)
  t.match(
    json.output.checks,
    [
      { check: 'check.a', outcome: 'failed' },
      { check: 'check.user', outcome: 'passed' },
    ],
    'as they last ran',
  )
})

// verifies: scenario.method.claim
t.test("nor does an ok claim reach the host's summary or evidence", async (t) => {
  const claim = { summary: 'CLAIMED', output: { addresses: ['CLAIMED'] } }
  const { json } = implement(`${RIGHT}; ${say({ ...claim, proposed_deletions: ['CLAIMED'] })}`)
  t.match(json, { status: 'ok', worker: claim, output: { refused_deletions: ['CLAIMED'] } })
  t.notMatch(JSON.stringify([json.summary, json.host_evidence]), 'CLAIMED')
})

t.test('a violation applies nothing and runs no check, but the work can be taken', async (t) => {
  const { json, workspace } = implement(`${RIGHT}; echo x > stray.txt`, ['--rounds', '0'])
  t.strictSame(codesOf(json.error), ['audit_violation', 'audit_violation'])
  t.equal(
    json.error.detail,
    'in round 1, nothing was applied, because of 1 change outside the grant: stray.txt',
  )
  t.hasStrict(json.output, { changed_files: [], rounds: 1 })
  t.strictSame([workspace.status(), evidenceOf(json, 'check')], ['', []])
  workspace.run(['sh', '-c', /git -C .*/.exec(json.error.recommendation)[0]])
  t.equal(workspace.status(), ' M src/a/a.txt')
})

t.test('a goal stays text, whatever it holds', async (t) => {
  const goal = 'Keep {{context}} and {{x}},\n"$(touch hit)" `id` \'$&\' \\n'
  const script = `cat > src/a/brief.txt; ${RIGHT}`
  for (const { json, workspace } of [
    implement(script, ['--goal', goal]),
    implement(script, [], { goal }),
  ]) {
    t.equal(json.output.goal, goal)
    t.ok(workspace.read('src/a/brief.txt').includes(`## Goal\n\n${goal}\n`))
    t.equal(workspace.status(), ' M src/a/a.txt\n?? src/a/brief.txt')
  }
})

t.test('a broken checks file or model map stops the run before any worker', async (t) => {
  const workspace = openWorkspace(useScript(project, RIGHT))
  const env = { CONCORDE_MODEL_MAP: project.path('no-map.json') }
  const unmapped = workspace.concorde(['run', 'implement'], { env }).json
  t.equal(unmapped.error.code, 'worker_model_unavailable')
  t.equal(codesOf(unmapped.error).at(-1), 'model_map_missing')

  workspace.write({ '.concorde/checks/module.a.json': '{' })
  const { json } = workspace.concorde(['run', 'implement'])
  t.hasStrict(json, { error: { code: 'checks_unavailable' }, worker: null })
  t.equal(workspace.read('src/a/a.txt'), 'wrong\n')
})

t.test('the checks of a Module whose files the task has changed run too', async (t) => {
  const workspace = openWorkspace(useScript(project, RIGHT))
  const { json } = workspace.write({ 'src/other/other.txt': '' }).concorde(['run', 'implement'])
  t.strictSame(
    json.output.checks.map(({ check }) => check),
    ['check.a', 'check.other', 'check.user'],
  )
})

// verifies: scenario.execution.old-failure
t.test('a check that already fails on the base is named, and gets no round', async (t) => {
  const { json, workspace } = implement('echo x > src/a/old.txt', [], { goal: 'Add x.' })
  t.match(json, {
    status: 'failed',
    summary:
      'after 1 round, 1 of 2 checks did not pass: check.a (already fails on the base commit)',
    error: { code: 'checks_failed', recommendation: "--goal 'Make check.a pass'" },
    output: {
      checks: [{ check: 'check.a', outcome: 'failed', fails_on_base: true }, { outcome: 'passed' }],
    },
  })
  const delivery = workspace.concorde(['delivery'])
  t.match(delivery, { status: 1, stderr: 'already fails in the same way on the base commit' })
})

t.test(
  'it gets its rounds when the goal or the worker says that it is to be repaired',
  async (t) => {
    const late = `[ $CONCORDE_ROUND = 1 ] || ${RIGHT}`
    const claim = say({ output: { addresses: ['check.a'] } })
    for (const [script, goal] of [
      [late, 'Get the failing test going.'],
      [`${late}; ${claim}`, 'Make it right.'],
    ]) {
      t.match(implement(script, [], { goal }).json, { status: 'ok', output: { rounds: 2 } }, goal)
    }
  },
)

t.test('a new failure beside an old one gets its rounds, and only that is quoted', async (t) => {
  const script = `cd src/a; case $CONCORDE_ROUND in
    1) echo breaking > a.txt ;;
    *) cat > told.txt; echo wrong > a.txt ;;
  esac`
  project.write(checksFile({ 'check.a': 'echo no database; exit 1' }))
  t.teardown(() => project.git('checkout', 'HEAD~', '--', '.concorde/checks'))
  const { json, workspace } = implement(script, [], { goal: 'Add x.' })
  t.match(json, { status: 'failed', summary: /^after 2 rounds, .*: check.a \(already/ })
  t.strictSame(workspace.read('src/a/told.txt').match(/^## check.*/gm), ['## check.user'])
})
