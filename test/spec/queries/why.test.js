import { projectWith } from '../../support/project.js'
import { GLOSSARY } from '../../support/specs.js'
import t from '../../support/tap.js'
import { emptyFiles, external, restore } from '../grants.js'
import { keysOf } from './layered.js'

const project = projectWith(t, {
  modules: {
    root: { contains: ['a', 'b', 'c'] },
    a: {
      binds: ['src/a/', 'src/a/kept.tmp'],
      uses: ['b'],
      includes: [
        { kind: 'document', target: 'document.b.module', reason: 'Too.' },
        external('vendor/'),
      ],
    },
    b: { binds: ['src/b/', 'both'] },
    c: { binds: ['both'] },
  },
  concepts: { x: 'a' },
  files: {
    '.gitignore': '*.tmp\ncache/\n',
    ...emptyFiles(['src/a/1', 'src/a/.env', 'src/a/build/2', 'src/a/kept.tmp', 'src/a/3.tmp']),
    ...emptyFiles(['src/a/cache/6', 'src/b/4', 'vendor/5', 'both', 'loose']),
  },
})
project.link('src/a/link', '1').link('src/a/door', '../b').commit()
t.afterEach(() => restore(project))

const runWhy = (path, type = 'implement', ...flags) =>
  project.concorde(['why', path, '--modules', 'module.a', '--type', type, ...flags])
const why = (...args) => runWhy(...args).json.result
const lineAt = ({ path, line }) => project.read(path).split('\n')[line - 1].trim()
const requestsOf = ({ remedies }) =>
  remedies
    .filter(({ type }) => type)
    .map(({ level, modules, type }) => `${level} ${keysOf(modules)} ${type}`)

t.test('why names each declaration that gives a path, with its file and line', async (t) => {
  for (const [path, type, level, ...lines] of [
    ['src/a/1', 'implement', 'rw', 'a binds "src/a/",'],
    ['src/a/future/7', 'implement', 'rw', 'a binds "src/a/",'],
    ['src/a/1', 'understand', 'names', 'a binds "src/a/",'],
    ['both', 'test', 'ro', 'b binds "both"', 'c binds "both"'],
    ['vendor/5', 'specify', 'ro', 'a includes "target": "vendor/",'],
    ['specs/a/module.md.json', 'specify', 'rw', 'a owns "specs/a/module.md"'],
    [GLOSSARY, 'specify', 'rw', `root glossary "glossary": "${GLOSSARY}"`],
    [
      'specs/b/module.md',
      'test',
      'ro',
      'a uses "target": "module.b",',
      'a includes "target": "document.b.module",',
    ],
  ]) {
    const { status, json } = runWhy(path, type)
    const found = json.result.declarations.map(
      (each) => `${keysOf([each.module])} ${each.relation} ${lineAt(each)}`,
    )
    t.strictSame([status, json.result.level, ...found], [0, level, ...lines], `${path} ${type}`)
  }
})

t.test('a denied path exits with 1 and tells what keeps it out', async (t) => {
  for (const [path, code, message] of [
    ['src/a/.env', 'skipped', /src\/a\/ skips files named like "\.env"/],
    ['src/a/build/2', 'skipped', /src\/a\/ skips "build\/"/],
    ['src/a/3.tmp', 'ignored', /Git ignores it/],
    ['src/a/kept.tmp', 'ignored', /Git ignores it/],
    ['src/a/cache', 'ignored', /Git ignores this folder/],
    ['src/a/link', 'symbolic_link', /symbolic link/],
    ['src/a/door/4', 'symbolic_link', /symbolic link/],
    ['src/a/back\\slash', 'bad_path', /backslash/],
    ['.concorde/config.json', 'reserved', /\.concorde\//],
    ['src/b/future', 'missing', /does not exist/],
    ['src/b', 'folder', /1 path in this folder/],
  ]) {
    const { status, json } = runWhy(path)
    const { level, declarations, obstacles } = json.result
    t.strictSame([status, json.status, level, declarations], [1, 'invalid', 'none', []], path)
    t.strictSame(
      obstacles.map((each) => each.code),
      [code],
      path,
    )
    t.match(obstacles[0].message, message)
  }
})

t.test('why agrees with what a sandboxed program can read', async (t) => {
  const find = ['find', 'src', 'vendor', '-type', 'f']
  const grant = ['--modules', 'module.a', '--type', 'implement']
  const seen = project
    .concorde(['sandbox', ...grant, '--', ...find])
    .stdout.split('\n')
    .sort()
  const present = project.run(find).stdout.trimEnd().split('\n')
  const granted = present.filter((path) => why(path).level !== 'none')
  t.strictSame(['', ...granted.sort()], seen)
  t.strictSame([granted.length, present.length], [3, 8])
})

t.test('why offers the requests that give more, but none that is refused', async (t) => {
  t.strictSame(requestsOf(why('specs/c/module.md')), [
    'ro a review-architecture',
    'ro a,root implement',
  ])
  t.strictSame(requestsOf(why('specs/c/module.md', 'understand')).slice(1), [
    'ro a,c understand',
    'ro a,root understand',
  ])
  t.same(
    requestsOf(why('src/b/future', 'understand')),
    ['ro a,b test', 'ro a,b review-code', 'ro a,b code-to-spec'],
    'both at once',
  )
  t.strictSame(requestsOf(why('both')), [], 'b or c alone would be refused for shared_file')
})

t.test('each edit that why offers gives the level that it promises', async (t) => {
  for (const [path, kinds] of [
    ['loose', ['entry', 'includes']],
    ['src/a/.env', ['entry']],
    ['src/a/3.tmp', []],
    ['specs/c/module.md', ['includes']],
    ['src/b/future', []],
  ]) {
    const edits = why(path).remedies.filter((remedy) => remedy.path)
    t.strictSame(
      edits.map(({ kind }) => kind),
      kinds,
      path,
    )
    for (const edit of edits) {
      t.match(lineAt(edit), edit.kind === 'entry' ? '"entries"' : '"includes"')
      const [, command, added] = /^Run: concorde (.+)|^Add (.+) to /.exec(edit.message)
      if (command) project.concorde(command.split(' '))
      else project.editJson(edit.path, ({ module }) => module.includes.push(JSON.parse(added)))
      t.equal(why(path).level, edit.level)
      restore(project)
    }
  }
})

t.test("an installer's file stays read-only, and why says so", async (t) => {
  project.editJson('.concorde/install.json', ({ files }) => files.push('src/a/1'))
  t.match(why('src/a/1'), { level: 'ro', obstacles: [{ code: 'installed' }] })
})

t.test('--format text reads as an answer, and keeps the exit status', async (t) => {
  t.match(runWhy('src/a/1', 'implement', '--format', 'text'), {
    status: 0,
    stdout:
      /^src\/a\/1: rw .*\n\nGiven by\n {2}rw +specs\/a\/module\.md\.json:\d+: module\.a binds src\/a\/\n$/,
  })
  t.match(runWhy('src/a/.env', 'implement', '--format', 'text'), {
    status: 1,
    stdout:
      /none \(denied\).*Because\n.*skips.*To grant it\n.*module bind module\.a src\/a\/\.env/s,
  })
})

t.test('why takes a path from the current folder, and reads a commit on request', async (t) => {
  const args = ['why', '../b/4', '--modules', 'module.a', '--type', 'test']
  project.write({ 'src/b/4': null })
  const levelWith = (...flags) =>
    project.concorde([...args, ...flags], { cwd: 'src/a' }).json.result.level
  t.strictSame([levelWith(), levelWith('--at', 'HEAD')], ['none', 'ro'])
  t.equal(runWhy('../x').json.error.code, 'outside_root')
})

t.test('why says that a tree does not bind a file in a submodule', async (t) => {
  const outer = projectWith(t, { modules: { a: { binds: ['src/a.c'] } }, files: { 'src/a.c': '' } })
  const metadata = JSON.parse(outer.read('specs/a/module.md.json'))
  metadata.defines[0].trees = ['src/']
  const inner = outer.write({ 'specs/a/module.md.json': metadata }).at(outer.path('src/sub'))
  inner.write({ 'b.c': '' }).git('init', '--quiet')
  inner.commit()
  outer.commit()
  const flags = ['--modules', 'module.a', '--type', 'implement']
  const { level, obstacles, remedies } = outer.concorde(['why', 'src/sub/b.c', ...flags]).json
    .result
  t.strictSame(
    [level, obstacles.map(({ code }) => code), remedies.map(({ kind }) => kind)],
    ['none', ['submodule'], ['includes']],
  )
  t.match(obstacles[0].message, 'It is part of src/sub/, which is a submodule')

  metadata.module.includes = [{ kind: 'external', target: 'src/sub/b.c', reason: 'It is called.' }]
  outer.write({ 'specs/a/module.md.json': metadata })
  t.equal(outer.concorde(['why', 'src/sub/b.c', ...flags]).json.result.level, 'ro')
})
