import { codesOf } from '../support/concorde.js'
import { hook } from '../support/git-hook.js'
import {
  closing,
  issueReport,
  REPORTING,
  reportIssue,
  showIssue,
  tryReport,
} from '../support/issues.js'
import { Project, smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { headOf, openTask } from '../support/tasks.js'

const project = smallProject(t)
const SOURCE = {
  invocation_id: 'cli-example',
  agent: 'operation',
  operation: 'code_review',
  phase: 'report',
  target_id: 'module.a',
  context_id: null,
  change_id: null,
  head: null,
}
project.write({ '../source.json': SOURCE })
const KNOWN = ['--provenance', '../source.json']

// verifies: scenario.issues.from-task
t.test(
  "a report from a task is one commit on the primary branch, beside the user's work",
  async (t) => {
    const task = openTask(project, 'finder').write({ 'src/only-here.txt': '' })
    project.write({ 'src/a.txt': 'staged' }).git('add', 'src')
    project.write({ 'src/a.txt': 'unstaged' })
    const title = '-- "quoted" $(x)\n```\n<b>é</b>'
    const evidence = [{ path: 'src/only-here.txt', description: 'New.' }]
    const { receipt, revision } = tryReport(task, 'first', { title, evidence }).json
    const id = receipt.issue_id
    t.same(project.git('log', '-1', '--name-only', '--format=%B').split(/\n+/), [
      `concorde: record Issue ${id}`,
      `Concorde-Issue: ${id}`,
      `.concorde/issues/${id}.md`,
    ])
    t.same([project.status(), project.git('show', ':src/a.txt')], ['MM src/a.txt', 'staged'])
    const shown = showIssue(task, id)
    t.has(shown, { revision, path: receipt.path, issue: { schema_version: 4, status: 'open' } })
    t.has(shown.issue.reports, [
      { report: { title }, source: { change_id: 'finder', head: headOf(task) } },
    ])
    const json = JSON.stringify(shown.issue, null, 2)
    t.equal(project.read(receipt.path), `# ${id}\n\n\`\`\`json\n${json}\n\`\`\`\n`)
    project.git('reset', '--hard')
  },
)

// verifies: scenario.issues.repeated
t.test('the id follows from invocation and key, so a program can repeat a report', async (t) => {
  t.equal(reportIssue(project, 'café', {}, ...KNOWN), 'I-7e90208f1ae15b5dbf7bfc6c7c94f600')
  const first = tryReport(project, 'retry-limit', {}, ...KNOWN).json
  t.equal(first.receipt.issue_id, 'I-9a3c0846e9b152089e37e16ce7e2d7e5')
  const head = headOf(project)
  t.same([tryReport(project, 'retry-limit', {}, ...KNOWN).json, headOf(project)], [first, head])
  const other = tryReport(project, 'retry-limit', { title: 'Another' }, ...KNOWN)
  t.equal(other.json.error.code, 'issue_key_conflict')
})

// verifies: scenario.issues.stale
t.test('a report adds to an open Issue that has not changed, and then speaks for it', async (t) => {
  const issue_id = reportIssue(project, 'grows')
  const addition = { issue_id, expected_revision: showIssue(project, issue_id).revision }
  reportIssue(project, 'more', { ...addition, severity: 'critical' })
  t.equal(project.git('log', '-1', '--format=%s'), `concorde: report to Issue ${issue_id}`)
  const critical = project.concorde(['issues', 'list', '--severity', 'critical']).json.issues
  t.has(critical, [{ id: issue_id, title: 'Something is wrong with more' }])
  t.equal(tryReport(project, 'late', addition).json.error.code, 'stale_issue')
  const expected_revision = project.concorde(closing(issue_id)).json.revision
  t.equal(tryReport(project, 'x', { issue_id, expected_revision }).json.error.code, 'closed_issue')
})

t.test(
  'a bad report is refused with its place and its cause, and --check records nothing',
  async (t) => {
    const head = headOf(project)
    const at = (path) => ({ evidence: [{ path, description: 'Here.' }] })
    for (const [fields, code, says] of [
      [{ severity: 'High' }, 'invalid_issue', /input\):1:\d+: severity must be "critical" or/],
      [{ titel: 'x' }, 'invalid_issue', /Did you mean title/],
      [{ title: ' ' }, 'invalid_issue', /title/],
      [{ type: 'gap' }, 'invalid_issue', /needs a subtype/],
      [{ subtype: 'spec-conflict' }, 'invalid_issue', /only a gap/],
      [{ issue_id: 'I-1' }, 'invalid_issue', /expected_revision/],
      [{ issue_id: 'I-1', expected_revision: 'x' }, 'unknown_issue', /I-1/],
      [{ basis: 'x'.repeat(65_536) }, 'invalid_issue', /64 KiB/],
      [{ owner_target_id: 'module.b' }, 'unknown_owner', /Did you mean module.a/],
      [at('src/a.txt:1'), 'missing_evidence', /line number/],
      [at('../source.json'), 'missing_evidence', /does not exist in/],
    ]) {
      t.match(tryReport(project, 'bad', fields), {
        status: 1,
        json: { error: { code } },
        stderr: says,
      })
    }
    const saved = JSON.stringify(issueReport('fine', { owner_target_id: undefined }), null, '\t')
    const input = `\ufeff${saved.replaceAll('\n', '\r\n')}`
    t.same(project.concorde([...REPORTING, '--check'], { input }).json, {
      valid: true,
      file: '-',
      report_key: 'fine',
      reporting_module: 'module.a',
    })
    t.same([headOf(project), project.status()], [head, ''])
  },
)

t.test('a wrong command line, file or place exits with 2', async (t) => {
  for (const [args, code] of [
    [[], 'usage'],
    [['--file', 'absent.json'], 'unreadable_file'],
    [['--file', '-', '--root', project.home], 'not_a_project'],
  ]) {
    t.has(project.concorde(['issues', 'report', ...args]), { status: 2, json: { error: { code } } })
  }
})

t.test("a hook's refusal is told in its words, changes nothing, and a retry works", async (t) => {
  const remove = hook(t, project, 'pre-commit', 'echo not today >&2; exit 1')
  const { json, stderr } = tryReport(project, 'hooked')
  t.same([codesOf(json.error), project.status()], [['commit_failed', 'git_failed'], ''])
  t.match(stderr, 'not today')
  remove()
  t.match(reportIssue(project, 'hooked'), /^I-/)
})

// verifies: scenario.issues.crowd
t.test('twenty reports at once are twenty Issues', async (t) => {
  project.write({ '../same.json': issueReport('same') })
  const before = headOf(project)
  const report = () => project.start(['issues', 'report', '--file', '../same.json']).ended
  const results = await Promise.all(Array.from({ length: 20 }, report))
  t.equal(new Set(results.map(({ json }) => json.receipt.issue_id)).size, 20)
  t.same([project.git('rev-list', '--count', `${before}..`), project.status()], ['20', ''])
  t.same(project.concorde(['issues', 'check']).json, { errors: [], notes: [] })
})

t.test('with only the part issues, any owner is taken, but one is needed', async (t) => {
  const bare = new Project(t).write({ 'src/a.txt': '' }).install('--parts', 'issues').commit()
  t.match(reportIssue(bare, 'alone', { owner_target_id: 'the parser' }), /^I-/)
  t.equal(tryReport(bare, 'x', { owner_target_id: null }).json.error.code, 'no_reporting_module')
})

t.test('--task takes a task that is open or has ended, and no other', async (t) => {
  openTask(project, 'over')
  project.concorde(['task', 'close', 'over', '--completed', '--note', 'Done.'])
  const before = headOf(project)
  t.match(tryReport(project, 'typo', {}, '--task', 'ovre'), {
    status: 1,
    json: { error: { code: 'unknown_task', detail: /"ovre"/ } },
  })
  t.equal(headOf(project), before)
  const id = reportIssue(project, 'late', {}, '--task', 'over')
  t.equal(showIssue(project, id).issue.reports[0].source.change_id, 'over')
})
