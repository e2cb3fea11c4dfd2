/** Which branch a merge moves, what may block that, and what the merged code is checked with. */

import { chmodSync } from 'node:fs'
import { codesOf } from '../support/concorde.js'
import { withoutSandbox } from '../support/git-hook.js'
import { projectWithSetups, setUpConcorde } from '../support/git-setups.js'
import { reportIssue } from '../support/issues.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { checking, deliveredTask, headOf, merging, openTask } from '../support/tasks.js'

const project = smallProject(t, {
  files: { '.gitignore': 'node_modules/\n.venv/\n.env\ndata\ndist/\n', 'src/b.txt': 'b\n' },
})
const merge = (...args) => project.concorde(merging(...args)).json
const has = (branch, path) => project.git('ls-tree', '--name-only', branch, path) === path

function useCheck(t, script) {
  const file = '.concorde/checks/module.a.json'
  const checks = [{ id: 'check.a', argv: ['sh', '-c', script], timeout_seconds: 60 }]
  project.write({ [file]: { checks } }).commit()
  t.teardown(() => project.write({ [file]: null }).commit())
}

/** The dry run must name the same blocker as the merge. */
function refusalOf(t, ...args) {
  const { error } = merge(...args)
  t.same(merge(...args, '--dry-run').dry_run.blockers, [error])
  return error
}

// verifies: scenario.coordination.fail-together
t.test('two tasks that pass alone and fail together do not both merge', async (t) => {
  useCheck(t, '! test -e src/left.txt || ! test -e src/right.txt')
  deliveredTask(project, 'left')
  deliveredTask(project, 'right')
  t.has(merge('left').merge.project_checks, [{ check_id: 'check.a', status: 'passed' }])
  const before = headOf(project)
  const { error } = merge('right', '--check', 'true')
  t.same(codesOf(error), ['check_failed', 'checks_failed', 'check_failed'])
  t.match(error, { detail: 'check.a', recommendation: 'git merge main' })
  t.same([headOf(project), project.status()], [before, ''])
})

t.test(
  "the project's checks get what was installed in the task, and the merged code",
  async (t) => {
    useCheck(t, '.venv/bin/tool && test -e node_modules/old/index.js')
    const task = deliveredTask(project, 'installed')
    // Like an editable install, it names the task's worktree by its absolute path.
    task.write({ '.venv/bin/tool': `#!/bin/sh\ngrep newer ${task.root}/src/b.txt\n` })
    chmodSync(task.path('.venv/bin/tool'), 0o755)
    project.write({ 'node_modules/old/index.js': '', 'src/b.txt': 'newer\n' }).commit()
    t.has(merge('installed').merge.project_checks, [{ status: 'passed' }])
  },
)

t.test(
  "a --check outside sees the primary checkout's ignored files, but no other task or old build",
  async (t) => {
    withoutSandbox(project)
    project.write({ '.env': 'KEY=1\n', 'dist/old.js': '', 'node_modules/@scope/real/index.js': '' })
    project.link('node_modules/@scope/own', '../../src')
    openTask(project, 'bystander').write({ 'src/unfinished.txt': '' })
    deliveredTask(project, 'linked')
    const found = 'ls .env node_modules/@scope/real/index.js node_modules/@scope/own/linked.txt'
    const absent =
      '! test -e dist && test -z "$(find . -name unfinished.txt; git status --porcelain)"'
    t.equal(merge('linked', ...checking(`${found} && ${absent}`)).record.state, 'closed')
    t.same(
      [project.read('.env'), project.has('node_modules/@scope/real/index.js')],
      ['KEY=1\n', true],
    )
  },
)

t.test('an ignored file or folder is never replaced, whichever the task has there', async (t) => {
  for (const [name, mine, theirs] of [
    ['folder-by-file', 'src/data/only-copy.csv', 'src/data'],
    ['file-by-folder', 'src/data', 'src/data/new.csv'],
    ['file-by-file', 'src/data', 'src/data'],
  ]) {
    const task = openTask(project, name).write({ [theirs]: 'theirs' })
    task.git('add', '--force', theirs)
    task.commit(`concorde: deliver ${name}`)
    project.write({ [mine]: 'mine' })
    t.match(refusalOf(t, name), {
      code: 'primary_dirty',
      detail: `untracked files in the primary checkout: ${mine}`,
    })
    t.equal(project.read(mine), 'mine')
    project.write({ 'src/data': null })
  }
})

t.test('a file that the branch stopped tracking blocks no older task', async (t) => {
  project.write({ 'src/settings.txt': 'shared' }).commit()
  deliveredTask(project, 'older')
  project.git('rm', '--quiet', '--cached', 'src/settings.txt')
  project.write({ '.git/info/exclude': 'settings.txt\n', 'src/settings.txt': 'mine' }).commit()
  t.equal(merge('older').record.state, 'closed')
  t.equal(project.read('src/settings.txt'), 'mine')
})

t.test('a task goes into the branch that it came from, wherever the checkout is now', async (t) => {
  project.git('switch', '--quiet', '--create', 'wip')
  project.write({ 'src/not-ready.txt': '' }).commit()
  const issue = reportIssue(project, 'wip')
  deliveredTask(project, 'renamed')
  deliveredTask(project, 'beside', undefined, '--resolves', reportIssue(project, 'beside'))
  deliveredTask(project, 'on-wip', undefined, '--resolves', issue)
  project.write({ 'src/later.txt': '' }).commit().git('switch', '--quiet', 'main')
  const main = headOf(project)

  const onWip = project.at(project.path('.claude/worktrees/on-wip'))
  onWip.git('merge', '--quiet', '--no-edit', 'wip')
  const { modules } = project.concorde(['task', 'diff', 'on-wip']).json
  t.has(
    modules,
    [{ files: [{ path: 'src/on-wip.txt' }] }],
    'what it merged in is not its own change',
  )
  t.equal(onWip.concorde(['delivery']).status, 0)
  const { record, merge: facts, resolved, warnings } = merge('on-wip')
  t.has(facts, { branch: 'wip', after: project.git('rev-parse', 'wip^') })
  t.equal(record.closed.primary_commit, facts.after)
  t.has(resolved, [{ issue_id: issue, status: 'closed' }])
  t.same(
    ['', 'closed/'].map((folder) => has('wip', `.concorde/issues/${folder}${issue}.md`)),
    [false, true],
  )
  t.match(warnings.at(-1), 'merged into wip')
  t.notMatch(project.git('branch') + project.git('worktree', 'list'), '_merge-')
  t.same([has('wip', 'src/on-wip.txt'), has('wip', '.concorde/decisions/on-wip.md')], [true, true])
  t.same([headOf(project), project.status()], [main, ''])

  project.git('worktree', 'add', '--quiet', '../wip', 'wip')
  t.has(merge('beside'), { merge: { branch: 'wip' }, resolved: [{ status: 'closed' }] })
  const other = project.at(project.path('../wip'))
  t.same([other.has('src/beside.txt'), other.status()], [true, ''])
  project.git('worktree', 'remove', '../wip')

  project.git('branch', '--move', 'wip', 'later')
  t.match(refusalOf(t, 'renamed'), { code: 'unknown_revision', recommendation: '--into BRANCH' })
  t.match(merge('renamed', '--into', 'main').warnings.at(-1), "commits that are not the task's")
  t.ok(project.has('src/renamed.txt'))
})

t.test('a revert or a rebase in the primary checkout blocks the merge, and goes on', async (t) => {
  deliveredTask(project, 'patient')
  const first = headOf(project.write({ 'src/b.txt': 'first\n' }).commit())
  project.write({ 'src/b.txt': 'second\n' }).commit()
  for (const [operation, ...args] of [
    ['revert', '--no-edit', first],
    ['rebase', '--onto', `${first}~`, first],
  ]) {
    t.not(project.run(['git', operation, ...args]).status, 0)
    t.match(refusalOf(t, 'patient'), { code: 'primary_dirty', detail: `git ${operation}` })
    project.git(operation, '--abort')
  }
  project.git('switch', '--quiet', '--detach')
  t.equal(merge('patient').merge.branch, 'main')
  project.git('switch', '--quiet', 'main')
  t.ok(project.has('src/patient.txt'))
})

t.test("a bare repository's own HEAD is not taken for a checkout", async (t) => {
  const bare = projectWithSetups(t, { layout: 'bare, in .bare', setups: ['sparse cone'] })
  const ids = setUpConcorde(bare, '--no-checks')
    .modules.map(({ id }) => id)
    .join()
  const { record } = bare.concorde(['task', 'open', 'job', '--goal', 'Work', '--modules', ids]).json
  bare.at(record.worktree).write({ 'src/a/a.js': '' }).commit('concorde: deliver job')
  bare.git('switch', '--quiet', '--create', 'side')
  t.has(bare.concorde(merging('job')).json.merge, { after: bare.git('rev-parse', 'main') })
})

t.test('a --check that writes an ignored file writes a copy', async (t) => {
  const task = deliveredTask(project, 'database')
  task.write({ 'data/test.db': 'only copy', 'node_modules/.cache/vite': '' })
  const script = 'test -e node_modules/old/index.js && tee data/test.db .env; exit $((3 + $?))'
  t.match(merge('database', ...checking(script)).error.causes, [{ detail: 'status 3' }])
  t.same([task.read('data/test.db'), project.read('.env')], ['only copy', 'KEY=1\n'])
})

t.test("the task's build output counts only while it was built from the merged code", async (t) => {
  useCheck(t, 'test -e dist/built.js')
  const task = deliveredTask(project, 'built').write({ 'dist/built.js': '' })
  project.write({ 'src/since.txt': '' }).commit()
  t.equal(merge('built').error.code, 'check_failed')
  task.git('merge', '--quiet', '--no-edit', 'main')
  task.commit('concorde: deliver built')
  t.equal(merge('built').record.state, 'closed')
})
