import {
  blocked,
  codeFinding,
  finding,
  operate,
  PROMISES,
  reviewedProject,
  specFinding,
} from '../support/answers.js'
import { codesOf } from '../support/concorde.js'
import { hook } from '../support/git-hook.js'
import { closing, showIssue } from '../support/issues.js'
import t from '../support/tap.js'
import { openTask } from '../support/tasks.js'

const project = reviewedProject(t)
const task = openTask(project, 'job')
const SMALL_PANEL = ['spec_panel', '--reviewers', '2', '--architects', '0']
const merged = (title, sources, fields) => ({ ...specFinding(title, fields), sources, note: '' })
const report = (findings, rest) => ({ findings, rejected: [], resolved: [], ...rest })
const review = (findings, resolved = []) => ({ summary: 'Read.', findings, resolved })
const openIssues = () => project.concorde(['issues', 'list', '--status', 'open']).json.issues

t.afterEach(() => {
  for (const { id } of openIssues()) project.concorde(closing(id))
  task.git('checkout', '.')
  task.git('clean', '-fd')
})

t.test(
  "a panel's chair accounts for every finding, and each that stands is an Issue",
  async (t) => {
    const both = merged('Vague', ['r1.1', 'r2.1', 'r3.1'], { path: task.path(PROMISES) })
    const run = operate(task, ['spec_panel'], {
      'reviewer?': [finding(specFinding('Vague'))],
      architect1: [finding(specFinding('Tangled', { path: 'specs/b/module.md', line: 1 }))],
      architect2: [finding(specFinding('Invented', { line: 99 }))],
      chair: [
        report([both]),
        report([both], { rejected: [{ source: 'a1.1', reason: 'Untrue.' }] }),
      ],
    })
    t.has(run, {
      status: 'ok',
      worker_runs: { length: 6 },
      output: { verdict: 'changes_required' },
    })
    const [{ reviews, findings, rejected }] = run.output.modules
    t.match(reviews.at(-1), { findings: { length: 0 }, rejected: [{ reason: 'lines are 1 to 5' }] })
    t.has(
      { findings, rejected },
      { findings: [{ path: PROMISES, workers: 3 }], rejected: [{ source: 'a1.1' }] },
    )
    t.match(run.told('chair'), [/r1.1.*Tangled/s, 'a1.1 is missing'])
    t.notMatch(run.told('reviewer1')[0], 'specs/b/module.md')
    t.has(showIssue(project, findings[0].issue).issue.reports, [
      {
        report: {
          title: 'Vague',
          tier: 'obvious-fix',
          severity: 'high',
          owner_target_id: 'module.a',
          subtype: 'missing-contract',
        },
        source: { invocation_id: run.run_id, operation: 'spec_panel', change_id: 'job' },
      },
    ])

    const again = operate(task, SMALL_PANEL, { 'reviewer?': [finding()] })
    t.has(again, { worker_runs: { length: 2 }, output: { verdict: 'changes_required' } })
    t.has(again.output.modules[0].earlier_issues.carried, [{ issue: findings[0].issue }])
    t.match(again.told('reviewer2')[0], findings[0].issue)
  },
)

t.test('a panel that is short, or whose chair loses a finding, is incomplete', async (t) => {
  const reviewer1 = [finding(specFinding('Found'))]
  const short = operate(task, SMALL_PANEL, {
    reviewer1,
    reviewer2: [blocked()],
    chair: [report([merged('Found', ['r1.1'], { path: 'invented.md' })])],
  })
  t.has(short, { status: 'blocked', output: { verdict: 'incomplete' } })
  t.same(codesOf(short.error).slice(0, 2), ['panel_incomplete', 'panel_short'])
  t.equal(openIssues().length, 1, 'what was found is filed all the same')
  const lost = operate(task, SMALL_PANEL, {
    reviewer1,
    reviewer2: [finding()],
    chair: [report([])],
  })
  t.same(
    [lost.status, ...codesOf(lost.error)],
    ['failed', 'panel_incomplete', 'report_unaccounted'],
  )
  t.equal(lost.output.modules[0].reviews[0].findings.length, 1)
  t.equal(operate(task, ['spec_panel', '--reviewers', '6']).exitCode, 2)
})

t.test(
  "a change's reviewer gets the diff that it may read, and its citations are checked",
  async (t) => {
    task.write({
      'src/a/a.txt': 'a bad line\n',
      'src/a/[new].txt': 'NEW\n',
      'src/b/b.txt': null,
      'notes.txt': 'UNSEEN',
    })
    const sound = codeFinding('Sound', {
      locations: [task.path('src/a/a.txt:1'), 'src/b/b.txt:1', 'notes.txt'],
    })
    const faulty = [
      codeFinding('Line', { locations: ['src/a/a.txt:1-2'] }),
      codeFinding('File', { locations: ['../../../README.md'] }),
      codeFinding('Basis', { basis: 'req.a.invented' }),
      codeFinding('None', { basis: null }),
    ]
    const run = operate(task, ['code_review'], { worker: [review([sound, ...faulty])] })
    t.same(run.output.reviewed_paths, ['src/a/[new].txt', 'src/a/a.txt', 'src/b/b.txt'])
    t.has(run.output, {
      scope: 'change',
      named_only_paths: ['notes.txt'],
      checks: [{ outcome: 'failed' }],
    })
    const [{ findings, rejected }] = run.output.modules
    t.has(findings, [{ locations: ['src/a/a.txt:1', 'src/b/b.txt:1', 'notes.txt'] }])
    t.match(
      rejected.map(({ reason }) => reason),
      [/1 to 1/, /not a file/, /req.a.invented/, /needs a basis/],
    )
    t.match(run.told(), [
      /\+NEW.*\+a bad line.*-CODE of b.*- notes.txt.*check.a \(module.a\): failed/s,
      '"Line"',
    ])
    t.notMatch(run.told()[0], 'UNSEEN')
    t.equal(openIssues().length, 1)
  },
)

t.test('a later review adds to, carries or resolves earlier Issues, and closes none', async (t) => {
  const args = ['code_review', '--scope', 'module']
  const titles = ['Changes', 'Goes', 'Stays']
  const found = titles.map((title) =>
    codeFinding(title, { tier: title === 'Stays' ? 'suggestion' : 'obvious-fix' }),
  )
  const first = operate(task, args, { worker: [review(found)] })
  const [changes, goes, stays] = first.output.modules[0].findings.map(({ issue }) => issue)
  const resolved = [goes, changes, 'I-1'].map((issue) => ({ issue, reason: 'Gone.' }))
  const lesser = codeFinding('Lesser', { earlier: changes, tier: 'suggestion' })
  const { output, summary } = operate(task, args, { worker: [review([lesser], resolved)] })
  t.has(output, { verdict: 'accepted', base: null, reviewed_paths: ['src/a/a.txt'] })
  const idsOf = (entries) => entries.map(({ issue }) => issue)
  t.same(Object.values(output.modules[0].earlier_issues).map(idsOf), [
    [stays],
    [goes],
    [changes, 'I-1'],
  ])
  t.match(summary, '1 carried and 1 resolved')
  t.same(
    openIssues()
      .map(({ title }) => title)
      .sort(),
    ['Goes', 'Lesser', 'Stays'],
  )
  t.notMatch(operate(task, [...SMALL_PANEL, '--dry-run']).workers[0].brief, stays)
})

t.test("only a Module with a change of the task's own gets a reviewer", async (t) => {
  project.write({ 'src/a/a.txt': 'from main' }).commit()
  task.git('merge', 'main')
  task.write({ 'src/b/b.txt': 'ours' })
  const run = operate(task, ['code_review', '--modules', 'module.a,module.b'], {
    worker: [review([])],
  })
  t.has(run, { worker_runs: { length: 1 }, output: { verdict: 'accepted' } })
  t.same(run.output.reviewed_paths, ['src/b/b.txt'])
  for (const [flags, code] of [
    [['--base', 'nowhere'], 'unresolved_base'],
    [['--base', 'main', '--scope', 'module'], 'base_in_module_scope'],
  ]) {
    t.equal(operate(task, ['code_review', ...flags]).error.code, code)
  }
})

t.test('findings that cannot be recorded stay in the output, and that is said', async (t) => {
  const reviewing = (where) =>
    operate(where, ['code_review', '--scope', 'module'], {
      worker: [review([codeFinding('Kept')])],
    })
  const remove = hook(t, project, 'pre-commit', 'exit 1')
  const refused = reviewing(task)
  remove()
  t.same(codesOf(refused.error).slice(0, 3), [
    'review_incomplete',
    'issues_unreported',
    'commit_failed',
  ])
  t.has(refused.output.modules, [
    { outcome: 'incomplete', findings: [{ title: 'Kept', issue: null }] },
  ])

  const bare = reviewedProject(t, { parts: ['method', 'coordination'] })
  const run = reviewing(openTask(bare, 'job'))
  t.has(run.output.modules, [
    { outcome: 'changes_required', earlier_issues: null, findings: [{ issue: null }] },
  ])
  t.match(run.summary, 'the part issues is not installed')
  t.ok(run.host_evidence.some(({ kind }) => kind === 'issues-not-recorded'))
})
