import { codesOf } from '../support/concorde.js'
import { hook } from '../support/git-hook.js'
import { meetingPoint } from '../support/meeting-point.js'
import { hasEnded } from '../support/processes.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { checking, completing, deliveredTask, headOf, merging, stateOf } from '../support/tasks.js'

const project = smallProject(t, { files: { 'src/b.txt': 'b\n', 'src/old.txt': 'old\n' } })
const merge = (...args) => project.concorde(merging(...args)).json
const QUICK = ['--check', 'true']
const KILLS_THE_MERGE_AND_GIT =
  'kill -KILL "$(grep -o \'"pid":[0-9]*\' .concorde/locks/merge.lock | cut -d: -f2)" $PPID'

const primary = () => ({
  head: headOf(project),
  status: project.status(),
  isMerging: project.has('.git/MERGE_HEAD'),
})

/** Leaves a task merging, by a check that kills its merge the first time and passes after. */
function interrupted(name) {
  deliveredTask(project, name)
  const before = headOf(project)
  merge(name, ...checking(`! mkdir ../${name} || kill -KILL $PPID`))
  return { before, after: headOf(project) }
}

// verifies: scenario.coordination.failed-check
t.test('a failed check undoes the merge, and keeps what the user did meanwhile', async (t) => {
  deliveredTask(project, 'fails')
  const before = primary()
  const edits = 'echo mine > src/a.txt; echo new > new.txt; git add new.txt; touch src/fails.txt'
  const { error } = merge('fails', ...QUICK, ...checking(`${edits}; echo broken; exit 3`))
  t.match(error, { code: 'check_failed', detail: 'remains in src/a.txt, new.txt' })
  t.match(error.causes, [{ level: 'check', detail: /status 3.*broken/s }])
  t.equal(project.read('.concorde/tasks/fails/merges/1/checks/2/output.log'), 'broken\n')
  t.has(project.readJson('.concorde/tasks/fails/merges/1/trace.json'), { outcome: 'check_failed' })
  t.same([project.read('src/a.txt'), project.read('new.txt')], ['mine\n', 'new\n'])
  t.same(primary(), { ...before, status: ' M src/a.txt\n?? new.txt' })
  t.equal(stateOf(project, 'fails'), 'delivered')
  t.notMatch(project.read('.concorde/tasks/fails/decisions.md'), 'Closed')

  project.write({ 'new.txt': null }).commit()
  t.match(merge('fails', '--check', 'touch litter').error, {
    code: 'check_failed',
    detail: 'litter',
  })
  project.write({ litter: null })
  t.equal(merge('fails', ...QUICK).record.state, 'closed')
})

t.test('an edit of a merged file stops the undo, and the record says so', async (t) => {
  deliveredTask(project, 'overlap')
  const before = primary()
  const { error } = merge('overlap', ...checking('echo mine > src/overlap.txt; false'))
  t.same(codesOf(error), ['rollback_failed', 'check_failed', 'check_failed', 'git_failed'])
  t.same([project.read('src/overlap.txt'), stateOf(project, 'overlap')], ['mine\n', 'merging'])
  t.equal(merge('overlap', '--resume').error.code, 'primary_dirty')
  project.git('restore', 'src/overlap.txt')
  t.equal(merge('overlap', '--abort').record.state, 'delivered')
  t.same(primary(), before)
})

t.test('conflicts of every kind are undone, whatever Git is set to do', async (t) => {
  const files = { 'src/a.txt': 'theirs', 'src/b.txt': 'theirs', 'src/old.txt': null }
  const task = deliveredTask(project, 'clash', { ...files, 'src/both': '', 'src/[new] ü.txt': '' })
  project.write({
    'src/a.txt': 'ours',
    'src/b.txt': null,
    'src/old.txt': 'ours',
    'src/both/x': 'x',
  })
  project.commit().git('config', 'branch.main.mergeOptions', '--squash --no-commit --log')
  t.teardown(() => project.git('config', '--unset', 'branch.main.mergeOptions'))
  const before = primary()
  t.match(merge('clash').error, {
    code: 'merge_conflict',
    detail: /src\/a\.txt, src\/b\.txt, .*old/,
  })
  t.same(primary(), before)
  task.git('merge', '--quiet', '--strategy=ours', 'main')
  task.commit('concorde: deliver clash')
  t.has(merge('clash', ...QUICK).merge, { before: before.head, contained: false })
})

t.test("a hook or a signature that fails is told in Git's words, and a retry works", async (t) => {
  deliveredTask(project, 'hooked')
  const before = primary()
  const expectRefusal = (words) => {
    t.match(merge('hooked', ...QUICK).error, { code: 'git_failed', causes: [{ detail: words }] })
    t.same(primary(), before, words)
  }
  for (const name of ['pre-merge-commit', 'pre-commit']) {
    const remove = hook(t, project, name, `echo ${name} says no; exit 1`)
    expectRefusal(`${name} says no`)
    remove()
  }
  project.git('config', 'gpg.program', 'false')
  project.git('config', 'commit.gpgSign', 'true')
  expectRefusal('gpg failed to sign')
  project.git('config', '--unset', 'commit.gpgSign')

  const remove = hook(t, project, 'pre-commit', 'echo more >> src/hooked.txt; git add src')
  t.match(merge('hooked', ...QUICK).error, { code: 'commit_unverified', detail: 'src/hooked.txt' })
  t.same(primary(), before)
  remove()

  const log = '.concorde/decisions/hooked.md'
  hook(t, project, 'pre-commit', `echo formatted >> ${log}; git add ${log}`)
  hook(t, project, 'commit-msg', 'echo "Change-Id: 1" >> "$1"')
  t.equal(merge('hooked', ...QUICK).merge.after, headOf(project))
  t.match(project.git('log', '-1', '--format=%B'), /\n\nConcorde-Task: hooked\nChange-Id: 1$/)
  t.equal(project.status(), '')
})

t.test('Ctrl-C ends the check and undoes the merge; kill -9 ends the check too', async (t) => {
  const { visit, arrival } = await meetingPoint(t)
  deliveredTask(project, 'stopped')
  const before = primary()
  const stopWith = async (signal) => {
    const { child, ended } = project.start(
      merging('stopped', ...checking(`echo $$ > ../pid; ${visit}`)),
    )
    await arrival()
    child.kill(signal)
    const { json } = await ended
    t.ok(hasEnded(project, project.read('../pid').trim()), signal)
    return json
  }
  t.equal((await stopWith('SIGINT')).error.code, 'cancelled')
  t.same(primary(), before)
  await stopWith('SIGKILL')
  const undone = headOf(project)
  t.has(merge('stopped', '--abort', '--wait', '0').abort, { before: before.head, undone, left: [] })
  t.same(primary(), before)
})

// verifies: scenario.coordination.unfinished-merge
t.test('a killed merge holds up the others until --resume has checked it again', async (t) => {
  const { before, after } = interrupted('killed')
  const file = '.concorde/tasks/killed/task.json'
  project.write({ [file]: `\uFEFF${project.read(file)}` })
  for (const args of [merging('killed'), merging('stopped'), completing('killed')]) {
    const { error } = project.concorde(args).json
    t.match(error, { code: 'merge_incomplete', detail: new RegExp(`killed.*${before}.*${after}`) })
  }
  project.concorde(['task', 'report', 'killed', '--text', 'Is it merged?'])
  const { record, merge: facts } = merge('killed', '--resume', '--wait', '0')
  t.has(facts, { before, after, checks: [{ exit_code: 0 }] })
  t.equal(record.reports[0].answer.by, 'merge')
  t.match(project.git('show', 'HEAD:.concorde/decisions/killed.md'), 'Is it merged?')
  t.has(project.readJson('.concorde/history/killed/merges/1/trace.json'), {
    outcome: 'interrupted',
  })
})

t.test('a branch that was moved by hand is never reset', async (t) => {
  const { after } = interrupted('moved')
  const mine = headOf(project.commit('By hand'))
  for (const flag of ['--resume', '--abort']) {
    t.match(merge('moved', flag).error, {
      code: 'merge_diverged',
      recommendation: `--keep ${after}`,
    })
  }
  t.equal(headOf(project), mine)
  project.git('reset', '--quiet', '--keep', after)
  t.equal(merge('moved', '--resume').record.state, 'closed')
})

t.test('--abort leaves a Git merge of somebody else alone', async (t) => {
  const { before } = interrupted('foreign')
  const mergeAnother = () => project.git('merge', '--no-ff', '--no-commit', 'concorde/stopped')
  mergeAnother()
  let theirs = primary()
  t.same(codesOf(merge('foreign', '--abort').error), ['rollback_failed', 'foreign_merge'])
  t.equal(merge('foreign', '--resume').error.code, 'not_resumable')
  t.same(primary(), theirs)

  project.git('reset', '--quiet', '--hard', before)
  mergeAnother()
  theirs = primary()
  t.has(merge('foreign', '--abort').abort, { undone: null, left: ['src/stopped.txt'] })
  t.same(primary(), theirs)
  project.git('merge', '--abort')
})

// Git has written MERGE_HEAD by the second hook, and not by the first.
for (const name of ['pre-merge-commit', 'commit-msg']) {
  t.test(`a merge that was killed in ${name} is undone, and edits since are kept`, async (t) => {
    deliveredTask(project, name)
    hook(t, project, name, KILLS_THE_MERGE_AND_GIT)
    merge(name)
    t.equal(project.has('.git/MERGE_HEAD'), name === 'commit-msg')
    project.write({ [`src/${name}.txt`]: 'in a merged file', 'staged.txt': '' })
    project.git('add', 'staged.txt')
    const { warnings } = merge(name, '--abort')
    t.has(primary(), { status: 'A  staged.txt', isMerging: false })
    t.match(project.read(warnings[0].split(' ').at(-1)), '+in a merged file')
    project.git('rm', '--quiet', '--force', 'staged.txt')
  })
}
