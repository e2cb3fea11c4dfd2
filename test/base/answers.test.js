import { setTimeout as sleep } from 'node:timers/promises'
import { checkedProject, openWorkspace } from '../support/checked-project.js'
import { Project } from '../support/project.js'
import { importTypeScript } from '../support/source.js'
import t from '../support/tap.js'
import { useScript } from '../support/workers.js'

const { forgetAnswers, withRememberedAnswers } = await importTypeScript(
  'lib/base/memory/answers.ts',
)
const { rememberUntilChanged } = await importTypeScript('lib/base/cache/remember.ts')
const { replaceFile } = await importTypeScript('lib/base/files/files.ts')
const { listTrackedFiles, listUntrackedFiles } = await importTypeScript(
  'lib/base/git/list-files.ts',
)
const { findBranchCommit, readCurrentBranch, setRef } =
  await importTypeScript('lib/base/git/refs.ts')
const { findCommit } = await importTypeScript('lib/base/git/revisions.ts')
const { runProgram } = await importTypeScript('lib/base/process/run.ts')
const { lock } = await importTypeScript('lib/base/locks/lock.ts')
const { writeWorktreeTree } = await importTypeScript('lib/kernel/delivery/snapshot.ts')

/** Counts how often the command's own process reads the registry through a `Tree`. A check reads it too, for a digest. */
const COUNTER = `const fs = require('node:fs')
const read = fs.readFileSync
fs.readFileSync = (file, ...rest) => {
  const isLoad = String(file).endsWith('/specs.json') && /\\.require /.test(new Error().stack)
  if (isLoad && !process.send) console.error('READS THE REGISTRY')
  return read(file, ...rest)
}`

function repository(t) {
  const project = new Project(t).write({ 'a.txt': 'a' }).commit()
  Object.assign(process.env, { HOME: project.home, XDG_CONFIG_HOME: project.home })
  return project
}

t.test('a run loads the Specs once, and again only after the worker and the checks', async (t) => {
  const workspace = openWorkspace(useScript(checkedProject(t), 'echo right > src/a/a.txt'))
  const counter = `${workspace.home}/counter.cjs`
  workspace.at(workspace.home).write({ 'counter.cjs': COUNTER })
  const env = { NODE_OPTIONS: `--require=${counter}`, CONCORDE_INDEX: '0' }
  const { status, stderr } = workspace.concorde(['run', 'implement'], { env })
  t.equal(status, 0)
  t.equal(stderr.match(/READS THE REGISTRY/g).length, 3)
})

t.test('an answer is used again only until something may have changed it', async (t) => {
  const project = repository(t)
  const { root } = project
  const request = { holder: 'a test', waitSeconds: 0, busy: 'busy' }
  const events = {
    'a program': () => runProgram(['true']),
    'a lock': async () => (await lock({ root, primary: root }, 'x', request))[Symbol.dispose](),
    'a writing Git command': () => setRef(root, 'refs/other', 'HEAD'),
    'a written file': () => replaceFile(project.path('a.txt'), 'b'),
    'a measurement': forgetAnswers,
  }
  const hasSeen = async (name) => (await listUntrackedFiles(root)).includes(name)
  await withRememberedAnswers(async () => {
    for (const [name, happen] of Object.entries(events)) {
      await hasSeen(name)
      project.write({ [name]: '' })
      t.equal(await hasSeen(name), false, `remembered before ${name}`)
      await happen()
      t.equal(await hasSeen(name), true, `asked again after ${name}`)
    }
  })
  await hasSeen('outside')
  project.write({ outside: '' })
  t.equal(await hasSeen('outside'), true, 'nothing is remembered outside a run')
})

t.test('an answer that a run remembers does not outlive it in the index', async (t) => {
  const project = repository(t).write({ '.concorde/config.json': '{}', 'b.txt': '' })
  const { root } = project
  globalThis.BUILD_ID = 'a test'
  t.teardown(() => delete globalThis.BUILD_ID)
  const listThroughIndex = () =>
    rememberUntilChanged(root, 'test', '', async () => ({
      value: await listTrackedFiles(root),
      files: [project.path('.git/index')],
    }))
  await withRememberedAnswers(async () => {
    await listTrackedFiles(root)
    project.git('add', 'b.txt')
    await sleep(80)
    await listThroughIndex()
  })
  t.strictSame(await listThroughIndex(), ['a.txt', 'b.txt'])
})

t.test('HEAD and a branch are read as Git reads them, however they are stored', async (t) => {
  const project = repository(t)
  const layouts = {
    loose: [],
    packed: ['pack-refs', '--all'],
    'loose over packed': ['commit', '--quiet', '--allow-empty', '--message', 'More'],
    'an unusual name': ['switch', '--quiet', '--create', 'é+.x/y'],
    'a branch that names another': ['symbolic-ref', 'refs/heads/alias', 'refs/heads/main'],
    'HEAD on that branch': ['symbolic-ref', 'HEAD', 'refs/heads/alias'],
    'a link': ['-c', 'core.preferSymlinkRefs=true', 'symbolic-ref', 'HEAD', 'refs/heads/main'],
    detached: ['switch', '--quiet', '--detach'],
    unborn: ['switch', '--quiet', '--orphan', 'empty'],
  }
  const ask = (...args) => project.run(['git', ...args]).stdout.trim()
  for (const [name, args] of Object.entries(layouts)) {
    if (args.length > 0) project.git(...args)
    const { root } = project
    t.equal(
      (await findCommit(root, 'HEAD')) ?? '',
      ask('rev-parse', '-q', '--verify', 'HEAD'),
      name,
    )
    t.equal(await readCurrentBranch(root), ask('branch', '--show-current'), name)
    t.equal(await findBranchCommit(root, 'main'), ask('rev-parse', 'main'), name)
  }
  t.equal(await findBranchCommit(project.root, '../../ORIG_HEAD'), undefined)
})

t.test("a worktree's tree never holds its binding, in any kind of index", async (t) => {
  for (const setting of ['index.version=2', 'index.version=4', 'core.splitIndex=true']) {
    const project = repository(t).write({ '.concorde/workers.json': '{}', '.git/index': null })
    project.write({ '.concorde/workspace.json': '{}' }).git('-c', setting, 'add', '--all')
    const tree = await writeWorktreeTree(project.root)
    t.equal(project.git('ls-tree', '-r', '--name-only', tree), '.concorde/workers.json\na.txt')
  }
})
