import { spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from 'node:fs'
import { hook, withoutSandbox } from '../support/git-hook.js'
import { Project, smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { completing, deliveredTask, headOf, merging, opening, openTask } from '../support/tasks.js'

const project = smallProject(t)
project.write({
  '.git/info/exclude':
    '.env*\ndata/\nsame/\nvendor/\nnode_modules\n__pycache__/\n.venv/\ntarget/\n',
  'src/hidden.txt': 'committed',
  'src/assumed.txt': 'committed',
  'src/unedited.txt': 'committed',
})
project.commit()
const complete = (...args) => project.concorde(completing(...args)).json
const filesIn = (folder) =>
  project
    .run(['find', folder, '!', '-type', 'd', '-printf', '%P\n'])
    .stdout.split('\n')
    .filter(Boolean)
    .sort()

// verifies: scenario.coordination.kept
t.test('a merge keeps what exists only in the worktree, and nothing else', async (t) => {
  const shared = { '.env.same': 'same', 'same/a': 'same', 'data/same.csv': 'same' }
  project.write({ ...shared, '.env': 'primary' })
  const task = deliveredTask(project, 'files')
  task.git('update-index', '--skip-worktree', 'src/hidden.txt', 'src/unedited.txt')
  task.git('update-index', '--assume-unchanged', 'src/assumed.txt')
  const only = {
    '.env': 'private',
    '.env.linked': 'the primary checkout only links to this',
    '.venv/bin/my-script': 'in no package',
    '.venv/lib/python3/site-packages/patched.py': 'patched',
    '.venv/notes.txt': 'notes',
    'node_modules/left-pad/patched.js': 'patched',
    'data/results.csv': 'results',
    'src/assumed.txt': 'edited',
    'src/hidden.txt': 'edited',
  }
  task.write({
    ...shared,
    ...only,
    'node_modules/left-pad/index.js': '',
    'node_modules/.package-lock.json': '{}',
    'data/__pycache__/a.pyc': '',
    '.venv/pyvenv.cfg': '',
    'node_modules/.cache/later': '',
    '.venv/CACHEDIR.TAG': 'Signature: 8a477f597d28d172789f06886806bc55',
    '.venv/bin/activate': '',
    '.venv/lib/python3/site-packages/a.py': '',
    '.venv/lib/python3/site-packages/a.dist-info/RECORD':
      'a.py,sha256=x,0\r\npatched.py,sha256=x,0\r\na.dist-info/RECORD,,\r\n',
    'target/CACHEDIR.TAG': 'Signature: 8a477f597d28d172789f06886806bc55',
    'target/debug/program': '',
  })
  const later = new Date(Date.now() + 60_000)
  const patched = Object.keys(only).filter((path) => only[path] === 'patched')
  for (const path of [...patched, 'node_modules/.cache/later'])
    utimesSync(task.path(path), later, later)
  symlinkSync(task.path('.env.linked'), project.path('.env.linked'))

  const { json, stderr } = project.concorde(merging('files', '--check', 'true'))
  const folder = project.path('.git/concorde/kept/files')
  t.same(json.kept, [folder])
  t.match(stderr, `moved to ${folder}: .env, .env.linked, .venv/, data/, node_modules/`)
  t.same(filesIn(folder), [...Object.keys(only), 'data/same.csv'].sort())
  for (const [path, text] of Object.entries(only)) t.equal(project.read(`${folder}/${path}`), text)
  t.notOk(existsSync(task.root))
  t.notMatch(project.git('worktree', 'list'), 'files')
})

t.test('a worktree with nothing of its own leaves nothing', async (t) => {
  openTask(project, 'plain')
  t.same(complete('plain').kept, [])
  t.notMatch(readdirSync(project.path('.git/concorde/kept')).join(), 'plain')
})

t.test('what a clean filter hides from Git is kept', async (t) => {
  project.git('config', 'filter.strip.clean', 'head -1')
  project.write({ '.git/info/attributes': '*.ipynb filter=strip\n' })
  const notebooks = { 'src/run.ipynb': 'code\noutput\n', 'src/unrun.ipynb': 'code\n' }
  openTask(project, 'filtered').write(notebooks).commit()
  t.same(filesIn(complete('filtered').kept[0]), ['src/run.ipynb'])
})

t.test('nested repositories and worktrees still work after the move', async (t) => {
  const task = openTask(project, 'nested')
  const outside = project.path('../outside')
  project.git('worktree', 'add', '--quiet', '-b', 'inner', task.path('vendor/inner'))
  task.write({ 'vendor/inner/src/a.txt': 'unsaved', 'node_modules/linked/a.js': 'mine' })
  const own = task.at(task.path('node_modules/linked'))
  own.git('init', '--quiet')
  const commit = headOf(own.commit())
  own.git('worktree', 'add', '--quiet', '--detach', outside)
  own.git('worktree', 'add', '--quiet', '--detach', task.path('vendor/both'))

  const [folder] = complete('nested').kept
  project.git('worktree', 'prune')
  t.equal(project.at(`${folder}/vendor/inner`).status().trim(), 'M src/a.txt')
  t.match(project.git('worktree', 'list'), `${folder}/vendor/inner`)
  project.at(`${folder}/node_modules/linked`).git('worktree', 'prune')
  for (const root of [outside, `${folder}/vendor/both`]) t.equal(headOf(project.at(root)), commit)
})

t.test("a worktree that holds another task's is not removed", async (t) => {
  const outer = openTask(project, 'outer')
  openTask(project, 'inner-task', '--path', outer.path('vendor/task'))
  t.match(complete('outer').error, { code: 'worktree_failed', detail: "another task's worktree" })
  complete('inner-task')
  t.same(complete('outer').kept, [])
})

t.test('a worktree on another file system is kept there, until it is discarded', async (t) => {
  const elsewhere = mkdtempSync('/dev/shm/ct-')
  t.teardown(() => rmSync(elsewhere, { recursive: true }))
  openTask(project, 'far', '--path', `${elsewhere}/far`).write({ '.env': 'far' })
  const [folder] = complete('far').kept
  t.match(folder, `${elsewhere}/far.kept-`)
  t.same(filesIn(folder), ['.env'])
  project.concorde(['trace', 'prune', '--discard', 'far'])
  t.same(readdirSync(elsewhere), [])
})

t.test('a detached commit is kept after HEAD has left it, and without its folder', async (t) => {
  const task = openTask(project, 'left')
  task.git('switch', '--quiet', '--detach')
  const left = headOf(task.commit('left behind'))
  task.git('switch', '--quiet', '--detach', 'concorde/left')
  const last = headOf(task.commit('last'))
  task.write({ 'src/a.txt': 'only staged' }).git('add', 'src')
  project.write({ '.claude/worktrees/left': null })
  const commits = complete('left').kept.map((ref) => project.git('rev-parse', ref))
  const [staged] = commits.filter((commit) => ![left, last].includes(commit))
  t.same(commits, [left, last, staged].sort())
  t.equal(project.git('show', `${staged}:src/a.txt`), 'only staged')
})

t.test(
  '--force keeps an autostash, a private ref, and what is staged beside a conflict',
  async (t) => {
    const task = openTask(project, 'conflict')
    const other = headOf(task.write({ 'src/a.txt': 'theirs' }).commit())
    task.git('reset', '--quiet', '--hard', 'HEAD^')
    task.git('update-ref', 'refs/worktree/other', other)
    task.write({ 'src/a.txt': 'ours' }).commit().write({ 'src/hidden.txt': 'autostashed' })
    task.run(['git', 'merge', '--autostash', other])
    task.write({ 'src/assumed.txt': 'only staged' }).git('add', 'src/assumed.txt')
    task.write({ 'src/assumed.txt': 'edited' })
    const { kept } = complete('conflict', '--force')
    t.ok(kept.includes(`refs/concorde/kept/conflict/${other.slice(0, 12)}`))
    const saved = project.git('log', '--patch', '--diff-merges=1', ...kept)
    for (const text of ['autostashed', 'only staged', 'edited']) t.match(saved, `+${text}`)
  },
)

t.test('--force keeps the staged version, the edited one and the ignored files', async (t) => {
  const task = openTask(project, 'forced').write({ 'src/a.txt': 'staged', '.env': 'forced' })
  task.git('add', 'src')
  task.write({ 'src/a.txt': 'edited' })
  const [ref, folder] = complete('forced', '--force').kept
  t.equal(project.git('show', `${ref}^:src/a.txt`, `${ref}:src/a.txt`), 'stagededited')
  t.same(filesIn(folder), ['.env'])
})

t.test('a close that was killed after the move finishes it', async (t) => {
  const task = openTask(project, 'killed').write({ '.env': 'killed' })
  const git = project.run(['sh', '-c', 'command -v git']).stdout.trim()
  const script = `#!/bin/sh\ncase "$*" in *"worktree remove"*) kill -9 $PPID; exit 1;; esac\nexec ${git} "$@"\n`
  project.write({ '../killer/git': script }).run(['chmod', '+x', '../killer/git'])
  const env = { PATH: `${project.path('../killer')}:${process.env.PATH}` }
  t.equal(project.concorde(completing('killed'), { env }).stdout, '')
  t.notOk(existsSync(task.root))
  const folder = project.path('.git/concorde/kept/killed')
  project.write({ '.git/concorde/kept/killed/src/hidden.txt': 'written after the survey' })
  t.same(complete('killed').kept, [folder])
  t.same(filesIn(folder), ['.env', 'src/hidden.txt'])
})

t.test('a program that is still running there loses nothing that it writes', async (t) => {
  const task = openTask(project, 'running')
  mkdirSync(task.path('data'))
  const child = spawn('sh', ['-c', 'read x; echo late > data/out.txt'], { cwd: task.root })
  const { warnings } = complete('running')
  child.stdin.end('\n')
  await once(child, 'exit')
  const folder = project.path('.git/concorde/kept/running')
  t.match(warnings.at(-1), `sh (pid ${child.pid}). Files written there now go to ${folder}`)
  t.equal(readFileSync(`${folder}/data/out.txt`, 'utf8'), 'late\n')
})

t.test('ending waits for a sandbox in the worktree', async (t) => {
  const task = openTask(project, 'busy')
  const grant = ['--modules', 'module.a', '--type', 'implement']
  const script = 'echo costly > src/new.txt; echo up; read x'
  const { child, ended } = task.start(['sandbox', ...grant, '--', 'sh', '-c', script])
  await once(child.stdout, 'data')
  t.match(complete('busy', '--wait', '0').error, { code: 'workspace_busy', detail: 'sandbox' })
  const closing = project.start(completing('busy', '--force'))
  child.stdin.end('\n')
  await ended
  const [ref] = (await closing.ended).json.kept
  t.equal(project.git('show', `${ref}:src/new.txt`), 'costly')
})

t.test('the undo of a failed open keeps what a hook has written', async (t) => {
  withoutSandbox(project)
  const remove = hook(t, project, 'post-checkout', 'echo token > .env; exit 1')
  const { error } = project.concorde(opening('unopened')).json
  remove()
  const folder = project.path('.git/concorde/kept/unopened')
  t.match(error.recommendation, folder)
  t.same(filesIn(folder), ['.env'])
  t.equal(project.concorde(opening('unopened')).status, 0)
})

t.test("a submodule's ignored files and stash are kept", async (t) => {
  const library = new Project(t).write({ 'lib.txt': 'one', '.gitignore': '*.db' }).commit()
  project.git(
    '-c',
    'protocol.file.allow=always',
    'submodule',
    '--quiet',
    'add',
    library.root,
    'lib',
  )
  openTask(project.commit(), 'untouched')
  t.same(complete('untouched').kept, [])

  const task = openTask(project, 'stash')
  task.at(task.path('lib')).write({ 'lib.txt': 'stashed', 'local.db': 'rows' }).git('stash', '-q')
  const [files, clones] = complete('stash').kept
  t.same(filesIn(files), ['lib/local.db'])
  t.equal(project.git(`--git-dir=${clones}/lib`, 'show', 'stash:lib.txt'), 'stashed')

  const dirty = openTask(project, 'dirty').write({ 'lib/lib.txt': 'staged', 'new/a': 'unborn' })
  dirty.git('-C', 'lib', 'add', '.')
  dirty.write({ 'lib/lib.txt': 'edited', 'src/a.txt': 'outer' }).git('init', '--quiet', 'new')
  t.equal(complete('dirty').error.code, 'dirty_worktree')
  const [ref, folder] = complete('dirty', '--force').kept
  t.equal(project.git('show', `${ref}:src/a.txt`), 'outer')
  t.match(project.git('-C', `${folder}/lib`, 'diff'), /-staged.*\+edited/s)
  t.equal(project.at(`${folder}/new`).status(), '?? a')
})

t.test('a sparse checkout that leaves out .claude/ loses no task', async (t) => {
  project.write({ '.claude/settings.json': '{}' }).commit()
  const early = openTask(project, 'early').write({ 'src/a.txt': 'staged' })
  early.git('add', 'src')
  const leaveOut = () =>
    project.git('sparse-checkout', 'set', '--cone', '.concorde', 'specs', 'src')
  leaveOut()
  t.notOk(existsSync(early.root))
  const { json, stderr } = project.concorde(opening('sparse'))
  t.match(stderr, /git sparse-checkout left out \.claude\/.* early/)
  t.same([early.status(), early.read('lib/lib.txt')], ['M  src/a.txt', 'one'])
  complete('early', '--force')
  complete('unopened')

  const path = '.claude/worktrees/sparse/src/a.txt'
  project.write({ [path]: 'unstaged' })
  leaveOut()
  t.notOk(project.has(path))
  t.equal(project.concorde(['task', 'list']).stderr, '')
  t.same([project.read(path), project.status()], ['unstaged', ''])
  complete('sparse', '--force')
  t.same(
    [readdirSync(project.path('.claude/worktrees')), existsSync(json.record.worktree)],
    [[], false],
  )
})
