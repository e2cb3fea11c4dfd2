import { assertShape, codesOf } from '../support/concorde.js'
import { setSandbox, withoutSandbox } from '../support/git-hook.js'
import { reportIssue } from '../support/issues.js'
import { meetingPoint } from '../support/meeting-point.js'
import { hasEnded } from '../support/processes.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { checking, deliveredTask, headOf, merging, openTask, stateOf } from '../support/tasks.js'

const project = smallProject(t)
const merge = (...args) => project.concorde(merging(...args)).json
const QUICK = ['--check', 'true']

t.test('a merge commits the delivery with its log, validates, and closes the task', async (t) => {
  const delivery = headOf(deliveredTask(project, 'retry'))
  project.concorde(['task', 'report', 'retry', '--text', 'Delivered.'])
  const before = headOf(project)
  const { record, merge: facts, warnings } = merge('retry')
  t.same(project.git('log', '-1', '--format=%P%n%B').split('\n'), [
    `${before} ${delivery}`,
    `Merge branch 'concorde/retry' at ${delivery}`,
    '',
    'Concorde-Task: retry',
  ])
  t.has(facts, { before, after: headOf(project), contained: false })
  t.has(facts.checks, [{ argv: ['concorde', 'spec-validation'], exit_code: 0 }])
  t.match(project.read(`${facts.log}/1/output.log`), '"tool":"spec-validation"')
  t.has(record, { state: 'closed', merging: null, reports: [{ answer: { by: 'merge' } }] })
  t.has(record.closed, { outcome: 'merged', primary_commit: facts.after, worktree_removed: true })
  t.match(record.reports[0].answer.text, `${delivery} is merged into main`)
  t.same(warnings, [])

  const log = project.read('.concorde/decisions/retry.md')
  t.equal(log, project.read('.concorde/history/retry/decisions.md'))
  t.match(log, /## Closed: merged, .*answers report\(s\) 1:/s)
  t.same([project.status(), project.has('.claude/worktrees/retry')], ['', false])
  const nodes = ['.', 'merges/1', 'merges/1/checks/1'].map((folder) =>
    project.readJson(`.concorde/history/retry/${folder}/trace.json`),
  )
  for (const node of nodes) assertShape('trace', node)
  t.same(
    nodes.map(({ kind, status }) => `${kind} ${status}`),
    ['task ok', 'merge ok', 'merge-check ok'],
  )
  t.equal(merge('retry').error.code, 'invalid_transition')
})

t.test(
  'the preflight refuses whatever would make a merge unsafe, and changes nothing',
  async (t) => {
    const task = openTask(project, 'unfit')
    const refusal = () => merge('unfit').error
    t.match(refusal(), { code: 'not_merged', detail: 'has not been delivered' })
    task.write({ 'src/local.txt': 'theirs' }).commit('concorde: deliver unfit').commit('More')
    t.match(refusal(), { code: 'not_merged', detail: 'after the delivery commit' })
    project.commit('Elsewhere')
    task.git('merge', '--quiet', '--message', 'concorde: deliver unfit', 'main')
    t.equal(refusal().code, 'delivery_unverified')
    task.commit('concorde: deliver unfit').write({ 'src/stray.txt': '' })
    t.match(refusal(), { code: 'dirty_worktree', detail: 'src/stray.txt' })
    task.write({ 'src/stray.txt': null })
    project.write({ 'src/local.txt': 'mine' })
    t.match(refusal(), { code: 'primary_dirty', detail: /untracked files.*src\/local.txt/ })
    project.write({ 'src/local.txt': null })
    t.equal(task.concorde(merging('unfit')).json.error.code, 'not_primary')
    t.equal(merge('unfit', '--resume').error.code, 'not_merging')
    t.notOk(project.has('.concorde/tasks/unfit/merges'))
  },
)

t.test(
  'a check is words without a shell, and what only a shell could run is refused',
  async (t) => {
    deliveredTask(project, 'words')
    for (const line of ['true && false', 'echo "open', "''"]) {
      t.equal(project.concorde(merging('words', '--check', line)).status, 2, line)
    }
    const missing = merge('words', '--check', 'no-such-program').error.causes[0]
    t.match(missing, { level: 'check', detail: /status 127.*no-such-program/s })
    const { log } = merge('words', '--check', `printf '%s|' "a b" $HOME * '&&'`).merge
    t.equal(project.read(`${log}/1/output.log`), 'a b|$HOME|*|&&|')
  },
)

t.test('the Specs are validated whichever checks are given, also after an update', async (t) => {
  deliveredTask(project, 'unbound', { 'unbound.txt': '' })
  t.same(merge('unbound', '--dry-run', ...QUICK).dry_run.checks, [
    ['true'],
    ['concorde', 'spec-validation'],
  ])
  project.write({ '.concorde/update.json': {} })
  t.match(merge('unbound', ...QUICK).error, {
    code: 'check_failed',
    causes: [{ detail: 'unbound.txt' }],
  })
  t.ok(project.has('.concorde/update.json'))
  deliveredTask(project, 'valid')
  t.equal(merge('valid').record.state, 'closed')
  t.notOk(project.has('.concorde/update.json'))
})

t.test('no process of a check outlives it, nor its time limit', async (t) => {
  deliveredTask(project, 'tree')
  withoutSandbox(project)
  const script = 'sleep 600 & echo $!; setsid sleep 600 & echo $!'
  const { log } = merge('tree', ...checking(script)).merge
  const pids = project.read(`${log}/1/output.log`).trim().split('\n')
  t.same(
    pids.map((pid) => hasEnded(project, pid)),
    [true, true],
  )

  deliveredTask(project, 'slow')
  for (const outside of [[], ['--check']]) {
    setSandbox(project, { outside, check: { timeout_seconds: 0.2 } })
    const { error } = merge('slow', '--check', 'sleep 600')
    t.same(codesOf(error), ['check_failed', 'check_timed_out'])
  }
  withoutSandbox(project)
})

// verifies: scenario.coordination.late-commit
t.test('a merge holds its locks, and merges the commit that it checked', async (t) => {
  const { visit, arrival } = await meetingPoint(t)
  const task = deliveredTask(project, 'first')
  deliveredTask(project, 'second')
  const first = project.start(merging('first', '--check', visit))
  const [waiting] = await arrival()
  const holder = `concorde task merge (pid ${first.child.pid}`
  t.match(merge('second', '--wait', '0').error, { code: 'merge_busy', detail: holder })
  t.match(merge('first', '--wait', '0').error, { code: 'merge_busy', detail: 'attempts/first' })
  const close = project.concorde(['task', 'close', 'first', '--merged', '--wait', '0'])
  t.equal(close.json.error.code, 'workspace_busy')
  const second = project.start(merging('second', ...QUICK))
  task.write({ 'src/late.txt': '' }).commit()
  waiting.end()
  t.match((await first.ended).json.warnings.at(-1), /new commits.*not merged/)
  t.equal((await second.ended).status, 0)
  t.same([project.has('src/first.txt'), project.has('src/late.txt')], [true, false])
})

t.test('a merge closes its Issues, and warns of one that is gone', async (t) => {
  const [open, gone] = [reportIssue(project, 'open'), reportIssue(project, 'gone')]
  deliveredTask(project, 'resolving', undefined, '--resolves', `${gone},${open}`)
  project.git('rm', '--quiet', `.concorde/issues/${gone}.md`)
  const { resolved, warnings } = project.commit().concorde(merging('resolving', ...QUICK)).json
  t.has(resolved, [{ issue_id: open, status: 'closed' }])
  t.match(warnings.at(-1), `The Issue ${gone} could not be closed`)
  t.equal(project.concorde(['issues', 'show', open]).json.issue.status, 'closed')
})

t.test('a delivery that the branch contains gets only a commit of its log', async (t) => {
  deliveredTask(project, 'contained')
  project.git('merge', '--quiet', 'concorde/contained')
  const before = headOf(project)
  const { merge: facts, warnings } = merge('contained', ...QUICK)
  t.has(facts, { contained: true, before, after: before })
  t.equal(
    project.git('log', '-1', '--format=%P %s'),
    `${before} concorde: keep the decision log of contained`,
  )
  t.match(warnings, ['Nobody wrote in the decision log'])
})

t.test('a worktree that is edited during the merge stays, and holds up the next', async (t) => {
  const task = deliveredTask(project, 'edited')
  deliveredTask(project, 'next')
  const { record, warnings } = merge('edited', ...checking(`echo late > ${task.path('late.txt')}`))
  t.has(record.closed, { outcome: 'merged', worktree_removed: false })
  t.match(warnings[0], /worktree was not removed.*late\.txt/)
  t.match(merge('next').error, { code: 'changed_outside', detail: 'late.txt' })
  project.git('worktree', 'remove', '--force', task.root)
  t.equal(merge('next', ...QUICK).record.state, 'closed')
})

t.test('a dry run names every blocker and conflict, and writes nothing', async (t) => {
  const lines = {
    'src/deep/list.txt': 'one\n',
    'src/deep/.gitattributes': 'list.txt merge=union\n',
  }
  project.write(lines).commit()
  const changes = (text) => ({ 'src/a.txt': text, 'src/deep/list.txt': `one\n${text}\n` })
  const task = deliveredTask(project, 'dry', changes('theirs'))
  t.has(project.concorde(merging('dry', '--dry-run')), {
    status: 0,
    json: { dry_run: { ready: true } },
  })
  project.write(changes('ours')).commit()
  task.write({ 'notes.txt': '' })
  // Git touches an object that it would otherwise write again.
  const objects = ['-path', './.git/objects/*', '-type', 'f', '-print', '-o']
  const everything = () =>
    project.run(['find', '.', '../tmp', ...objects, '-type', 'f', '-printf', '%p %T@\n']).stdout
  const before = everything()
  const { status, json } = project.concorde(merging('dry', '--dry-run'))
  t.equal(status, 1)
  t.same(json.dry_run.conflicts, ['src/a.txt'])
  t.same(json.dry_run.blockers.flatMap(codesOf), ['dirty_worktree', 'merge_conflict'])
  t.equal(everything(), before)
  t.equal(stateOf(project, 'dry'), 'active')
})
