import { chmodSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { assertShape, CHECKOUT, DISPATCHER, SYSTEM_PATH } from '../support/concorde.js'
import { Project, projectWith } from '../support/project.js'
import t from '../support/tap.js'

const LAUNCHER = '.concorde/bin/concorde'
const RECEIPT = '.concorde/install.json'
const partsOf = (project) => Object.keys(project.readJson(RECEIPT).parts).sort()

/** Each path of the worktree, with what tells a rewritten file from an untouched one. */
function snapshot({ root }) {
  return readdirSync(root, { recursive: true })
    .filter((path) => !/^\.git(?:\/|$)/.test(path))
    .map((path) => `${path} ${statSync(join(root, path), { throwIfNoEntry: false })?.ino}`)
}

t.test('install prints its receipt and the commit to make', async (t) => {
  const project = new Project(t)
  const { status, json, stderr } = project.concorde(['install', '--without-d2'])
  t.equal(status, 0)
  t.strictSame(json, project.readJson(RECEIPT))
  t.equal(partsOf(project).length, 9)

  t.equal(project.run(['sh', '-c', stderr.replace('To commit this: ', '')]).status, 0)
  t.equal(project.status(), '')
  t.strictSame(project.git('ls-files').split('\n'), json.files)
  for (const path of json.files) {
    const text = project.read(path)
    t.notOk(text.includes(project.folder) || text.includes(CHECKOUT), `no absolute path in ${path}`)
  }
})

t.test('installing again, also from the installed copy, rewrites nothing', async (t) => {
  const project = new Project(t).install()
  const before = snapshot(project)
  t.equal(project.install().concorde(['install']).status, 0)
  t.strictSame(snapshot(project), before)
})

t.test('installing again repairs the bundles and removes stale ones', async (t) => {
  const project = new Project(t).install()
  const [bundle, stale] = ['concorde', 'old'].map((x) => `.concorde/framework/dist/bin/${x}.cjs`)
  chmodSync(project.path(LAUNCHER), 0o644)
  project.write({ [bundle]: 'broken', [stale]: '' }).install()
  t.equal(project.concorde(['--version']).status, 0)
  t.notOk(project.has(stale))
})

t.test('a part brings the parts that it needs, and none is taken away', async (t) => {
  const project = new Project(t).install('--parts', 'worker harness')
  t.strictSame(partsOf(project), ['distribution', 'harness', 'kernel'])
  t.notOk(project.has('.concorde/protocol'))
  project.install('--parts', 'workflow,Spec')
  t.equal(partsOf(project).join(), 'distribution,execution,harness,kernel,spec,workflow')
})

t.test('a command of a part that is not installed is refused with the remedy', async (t) => {
  const project = new Project(t).install('--parts', 'kernel')
  const error = { code: 'part_missing', recommendation: /--parts spec/ }
  for (const program of [project.launcher, DISPATCHER]) {
    t.match(project.concorde(['modules'], { program }), { status: 1, json: { error } })
  }
  t.notMatch(project.concorde(['--help']).stdout, /^ {2}grant /m)
})

t.test('.gitignore keeps its bytes, its line ends and its mode', async (t) => {
  const original = Buffer.from('caf\xe9/\r\n.concorde/locks/\r\nlast', 'latin1')
  const project = new Project(t).write({ '.gitignore': original })
  const file = project.path('.gitignore')
  chmodSync(file, 0o600)
  project.install('--parts', 'kernel')
  const added = '\r\n# Written by Concorde at run time\r\n.concorde/framework/\r\n'
  t.strictSame(readFileSync(file), Buffer.concat([original, Buffer.from(added)]))
  t.equal(statSync(file).mode & 0o777, 0o600)
})

t.test('the launcher is tracked in a project that ignores bin/', async (t) => {
  const project = new Project(t).write({ '.gitignore': '[Bb]in/\n' }).install().commit()
  t.equal(project.git('ls-files', LAUNCHER), LAUNCHER)
  t.equal(project.install().status(), '')
})

t.test('a refusal writes nothing', async (t) => {
  const receipt = { [RECEIPT]: '<<<<<<<' }
  for (const [args, stderr, prepare = () => {}] of [
    [['--parts', 'spce'], /unknown_part.*Did you mean spec\?/s],
    [['--jq', '.['], /--jq failed/],
    [['.', '--root', 'sub'], /named twice/],
    [['--parts', 'spec'], /invalid_receipt/, (project) => project.write(receipt)],
    [[], /\.concorde: .* regular folder/, (project) => project.link('.concorde', '../home')],
    [[], /\.gitignore: .* regular file/, (project) => project.write({ '.gitignore/a': '' })],
    [[], /protocol: .* regular folder/, (project) => project.write({ '.concorde/protocol': '' })],
  ]) {
    const project = new Project(t)
    prepare(project)
    const before = snapshot(project)
    const refused = project.concorde(['install', ...args])
    t.match(refused.stderr, stderr)
    t.ok([1, 2].includes(refused.status))
    t.strictSame(snapshot(project), before)
  }
})

t.test("installing again keeps the Protocol copy that the project's Specs bind", async (t) => {
  const manifest = '.concorde/protocol/manifest.json'
  const project = projectWith(t, { modules: { a: {} } }).write({ [manifest]: 'older' })
  t.equal(project.install().read(manifest), 'older')
})

t.test('the launcher finds a Concorde wherever the project goes', async (t) => {
  const original = projectWith(t, { modules: { a: {} } })
  const modulesIn = (project, env) => project.run([project.path(LAUNCHER), 'modules'], { env })

  const moved = original.at(join(original.folder, 'moved $here'))
  renameSync(original.root, moved.root)
  t.equal(modulesIn(moved).status, 0, 'after a move')
  moved.link('../tools/linked', moved.path(LAUNCHER))
  t.equal(moved.run(['../tools/linked', 'modules']).status, 0, 'through a link')

  const linked = moved.at(join(moved.folder, 'linked'))
  moved.git('worktree', 'add', '--quiet', linked.root)
  t.equal(modulesIn(linked).status, 0, 'in a linked worktree')
  t.match(linked.run([linked.path(LAUNCHER), 'install']).json.error, { code: 'not_primary' })

  const clone = moved.at(join(moved.folder, 'clone'))
  moved.git('clone', '--quiet', '.', clone.root)
  const alone = modulesIn(clone, { PATH: `${dirname(clone.path(LAUNCHER))}:${SYSTEM_PATH}` })
  t.match(alone, { status: 1, stderr: /concorde install/ }, 'a fresh clone names the remedy')
  assertShape('refusal', alone.json)
  clone.link('../tools/concorde', DISPATCHER)
  const PATH = `${dirname(clone.path(LAUNCHER))}:${clone.path('../tools')}:${SYSTEM_PATH}`
  t.equal(modulesIn(clone, { PATH }).status, 0, 'or uses the Concorde on PATH')
  t.equal(clone.install().status(), '', 'and installing there changes no tracked file')

  const converted = moved.at(join(moved.folder, 'converted'))
  moved.git('-c', 'core.autocrlf=true', 'worktree', 'add', '--quiet', converted.root)
  t.match(converted.read('specs/a/module.md'), '\r\n')
  t.equal(modulesIn(converted).status, 0, 'where Git converts line ends')
})
