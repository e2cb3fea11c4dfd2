import { projectWith } from '../support/project.js'
import t from '../support/tap.js'

const project = projectWith(t, {
  modules: {
    root: { trees: ['./'], contains: ['a', 'b', 'c'] },
    a: { trees: ['a/'], contains: ['kid'] },
    kid: { trees: ['a/kid/'] },
    b: { trees: ['b/'], contains: ['core'] },
    core: { trees: ['b/core/'] },
    c: { trees: ['c/'] },
  },
  files: Object.fromEntries(
    [
      'a/a.ts',
      'a/kid/kid.ts',
      'b/index.ts',
      'b/inner.ts',
      'b/api/[id].ts',
      'b/core/core.ts',
      'c/c.ts',
    ].map((path) => [path, `export const name = '${path.repeat(9)}'\n`]),
  ),
  parts: ['spec'],
})
t.afterEach(() => {
  project.git('reset', '--quiet', '--hard')
  project.git('clean', '--quiet', '-fd')
})

const edit = (verb, module, flags) => project.invoke(`module ${verb}`, { module, ...flags })
const path = (each) => project.path(each)
const imports = (...names) => names.map((name) => `import '${name}'\n`).join('')
const placesOf = ({ findings }) =>
  findings
    .filter(({ rule_id }) => rule_id !== 'drift.unused-uses')
    .map(
      ({ source, line, rule_id }) =>
        `${source}:${line} ${rule_id.replace(/^drift\.|-import$/g, '')}`,
    )
    .sort()
const drift = async (flags) => placesOf(await project.invoke('drift', flags))

// verifies: scenario.spec.import-rules
t.test('a ban holds inside its Module, and fix --uses leaves it standing', async (t) => {
  const reason = 'Ask "c" for it,\n $(never) b.'
  await edit('forbid', 'a', { others: [path('b')], reason })
  await edit('forbid', project.root, {
    package: ['lodash', 'fs', '@aws/*', 'Flask-Login'],
    except: ['c'],
    reason,
  })
  project.write({
    'a/kid/kid.ts': imports('../../b/core/core.ts', '../../c/c.ts'),
    'b/inner.ts': imports('lodash/fp', 'lodash.merge', 'node:fs/promises', '@aws/s3', '@awsome/x'),
    'b/login.py': 'from flask_login.utils import x\nimport flask\n',
    'c/c.ts': imports('lodash'),
  })
  const fixed = await project.invoke('fix', { uses: true })
  t.match(fixed.result.mends, [{ kind: 'uses', to: 'module.c' }, { kind: 'registry' }])
  const forbidden = [
    'a/kid/kid.ts:1',
    'b/inner.ts:1',
    'b/inner.ts:3',
    'b/inner.ts:4',
    'b/login.py:1',
  ]
  t.strictSame(
    placesOf(fixed),
    forbidden.map((place) => `${place} forbidden`),
  )
  t.strictSame(await drift(), placesOf(fixed))
  t.ok(fixed.findings.every(({ message }) => message.endsWith('"Ask "c" for it, $(never) b."')))
  t.match(await edit('use', 'kid', { others: ['core'] }), { error: { code: 'import_forbidden' } })
  t.match(await edit('unforbid', 'kid', { others: ['b'] }), {
    error: { remediation: /^module\.a declares/ },
  })
})

t.test('an interface hides all other files, and follows a renamed one', async (t) => {
  project.write({
    'a/a.ts': imports('../b/index.ts', '../b/inner.ts', '../b/api/[id].ts', '../b/core/core.ts'),
    'b/index.ts': `${imports('./core/core.ts')}// ${'long enough to be recognized '.repeat(5)}\n`,
  })
  await edit('use', 'a', { others: ['b', 'core'] })
  const paths = ['b/index.ts', 'b/api/[id].ts'].map(path)
  const hidden = ['a/a.ts:2 unexposed', 'a/a.ts:4 unexposed']
  t.strictSame(placesOf(await edit('expose', 'b', { paths })), hidden)
  t.strictSame(await drift(), hidden)
  t.match(await edit('expose', 'b', { paths, 'accept-existing': true }), {
    result: { broken_imports: 2 },
  })
  t.strictSame(await drift({ baseline: path('.concorde/drift.json') }), [])
  await edit('expose', 'b', { paths: [path('b/core')] })
  t.strictSame(project.readJson('.concorde/drift.json').imports, [
    { from: 'a/a.ts', to: 'b/inner.ts' },
  ])

  project.commit().git('mv', 'b/index.ts', 'b/main.ts')
  project.git('mv', 'b/api', 'b/routes')
  await project.invoke('fix')
  const { result } = await project.invoke('module show', { id: 'module.a' })
  t.strictSame(result.import_rules, [
    'module.a may import only b/main.ts, b/routes/[id].ts, b/core/ of module.b',
  ])
  project.git('reset', '--quiet', '--hard', 'HEAD~')
})

t.test('a limited uses allows only tests or only types, also in the Modules inside', async (t) => {
  await edit('use', 'a', { others: ['b'], only: 'tests' })
  await edit('use', 'a', { others: ['c'], only: 'types' })
  project.write({
    'a/a.ts': `${imports('../b/index.ts', '../c/c.ts')}import type { C } from '../c/c.ts'\n`,
    'a/a.test.ts': imports('../b/index.ts', '../c/c.ts'),
    'a/a.d.ts': imports('../c/c.ts'),
    'a/kid/kid.ts': imports('../../b/core/core.ts'),
  })
  const limited = ['a/a.test.ts:2', 'a/a.ts:1', 'a/a.ts:2', 'a/kid/kid.ts:1']
  t.strictSame(
    await drift(),
    limited.map((place) => `${place} limited`),
  )
  t.strictSame((await project.invoke('fix', { uses: true })).result.mends, [])
})

// verifies: scenario.spec.cycle
t.test('only a new cycle is reported, and tests and types make none', async (t) => {
  project.write({
    'a/a.ts': imports('../b/index.ts'),
    'b/index.ts': imports('../a/a.ts', '../c/c.ts'),
    'c/c.test.ts': imports('../a/a.ts'),
    'c/c.ts': "import type { A } from '../a/a.ts'\n",
  })
  await project.invoke('fix', { uses: true })
  t.strictSame(await drift(), ['a/a.ts:1 cycle'])
  await project.invoke('drift', { 'accept-cycles': true })
  t.match(await project.invoke('drift', { strict: true }), { status: 'success' })
  project.write({ 'c/c.ts': imports('../a/a.ts') })
  const { findings } = await project.invoke('drift')
  t.match(findings, [
    { severity: 'warning', message: /module\.b -> module\.c -> module\.a -> module\.b$/ },
  ])
})

t.test('each edit can be taken back, and a refusal or a dry run writes nothing', async (t) => {
  const metadata = () => ['a', 'b'].map((key) => project.readJson(`specs/${key}/module.md.json`))
  const [before, reading] = [metadata(), project.read('specs/a/module.md')]
  const refusals = [
    ['use', { others: ['a'] }, 'invalid_command'],
    ['use', { others: ['nobody'] }, 'unknown_module'],
    ['expose', { paths: [path('b/index.ts')] }, 'path_owned'],
    ['expose', { paths: [path('a/gone.ts')] }, 'invalid_path'],
    ['expose', {}, 'invalid_command'],
    ['unexpose', { paths: [path('a/a.ts')] }, 'unknown_rule'],
    ['forbid', { others: ['b'], reason: ' ' }, 'invalid_command'],
    ['forbid', { package: ['lodash@4'], reason: 'Old.' }, 'invalid_command'],
    ['forbid', { package: ['pg'], except: ['b'], reason: 'Slow.' }, 'invalid_command'],
  ]
  for (const [verb, flags, code] of refusals)
    t.equal((await edit(verb, 'a', flags)).error?.code, code, verb)
  t.match(await edit('use', 'a', { others: ['b'], 'dry-run': true }), {
    result: { written: false },
  })
  t.equal(project.git('status', '--porcelain'), '')

  await edit('use', 'a', { others: ['b', 'c'], only: 'types' })
  t.match(await edit('use', 'a', { others: ['b'], only: 'types' }), { status: 'unchanged' })
  await edit('forbid', 'b', { others: ['a'], reason: 'It is below a.' })
  await edit('expose', 'b', { none: true })
  t.match(await project.invoke('spec-validation', { strict: true }), { status: 'success' })
  await edit('unuse', 'a', { others: ['b', 'c'] })
  await edit('unforbid', 'b', { others: ['a'] })
  await edit('expose', 'b', { all: true })
  t.strictSame([metadata(), project.read('specs/a/module.md')], [before, reading])
})
