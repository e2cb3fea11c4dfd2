import { GLOSSARY } from '../../support/specs.js'
import t from '../../support/tap.js'
import { keysOf, layeredProject } from './layered.js'

const project = layeredProject(t)
const resultOf = (args, options) => project.concorde(args, options).json.result

t.test('impact gives the Modules that each path concerns, and its owners', async (t) => {
  const expected = {
    'both.js': ['api,db', 'api,db'],
    'specs/api/module.md': ['api,root,web', 'api'],
    'specs/api/more.md.json': ['api,root', 'api'],
    'specs/db': ['api,db,root', 'db'],
    [GLOSSARY]: ['api,root,web', 'root'],
    'src/': ['api,db,web', 'api,db,web'],
    'src/db': ['db', 'db'],
    'src/db/.env': ['', ''],
    'src/db/future/e.js': ['db', 'db'],
    unbound: ['', ''],
    'vendor/d': ['db', ''],
  }
  const { paths } = resultOf(['impact', ...Object.keys(expected).toReversed()])
  t.strictSame(
    paths.map(({ path, modules, owners }) => [path, [keysOf(modules), keysOf(owners)]]),
    Object.entries(expected),
  )
})

t.test('impact takes paths as a shell gives them, and follows uses to the end', async (t) => {
  const typed = ['c.js', '../db/./c.js', project.path('src/db/c.js')]
  t.strictSame(resultOf(['impact', ...typed], { cwd: 'src/db' }), {
    paths: [{ path: 'src/db/c.js', kind: 'bound', modules: ['module.db'], owners: ['module.db'] }],
    modules: ['module.db'],
    dependents: ['module.api', 'module.root', 'module.web'],
  })
  t.equal(project.concorde(['impact', '../x']).json.error.code, 'outside_root')
})

t.test('--paths-from reads a list as people and Git write it', async (t) => {
  const paths = ['src/db/a b.js', 'src/web/é.js']
  const expected = resultOf(['impact', ...paths])
  t.equal(keysOf(expected.modules), 'db,web')
  for (const [input, ...flags] of [
    [paths.join('\n')],
    [`\ufeff${paths.join('\r\n\r\n')}\r\n`],
    [`${paths.join('\0')}\0`, '-z'],
    [paths[0], paths[1]],
  ]) {
    t.strictSame(resultOf(['impact', '--paths-from', '-', ...flags], { input }), expected)
  }
  project.write({ list: paths.join('\n') })
  t.strictSame(resultOf(['impact', '--paths-from', 'list']), expected)
})

t.test('an empty list and an empty change are an empty success', async (t) => {
  for (const flags of [
    ['--paths-from', '-'],
    ['--paths-from', '-', '-z'],
    ['--base', 'HEAD'],
  ]) {
    const { status, json } = project.concorde(['impact', ...flags])
    t.strictSame([status, json.result], [0, { paths: [], modules: [], dependents: [] }])
  }
})

t.test('a request that would be misread names the cause', async (t) => {
  for (const [flags, input, stderr] of [
    [[], '', /no path is named/],
    [['a', '-z'], '', /Add --paths-from/],
    [['--base', 'HEAD', '--at', 'HEAD'], '', /Give one of them/],
    [['--base', 'nope'], '', /unknown_revision/],
    [['--paths-from', 'gone'], '', /unreadable_file/],
    [['--paths-from', '-'], 'a\0b\0', /Add -z/],
    [['--paths-from', '-', '-z'], 'a\nb\n', /Leave out -z/],
    [['--paths-from', '-'], 'a\n"src/\\303\\251"\n', /:2: Git has quoted/],
  ]) {
    t.match(project.concorde(['impact', ...flags], { input }), { status: 3, stderr })
  }
})
