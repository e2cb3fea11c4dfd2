/** A merge that fails or is killed leaves the user's branch and files as they were. */
import { hook, withoutSandbox } from '../support/git-hook.js'
import { meetingPoint } from '../support/meeting-point.js'
import { hasEnded } from '../support/processes.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import {
  checking,
  completing,
  deliveredTask,
  headOf,
  killingMerge,
  merging,
  stateOf,
} from '../support/tasks.js'

const project = smallProject(t, { files: { 'src/b.txt': 'b\n', 'src/old.txt': 'old\n' } })
withoutSandbox(project)
const merge = (...args) => project.concorde(merging(...args)).json
const KILLS_THE_MERGE_AND_GIT = `${killingMerge(project)} $PPID`

const primary = () => ({
  head: headOf(project),
  status: project.status(),
  hasMergeWorktree: /_merge-/.test(
    project.git('worktree', 'list') +
      project.git('branch') +
      project.run(['ls', '.claude/worktrees']).stdout,
  ),
})

// verifies: scenario.coordination.failed-check
t.test('a failed check never reaches the branch, or what the user does meanwhile', async (t) => {
  deliveredTask(project, 'fails')
  const before = primary()
  const seen = `git -C ${project.root} rev-parse main; ls ${project.root}/src/fails.txt src/fails.txt 2>/dev/null`
  const edits = `echo mine > ${project.root}/src/a.txt; echo litter > litter`
  const { error } = merge('fails', ...checking(`${seen}; ${edits}; exit 3`))
  t.match(error, { code: 'check_failed', causes: [{ level: 'check', detail: 'status 3' }] })
  t.equal(
    project.read('.concorde/tasks/fails/merges/1/checks/1/output.log'),
    `${before.head}\nsrc/fails.txt\n`,
  )
  t.has(project.readJson('.concorde/tasks/fails/merges/1/trace.json'), { outcome: 'check_failed' })
  t.same(primary(), { ...before, status: ' M src/a.txt' })
  t.notMatch(project.git('reflog', 'main'), /merge|reset/i)
  t.equal(stateOf(project, 'fails'), 'delivered')
  t.notMatch(project.read('.concorde/tasks/fails/decisions.md'), 'Closed')

  t.match(merge('fails', ...checking('echo formatted >> src/fails.txt')).error, {
    code: 'check_failed',
    detail: 'changed tracked files: src/fails.txt',
  })
  t.equal(merge('fails', '--check', 'touch litter').record.state, 'closed')
  t.same([project.status(), project.read('src/a.txt')], [' M src/a.txt', 'mine\n'])
  project.commit()
})

t.test('an edit that is saved during the checks is not overwritten', async (t) => {
  deliveredTask(project, 'overlap', { 'src/b.txt': 'theirs\n' })
  const before = primary()
  const { error } = merge('overlap', ...checking(`echo mine > ${project.root}/src/b.txt`))
  t.match(error, { code: 'primary_dirty', detail: 'src/b.txt' })
  t.same([primary(), project.read('src/b.txt')], [{ ...before, status: ' M src/b.txt' }, 'mine\n'])
  project.git('restore', 'src/b.txt')

  // Git's status does not show these edits. Each is also the start of the task's text.
  for (const flag of ['assume-unchanged', 'skip-worktree']) {
    project.git('update-index', `--${flag}`, 'src/b.txt')
    project.write({ 'src/b.txt': 'their' })
    t.match(merge('overlap').error, { code: 'primary_dirty', detail: 'src/b.txt' })
    t.same([primary(), project.read('src/b.txt')], [before, 'their'])
    project.git('update-index', `--no-${flag}`, 'src/b.txt')
    project.git('restore', 'src/b.txt')
  }

  project.write({ '.git/index.lock': '' })
  t.match(merge('overlap').error, { code: 'git_failed', causes: [{ detail: 'index.lock' }] })
  project.write({ '.git/index.lock': null })
  t.same([primary(), stateOf(project, 'overlap')], [before, 'delivered'])
})

t.test('a commit during the checks makes the merge start again, on top of it', async (t) => {
  deliveredTask(project, 'raced')
  const commit = `git -C ${project.root} commit -q --allow-empty -m Meanwhile`
  t.match(merge('raced', '--check', commit).error, { code: 'merge_diverged' })
  t.equal(project.git('log', '-3', '--format=%s'), 'Meanwhile\nMeanwhile\nMeanwhile')
  const once = `! mkdir ${project.tmp}/once || ${commit}`
  const { before, after } = merge('raced', ...checking(once)).merge
  t.same([project.git('log', '-1', '--format=%s', before), after], ['Meanwhile', headOf(project)])
})

t.test('conflicts of every kind are refused, whatever Git is set to do', async (t) => {
  const files = { 'src/a.txt': 'theirs', 'src/b.txt': 'theirs', 'src/old.txt': null }
  const task = deliveredTask(project, 'clash', { ...files, 'src/both': '', 'src/[new] ü.txt': '' })
  project.write({
    'src/a.txt': 'ours',
    'src/b.txt': null,
    'src/old.txt': 'ours',
    'src/both/x': 'x',
  })
  project.commit().git('config', 'branch.main.mergeOptions', '--squash --no-commit --log -X theirs')
  t.teardown(() => project.git('config', '--unset', 'branch.main.mergeOptions'))
  const before = primary()
  const { error } = merge('clash')
  t.match(error, { code: 'merge_conflict', detail: /src\/a\.txt, src\/b\.txt, .*old/ })
  t.same(merge('clash', '--dry-run').dry_run.blockers, [error])
  t.same(primary(), before)
  task.git('merge', '--quiet', '--strategy=ours', 'main')
  task.commit('concorde: deliver clash')
  t.has(merge('clash').merge, { before: before.head, after: headOf(project), contained: false })
  t.equal(project.status(), '')
})

t.test("a hook or a signature that fails is told in Git's words, and a retry works", async (t) => {
  deliveredTask(project, 'hooked')
  const before = primary()
  const expectRefusal = (words) => {
    t.match(merge('hooked').error, { code: 'git_failed', causes: [{ detail: words }] })
    t.same(primary(), before, words)
  }
  let remove = hook(t, project, 'pre-merge-commit', 'git diff --cached --name-only; exit 1')
  expectRefusal('hook failed: src/hooked.txt')
  remove()
  remove = hook(t, project, 'pre-commit', 'echo pre-commit says no; exit 1')
  expectRefusal('pre-commit says no')
  remove()
  project.git('config', 'gpg.program', 'false')
  project.git('config', 'commit.gpgSign', 'true')
  expectRefusal('gpg failed to sign')
  project.git('config', '--unset', 'commit.gpgSign')

  remove = hook(t, project, 'pre-commit', 'echo more >> src/hooked.txt; git add src')
  t.match(merge('hooked').error, { code: 'commit_unverified', detail: 'src/hooked.txt' })
  t.same(primary(), before)
  remove()

  const log = '.concorde/decisions/hooked.md'
  hook(t, project, 'pre-commit', `echo formatted >> ${log}; git add ${log}`)
  hook(t, project, 'commit-msg', 'echo "Change-Id: 1" >> "$1"')
  hook(t, project, 'prepare-commit-msg', 'git symbolic-ref HEAD')
  hook(t, project, 'post-merge', `pwd >> ${project.tmp}/merged-in`)
  t.equal(merge('hooked').merge.after, headOf(project))
  t.match(project.git('log', '-1', '--format=%B'), /\n\nConcorde-Task: hooked\nChange-Id: 1$/)
  t.same([project.status(), project.read(`${project.tmp}/merged-in`)], ['', `${project.root}\n`])
})

t.test('Ctrl-C ends the check and clears the merge away; kill -9 ends the check too', async (t) => {
  const { visit, arrival } = await meetingPoint(t)
  deliveredTask(project, 'stopped')
  const before = primary()
  const stopWith = async (signal) => {
    const script = `echo $$ > ${project.tmp}/pid; ${visit}`
    const { child, ended } = project.start(merging('stopped', ...checking(script)))
    await arrival()
    child.kill(signal)
    const { json } = await ended
    t.ok(hasEnded(project, project.read(`${project.tmp}/pid`).trim()), signal)
    return json
  }
  t.equal((await stopWith('SIGINT')).error.code, 'cancelled')
  t.same(primary(), before)
  await stopWith('SIGKILL')
  t.same(primary(), { ...before, hasMergeWorktree: true })
  t.has(merge('stopped', '--abort', '--wait', '0').abort, {
    before: before.head,
    undone: null,
    left: [],
  })
  t.same(primary(), before)
})

// verifies: scenario.coordination.unfinished-merge
t.test('a killed merge holds up the others until --resume has checked it again', async (t) => {
  deliveredTask(project, 'killed')
  merge('killed', ...checking(`! mkdir ${project.tmp}/killed || ${killingMerge(project)}`))
  const file = '.concorde/tasks/killed/task.json'
  project.write({ [file]: `\uFEFF${project.read(file)}` })
  for (const args of [merging('killed'), merging('stopped'), completing('killed')]) {
    t.match(project.concorde(args).json.error, { code: 'merge_incomplete', detail: 'killed' })
  }
  project.concorde(['task', 'report', 'killed', '--text', 'Is it merged?'])
  const before = headOf(project.commit('By hand'))
  const { record, merge: facts } = merge('killed', '--resume', '--wait', '0')
  t.has(facts, { before, after: headOf(project), checks: [{ exit_code: 0 }, { exit_code: 0 }] })
  t.equal(record.reports[0].answer.by, 'merge')
  t.match(project.git('show', 'HEAD:.concorde/decisions/killed.md'), 'Is it merged?')
  t.has(project.readJson('.concorde/history/killed/merges/1/trace.json'), {
    outcome: 'interrupted',
  })
  t.has(primary(), { status: '', hasMergeWorktree: false })
})

t.test('after a kill once the branch has moved, --resume closes the task', async (t) => {
  deliveredTask(project, 'moved')
  const remove = hook(t, project, 'post-merge', KILLS_THE_MERGE_AND_GIT)
  merge('moved')
  remove()
  const after = headOf(project)
  const mine = headOf(project.commit('By hand'))
  t.match(merge('moved', '--abort').error, {
    code: 'invalid_transition',
    recommendation: '--resume',
  })
  t.has(merge('moved', '--resume'), {
    record: { state: 'closed' },
    merge: { after, checks: [{ exit_code: 0 }] },
  })
  t.equal(headOf(project), mine)
})

t.test('a fast-forward that was killed halfway is undone, and an edit since is kept', async (t) => {
  project
    .write({ 'src/half/1.txt': '1\n', 'src/half/2.txt': '2\n', 'src/half/3.txt': '3\n' })
    .commit()
  const changed = { 'src/half/1.txt': 'one\n', 'src/half/2.txt': 'two\n', 'src/half/3.txt': null }
  deliveredTask(project, 'half', {
    ...changed,
    'src/half/new/4.txt': 'four\n',
    'src/half/z.txt': 'z\n',
  })
  const before = primary()
  project.write({ '.git/info/attributes': 'z.txt filter=kill\n' })
  const inPrimary = `[ "$PWD" != ${project.root} ] || ${KILLS_THE_MERGE_AND_GIT}; cat`
  project.git('config', 'filter.kill.smudge', inPrimary)
  merge('half')
  project.write({ '.git/info/attributes': null, '.git/index.lock': null })
  t.equal(project.read('src/half/new/4.txt'), 'four\n', 'Git had begun')
  project.write({ 'src/half/2.txt': 'mine\n', 'src/half/new/4.txt': 'fo' })
  t.has(merge('half', '--abort').abort, { left: ['src/half/2.txt'] })
  t.same(
    [primary(), project.has('src/half/new')],
    [{ ...before, status: ' M src/half/2.txt' }, false],
  )
  project.git('restore', '.')
})

/** Leaves the task as a killed merge of 0.1.0 did, which merged in the primary checkout. */
function mergedInPlace(name, { isCommitted, checks = [] }) {
  const checked = headOf(deliveredTask(project, name))
  const before = headOf(project)
  project.git('merge', '--quiet', '--no-ff', isCommitted ? '--no-edit' : '--no-commit', checked)
  const after = isCommitted ? headOf(project) : null
  const since = new Date().toISOString()
  project.editJson(`.concorde/tasks/${name}/task.json`, (record) => {
    record.state = 'merging'
    record.target_branch = undefined
    record.merging = {
      before,
      checked,
      branch: 'main',
      after,
      history: name,
      checks,
      since,
      pid: 1,
    }
  })
  return { before, after }
}

t.test(
  '--resume takes back the unchecked commit of 0.1.0, but never a commit on top',
  async (t) => {
    const { before, after } = mergedInPlace('unchecked', { isCommitted: true, checks: [['false']] })
    const mine = headOf(project.commit('By hand'))
    for (const flag of ['--resume', '--abort']) {
      t.match(merge('unchecked', flag).error, {
        code: 'merge_diverged',
        recommendation: `--keep ${after}`,
      })
    }
    t.equal(headOf(project), mine)
    project.git('reset', '--quiet', '--keep', after)
    t.equal(merge('unchecked', '--resume').error.code, 'check_failed')
    t.has(primary(), { head: before, status: '' })
    t.equal(merge('unchecked').record.state, 'closed')
  },
)

t.test('--abort undoes the uncommitted merge of 0.1.0, and keeps the edits since', async (t) => {
  mergedInPlace('staged', { isCommitted: false })
  project.write({ 'src/staged.txt': 'in a merged file', 'mine.txt': '' }).git('add', 'mine.txt')
  const { warnings } = merge('staged', '--abort')
  t.same([project.status(), project.has('.git/MERGE_HEAD')], ['A  mine.txt', false])
  t.match(project.read(warnings[0].split(' ').at(-1)), '+in a merged file')
})
