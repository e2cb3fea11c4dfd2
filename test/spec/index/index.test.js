import * as fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { projectWith } from '../../support/project.js'
import { scenarios } from '../../support/specs.js'
import t from '../../support/tap.js'
import { USERS } from '../../support/users.js'

const INDEX = '.concorde/cache/index'
const GRANT = ['grant', '--modules', 'module.a', '--type', 'implement']

/** Lets the files grow old enough for their stamps to be believed. */
const settle = () => sleep(80)

function createProject(t, options) {
  return projectWith(t, {
    modules: {
      a: {
        binds: ['src/a/', '.gitignore'],
        contains: ['b'],
        documents: { promises: scenarios('a.x') },
      },
      b: { binds: ['src/b/'] },
    },
    ...options,
    files: { 'src/a/a.js': '', 'src/b/b.js': '', ...options?.files },
  })
}

const writable = (project, options) =>
  project
    .concorde(GRANT, options)
    .json.result.entries.flatMap(({ path, level }) => (level === 'rw' ? path : []))

const findings = (project) =>
  project.concorde(['spec-validation']).json.findings.map((it) => it.message)

/** The files of the project that a command opens. */
function opened(project, args) {
  const log = `${project.tmp}/opened`
  const watcher = `${project.tmp}/watcher.cjs`
  fs.writeFileSync(
    watcher,
    `const fs = require('fs'), open = fs.openSync, paths = []
     fs.openSync = (path, ...rest) => (paths.push(path), open(path, ...rest))
     process.on('exit', () => fs.writeFileSync(${JSON.stringify(log)}, paths.join('\\n')))`,
  )
  project.concorde(args, { env: { NODE_OPTIONS: `--require=${watcher}` } })
  const paths = project
    .read(log)
    .split('\n')
    .map((path) => path.replace(`${project.root}/`, ''))
  return paths.filter((path) => /^(?:specs|src)\/|specs\.json/.test(path))
}

function editInPlace(project, path, from, to) {
  project.run(['cp', '-p', path, `${project.tmp}/times`])
  fs.writeFileSync(project.path(path), project.read(path).replace(from, to))
  project.run(['touch', '-r', `${project.tmp}/times`, path])
}

// verifies: scenario.spec.index-reads
t.test('validation reads again only the file that was edited', async (t) => {
  const project = createProject(t)
  await settle()
  t.ok(opened(project, ['spec-validation']).includes('specs/b/module.md.json'), 'at first, all')
  t.strictSame(opened(project, ['spec-validation']), [])
  project.write({ 'specs/a/promises.md': scenarios('a.y') })
  t.strictSame(opened(project, ['spec-validation']), ['specs/a/promises.md'])
  t.strictSame(findings(project), ['no test declares scenario.a.y'])
  t.equal(project.status(), ' M specs/a/promises.md', 'Git does not see the index')
})

t.test(
  'a new worktree starts from the index of the primary checkout, and keeps its own answers',
  async (t) => {
    const project = createProject(t)
    await settle()
    t.strictSame(writable(project), ['.gitignore', 'src/a/'])
    project.git('worktree', 'add', '--quiet', '../other')
    const other = project.at(project.path('../other'))
    editInPlace(other, 'specs/a/module.md.json', 'src/a/', 'src/c/')
    await settle()
    t.strictSame(writable(other), ['.gitignore', 'src/c/'])
    t.strictSame(writable(project), ['.gitignore', 'src/a/'])
    t.strictSame(fs.readdirSync(project.path(INDEX)), ['primary', 'worktree-other'])

    project.git('worktree', 'remove', '--force', '../other')
    project.git('worktree', 'add', '--quiet', '../third')
    await settle()
    writable(project.at(project.path('../third')))
    t.strictSame(fs.readdirSync(project.path(INDEX)), ['primary', 'worktree-third'])
  },
)

t.test(
  'a copy of the project, with the same names and other ignore rules, gets its own answers',
  async (t) => {
    const project = createProject(t, { files: { '.gitignore': '*.tmp' } }).write({
      'src/a/x.tmp': '',
    })
    const filesIn = (where) => where.concorde(['modules', '--files']).json.result.modules[0].files
    await settle()
    t.strictSame(filesIn(project), ['.gitignore', 'src/a/a.js'])
    project.run(['cp', '-a', '.', '../copy'])
    const copy = project.at(project.path('../copy'))
    editInPlace(copy, '.gitignore', '*.tmp', '*.bak')
    t.strictSame(filesIn(copy), ['.gitignore', 'src/a/a.js', 'src/a/x.tmp'])
  },
)

t.test('in a large project, what Git would overlook is seen', async (t) => {
  const declare = (name) => `// verifies: scenario.a.${name}\ntest('t', () => {})\n`
  const names = ['plain', 'assumed', 'recent'].map((name) => `src/a/${name}.test.js`)
  const filler = Array.from({ length: 700 }, (_, at) => [`src/b/${'x'.repeat(240)}${at}`, ''])
  const files = Object.fromEntries([...filler, ...names.map((name) => [name, declare('x')])])
  const project = createProject(t, { files })
  project.git('config', 'core.trustctime', 'false')
  project.git('update-index', '--assume-unchanged', names[1])
  await sleep(2100)
  // Git records this file and sees its next edit within one second, which is all that it counts.
  project.run(['touch', '--date=1 hour ago', names[2]])
  project.git('add', names[2])
  await settle()
  t.strictSame(findings(project), [])
  for (const name of names.toReversed()) editInPlace(project, name, 'a.x', 'a.z')
  const { json, stderr } = project.concorde(['spec-validation'], { env: { CONCORDE_DEBUG: '1' } })
  t.match(stderr, /diff-files/, 'Git was asked')
  t.strictSame(
    json.findings.flatMap(({ source }) => (names.includes(source) ? source : [])),
    names.toSorted(),
  )
})

// verifies: scenario.spec.index-planted
t.test('an index is used only where it was written, and by the build that wrote it', async (t) => {
  const project = createProject(t)
  await settle()
  const readsAll = (where) => opened(where, ['modules']).includes('.concorde/specs.json')
  const isWritten = (where) => {
    const file = where.path(`${INDEX}/primary/specs`)
    const before = fs.readFileSync(file)
    where.concorde(['modules'])
    return !before.equals(fs.readFileSync(file))
  }
  t.strictSame([readsAll(project), readsAll(project), isWritten(project)], [true, false, false])

  // With the same files and stamps, only the signature tells.
  const key = project.path('.git/concorde/index-key')
  fs.writeFileSync(key, Buffer.alloc(32, 1))
  t.equal(isWritten(project), true, 'another clone')

  const folder = '.concorde/framework/node_modules/concorde/dist'
  const bundles = fs.readdirSync(project.path(folder), { recursive: true })
  for (const name of bundles.filter((each) =>
    /(?:modules|queries)\.(?:cjs|bytecode)$/.test(each),
  )) {
    const path = `${folder}/${name}`
    const other = () =>
      project
        .read(path)
        .replaceAll('\\\n', '')
        .replace(/sha256:[\da-f]{64}/g, 'sha256:0')
    project.write({ [path]: name.endsWith('.cjs') ? other() : null })
  }
  t.equal(isWritten(project), true, 'another build')
})

t.test('a link in the place of the index is not followed', async (t) => {
  const project = createProject(t).write({ '../home/elsewhere/precious/file': 'mine' })
  project.link(INDEX, project.path('../home/elsewhere'))
  await settle()
  t.strictSame(writable(project), ['.gitignore', 'src/a/'])
  t.strictSame(fs.readdirSync(project.path('../home/elsewhere')), ['precious'])
})

t.test('a read-only index, and commands that write it at once, change no answer', async (t) => {
  const project = createProject(t, { user: USERS.at(-1) })
  await settle()
  const runs = await Promise.all([1, 2, 3, 4].map(() => project.start(['spec-validation']).ended))
  const fresh = project.concorde(['spec-validation'], { env: { CONCORDE_INDEX: '0' } })
  t.strictSame(new Set(runs.map(({ stdout }) => stdout)), new Set([fresh.stdout]))

  project.run(['chmod', '-R', 'a-w', '.concorde/cache'])
  project.write({ 'specs/a/promises.md': scenarios('a.y') })
  t.strictSame(findings(project), ['no test declares scenario.a.y'])
  project.run(['chmod', '-R', 'u+w', '.concorde/cache'])
})
