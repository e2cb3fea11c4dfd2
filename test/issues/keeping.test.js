import { closing, issueReport, reportIssue, showIssue } from '../support/issues.js'
import { killedAt } from '../support/killing-git.js'
import { projectWith } from '../support/project.js'
import t from '../support/tap.js'

const project = projectWith(t, {
  modules: { a: { binds: ['src/'], contains: ['b'] }, b: {} },
  files: { 'src/a.txt': '' },
})
const issues = (...args) => project.concorde(['issues', ...args])
const listed = (...flags) => issues('list', ...flags).json.issues.map(({ id }) => id)
const placeOf = (id, folder = '') => `.concorde/issues/${folder}${id}.md`

const low = reportIssue(project, 'low')
const older = reportIssue(project, 'older', { severity: 'high', tier: 'obvious-fix' })
const newer = reportIssue(project, 'newer', { severity: 'high', tier: 'obvious-fix' })
const urgent = reportIssue(project, 'urgent', {
  severity: 'high',
  tier: 'decision-needed',
  owner_target_id: 'module.b',
  title: 'Two\nlines \x1b[31m',
})

t.test('the list is by id or by what to fix first, and filters narrow one another', async (t) => {
  t.same(listed(), [low, older, newer, urgent].sort())
  t.same(listed('--sort', 'severity'), [urgent, older, newer, low])
  t.same(listed('--module', 'module.b'), [urgent])
  t.same(listed('--tier', 'suggestion,decision-needed', '--severity', 'low'), [low])
  t.same(listed('--operation', 'code_review'), [])
  t.match(issues('list', '--module', 'module.bb').stderr, 'Did you mean module.b?')
  t.match(issues('show', low.slice(0, 8)).stderr, `Did you mean ${low}?`)
  const lines = issues('list', '--sort', 'severity', '--format', 'text').stdout.split('\n')
  t.match(lines[1], /open +high +decision-needed +module.b +Two\\u000alines \\u001b/)
})

t.test('closing and reopening take turns, and move the record', async (t) => {
  t.has(project.concorde(closing(low)).json, { status: 'closed', path: placeOf(low, 'closed/') })
  t.equal(project.git('log', '-1', '--format=%s'), `concorde: close Issue ${low} (resolved)`)
  t.same([listed('--status', 'closed'), project.has(placeOf(low))], [[low], false])
  t.equal(project.concorde(closing(low)).json.error.code, 'closed_issue')

  const reopening = ['reopen', low, '--note', 'Again.', '--evidence', 'a, b', 'c']
  t.has(issues(...reopening).json, { status: 'open', path: placeOf(low) })
  t.equal(issues(...reopening).json.error.code, 'open_issue')
  t.match(
    issues('show', low, '--format', 'text').stdout,
    /It is wrong.*Closed as resolved.*Fixed.*Reopened.*Again.*Evidence: a, b/s,
  )
  t.strictSame(showIssue(project, low).issue.dispositions[1].evidence, ['a, b', 'c'])
  t.equal(project.status(), '')
})

t.test('a duplicate names another Issue that exists', async (t) => {
  const duplicate = (...of) => project.concorde(closing(newer, '--reason', 'duplicate', ...of))
  t.equal(duplicate().json.error.code, 'usage')
  t.match(duplicate('--duplicate-of', newer).json.error, { code: 'usage', detail: 'of itself' })
  t.equal(duplicate('--duplicate-of', 'I-1').json.error.code, 'unknown_issue')
  duplicate('--duplicate-of', older)
  t.has(showIssue(project, newer).issue.dispositions, [{ duplicate_of: older }])
})

t.test('an uncommitted edit is not read, overwritten or recovered away', async (t) => {
  const before = showIssue(project, older)
  project.write({ [placeOf(older)]: 'mine' })
  t.same(showIssue(project, older), before)
  t.equal(project.concorde(closing(older)).json.error.code, 'uncommitted_change')
  t.match(issues('check').json.notes, [/uncommitted change/])
  t.has(issues('recover').json, { recovered: [], left: [{ path: placeOf(older) }] })
  t.equal(project.read(placeOf(older)), 'mine')
  project.git('checkout', '.')
})

t.test('recover clears away what a killed write has left', async (t) => {
  project.write({ '../report.json': issueReport('killed') })
  const args = ['issues', 'report', '--file', '../report.json']
  for (let call = 1; call < 20 && project.status() === ''; call++) {
    killedAt(project, args, `before ${call}`)
  }
  t.has(issues('recover').json, { recovered: [{ action: 'removed' }], left: [] })
  t.equal(project.status(), '')
})

t.test('check finds a misplaced record, and archive moves it', async (t) => {
  project.git('mv', placeOf(newer, 'closed/'), placeOf(newer))
  t.match(project.commit() && issues('check'), { status: 1, stderr: /belongs at .*closed/ })
  t.equal(showIssue(project, newer).issue.status, 'closed')
  const moved = [{ issue_id: newer, from: placeOf(newer), to: placeOf(newer, 'closed/') }]
  t.same(issues('archive').json, { moved, left: [] })
  t.equal(project.git('log', '-1', '--format=%s'), 'concorde: archive 1 Issue record(s)')
  t.same([issues('check').status, issues('archive').json.moved], [0, []])
})

t.test('a record with CRLF or of an old version is read, and keeps its version', async (t) => {
  const old = project
    .read(placeOf(urgent))
    .replace('"schema_version": 4', '"schema_version": 2')
    .replace(/^ *"(tier|severity)".*\n/gm, '')
  project.write({ [placeOf(urgent)]: `\ufeff${old.replaceAll('\n', '\r\n')}\r\n` }).commit()
  t.has(issues('list', '--sort', 'severity').json.issues.at(-1), { id: urgent, tier: null })
  project.concorde(closing(urgent))
  t.has(showIssue(project, urgent).issue, { schema_version: 2, status: 'closed' })
  t.match(issues('check').json.errors, [/report 1 has been edited/])
})

// verifies: scenario.issues.damaged
t.test('a damaged record is named with its line, and hides no other', async (t) => {
  const damaged = project.read(placeOf(low)).replace('"status": "open"', '"status": open')
  project.write({ [placeOf(low)]: damaged, '.concorde/issues/README.md': 'Ours.' }).commit()
  const { status, json, stderr } = issues('list')
  t.same([status, json.issues.length, json.unreadable.length], [0, 3, 1])
  t.match(stderr, `${placeOf(low)}:7:`)
  t.equal(showIssue(project, low).error.code, 'invalid_issue')
  t.match(issues('check').json, {
    errors: [`${low}.md:7:`, /report 1 has been edited/],
    notes: ['README.md'],
  })
  t.has(issues('archive').json.left, [{ path: placeOf(low) }])
})
