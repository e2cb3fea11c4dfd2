import { checksFile } from '../../support/checks.js'
import { projectWith } from '../../support/project.js'
import { scenarios } from '../../support/specs.js'
import t from '../../support/tap.js'
import { IS_THOROUGH } from '../../support/users.js'
import { editBlock, editMetadata, judge, propose } from './pull-requests.js'

const LONG_ID = 'scenario.a.the-charge-is-retried-three-times-at-most'
const testOf = (call = 'test') =>
  `// verifies: scenario.a.one\n${call}('one', () => {})\n// verifies: ${LONG_ID}\ntest('two', () => {})\n`
const body = (name) => `export const ${name} = '${name.repeat(40)}'\n`

const project = projectWith(t, {
  modules: {
    root: { contains: ['a', 'b', 'c'], trees: ['./'], open: { trees: ['docs/'] } },
    a: {
      trees: ['src/a/'],
      uses: ['b'],
      documents: { promises: scenarios('a.one', LONG_ID.slice('scenario.'.length)) },
    },
    b: { trees: ['src/b/'] },
    c: { binds: ['src/c/one.js', 'src/c/two.js'] },
  },
  files: {
    'build.sh': 'make\n',
    'docs/guide.md': 'How to use it.\n',
    'package.json': { dependencies: { left: '1' }, scripts: { test: 'CI=1 jest' } },
    'src/a/a.js': `import '../b/b.js'\n${body('a')}`,
    'src/a/a.test.js': testOf(),
    'src/b/b.js': body('b'),
    'src/b/old-drift.js': "import '../c/one.js'\n",
    'src/b/old-fault.test.js': "// verifies: scenario.b.gone\ntest('gone', () => {})\n",
    'src/c/one.js': body('one'),
    'src/c/two.js': body('two'),
    'docs/example/package.json': { scripts: { test: 'ava' } },
    'src/b/package.json': { scripts: { test: 'jest', verify: 'tsc' } },
    ...checksFile({
      lint: { argv: ['{python}', 'lint.py'] },
      unit: { argv: ['npm', 'test'] },
      part: { argv: ['env', '-C', 'src/b', 'npm', 'test'] },
      each: { argv: ['npm', 'run', 'verify', '--workspaces'] },
    }),
  },
})
const move = (from, to, text = project.read(from)) => project.write({ [from]: null, [to]: text })
const bind = (key, list, path) =>
  editMetadata(project, key, ({ defines }) => {
    defines[0][list] = [...(defines[0][list] ?? []), path]
  })
const replaceIn = (path, from, to) => () =>
  project.write({ [path]: project.read(path).replace(from, to) })
const editCheck = (edit) => () =>
  project.editJson('.concorde/checks/module.a.json', ({ checks }) => edit(checks[0]))
const IMPORT = { 'src/b/b.js': "import '../a/a.js'\n" }
const PROMISES = 'specs/a/promises.md'

/** The worktree and the commit are read by different code, so the rows take turns. */
async function expectEach(t, rows, from) {
  for (const [index, [name, change, expected]] of rows.entries()) {
    propose(project, change, from)
    const heads = IS_THOROUGH ? [undefined, 'HEAD'] : [index % 2 ? 'HEAD' : undefined]
    for (const head of heads) t.equal(await judge(project, { head, base: from }), expected, name)
  }
}

// verifies: scenario.method.ordinary
t.test('an ordinary change passes with no Spec edit, whatever faults the base has', (t) =>
  expectEach(
    t,
    [
      ['new and deleted files', { 'new/x.js': '', 'src/b/n.js': '', 'build.sh': null }, ''],
      ['an entry is deleted', { 'src/c/two.js': null }, '(gate.stale-specs)'],
      ['an entry is moved', () => move('src/c/one.js', 'lib/one.js'), '(gate.stale-specs)'],
      ['a folder is moved', () => project.git('mv', 'src/a', 'src/alpha'), '(gate.stale-specs)'],
      ['an old fault is moved', () => move('src/b/old-fault.test.js', 'src/b/x.test.js'), ''],
      [
        'old drift is moved, with its path adapted',
        () => move('src/b/old-drift.js', 'src/b/in/old-drift.js', "import '../../c/one.js'\n"),
        '',
      ],
      [
        'a file takes its imports to another Module',
        () => {
          move('src/b/b.js', 'src/b.js')
          replaceIn('src/a/a.js', '../b/b.js', '../b.js')()
        },
        '(drift.undeclared-import)',
      ],
      ['old drift takes another file', { 'src/b/old-drift.js': "import '../c/two.js'\n" }, ''],
      [
        'a script is edited',
        replaceIn('package.json', 'CI=1 jest', 'c8 jest --ci'),
        '(gate.check-loosened)',
      ],
      ['no check runs that script', replaceIn('docs/example/package.json', 'ava', 'tap'), ''],
      ['a test is moved', () => move('src/a/a.test.js', 'src/a/test/all.test.js'), ''],
      ['a promise gets another title', replaceIn(PROMISES, 'It answers', 'It replies'), ''],
      ['a check gets a name', editCheck((check) => Object.assign(check, { id: 'style' })), ''],
      ['a Module binds a new file', () => bind('c', 'entries', 'c.js').write({ 'c.js': '' }), ''],
    ],
    'main',
  ),
)

// verifies: scenario.method.approval
t.test('a change that breaks a rule fails, whatever settings it edits', (t) =>
  expectEach(
    t,
    [
      ['a new import', IMPORT, 'drift.undeclared-import'],
      [
        'more of the old drift',
        { 'src/b/n.js': "import '../c/one.js'" },
        'drift.undeclared-import',
      ],
      [
        'an import with a baseline',
        {
          ...IMPORT,
          '.concorde/drift.json': {
            schema_version: 1,
            imports: ['a/a', 'c/two'].map((to) => ({ from: 'src/b/b.js', to: `src/${to}.js` })),
            uses: [],
          },
        },
        'drift.undeclared-import drift-baseline, gate.baseline-grown drift-baseline',
      ],
      [
        'an ignored import',
        { ...IMPORT, '.gitignore': `${project.read('.gitignore')}b.js\n` },
        'drift.undeclared-import',
      ],
      [
        'an import in external material',
        () => {
          const external = { kind: 'external', target: 'src/b/b.js', reason: 'Vendored.' }
          editBlock(project.write(IMPORT), 'b', ({ includes }) => includes.push(external))
        },
        'gate.owner-removed disown:module.b',
      ],
      [
        'a needed relation is dropped',
        () => editBlock(project, 'a', ({ uses }) => uses.pop()),
        'drift.undeclared-import',
      ],
      [
        'no Specs are left',
        () => project.git('rm', '-rq', '.concorde'),
        'gate.concorde-removed remove-concorde',
      ],
      ['a broken configuration', { '.concorde/config.json': '{' }, 'CONCORDE-SOURCE-008'],
      ['broken metadata', { 'specs/b/module.md.json': '{' }, 'CHK.document.schema'],
      ['an entry for nothing', () => bind('b', 'entries', 'src/b/no.js'), 'CHK.binds.exists'],
      [
        'one fault for another',
        replaceIn('src/b/old-fault.test.js', 'b.gone', 'b.other'),
        'CHK.verifies.resolves',
      ],
      [
        'a part is dropped',
        () => project.editJson('.concorde/install.json', ({ parts }) => delete parts.spec),
        'gate.concorde-removed remove-concorde',
      ],
      [
        'a promise is removed',
        () => {
          replaceIn(PROMISES, /## scenario.a.one[^#]*/, '')()
          replaceIn('src/a/a.test.js', /.*\n.*\n/, '')()
        },
        'gate.promise-removed scenario.a.one',
      ],
      [
        'a promise is emptied',
        replaceIn(PROMISES, 'THEN it', 'THEN it seldom'),
        'gate.promise-changed scenario.a.one',
      ],
      [
        'a test is skipped',
        { 'src/a/a.test.js': testOf('test.skip') },
        'gate.proof-lost scenario.a.one',
      ],
      [
        'a test is deleted',
        replaceIn('src/a/a.test.js', /.*\n.*\n/, ''),
        'gate.proof-lost scenario.a.one',
      ],
      [
        'a check is removed',
        { '.concorde/checks': null },
        ['lint', 'unit', 'part', 'each'].map((id) => `gate.check-loosened ${id}`).join(', '),
      ],
      [
        'a script is emptied',
        replaceIn('package.json', 'CI=1 jest', 'echo jest'),
        'gate.check-loosened unit',
      ],
      [
        "a package's scripts are emptied",
        { 'src/b/package.json': { scripts: { test: 'true', verify: 'true' } } },
        'gate.check-loosened part, gate.check-loosened each',
      ],
      [
        'a new check leaves the sandbox',
        () =>
          project.editJson('.concorde/checks/module.a.json', ({ checks }) =>
            checks.push({ ...checks[0], id: 'copy' }, { ...checks[0], id: 'out', network: true }),
          ),
        'gate.check-loosened out',
      ],
      [
        'a script cannot fail',
        replaceIn('package.json', 'jest', 'jest || true'),
        'gate.check-loosened unit',
      ],
      [
        'a check is altered',
        editCheck(({ argv }) => argv.push('--lax')),
        'gate.check-loosened lint',
      ],
      [
        'a check gets another interpreter',
        () =>
          project.editJson('.concorde/config.json', (it) => Object.assign(it, { python: 'true' })),
        'gate.check-loosened lint',
      ],
      [
        "another's file",
        () => bind('a', 'entries', 'src/b/b.js'),
        'gate.wider-grant write:module.a',
      ],
      [
        "the parent's file",
        () => bind('a', 'entries', 'build.sh'),
        'gate.wider-grant write:module.a',
      ],
      ['future files', () => bind('a', 'trees', 'src/b/next/'), 'gate.wider-grant write:module.a'],
      [
        'a pattern that reaches into other trees',
        () => bind('a', 'patterns', '**/*.sql').write({ 'src/a/x.sql': '' }),
        'gate.wider-grant write:module.a',
      ],
      [
        'files are opened',
        () =>
          editMetadata(project, 'b', ({ defines }) => Object.assign(defines[0], { open: true })),
        'gate.wider-grant write:open',
      ],
    ],
    'main',
  ),
)

t.test('what fix and module add write needs no approval, also for an earlier change', async (t) => {
  propose(project, () => move('src/c/two.js', 'lib/two.js'))
  const base = project.git('rev-parse', 'HEAD')
  project.write({ 'lib/two.js': `import '../src/a/a.js'\n${body('two')}` }).commit()
  const { findings } = await project.invoke('gate', { base })
  t.match(findings, [{ path: 'lib/two.js', line: 1, message: /module\.c/, fix: /fix --uses/ }])
  await project.invoke('fix', { uses: true })
  await project.invoke('module add', { id: 'module.n', title: 'N', bind: ['build.sh'] })
  t.equal(await judge(project.commit(), { base }), '(drift.cycle)')
})

t.test('an approval id fits a label, and approves only its own finding', async (t) => {
  propose(project, { ...IMPORT, 'src/a/a.test.js': null })
  const { findings } = await project.invoke('gate', { base: 'main' })
  const { approval } = findings.find(({ message }) => message.includes(LONG_ID))
  t.match(`approve:${approval}`, /^[\w.:-]{20,50}$/)
  const others = 'drift.undeclared-import, gate.proof-lost scenario.a.one'
  const approve = [approval.toUpperCase(), 'stale-label']
  t.equal(await judge(project, { approve }), `${others}, (gate.proof-lost ${approval})`)
  const all = await project.invoke('gate', { base: 'main', approve: ['all'] })
  t.strictSame(
    [all.passed, ...all.findings.map(({ approved }) => approved)],
    [false, undefined, true, true],
  )
})

t.test(
  'a tsconfig whose base is not installed fails only an import that it could hide',
  async (t) => {
    const extending = (more) => ({
      'tsconfig.json': { extends: '@org/base/tsconfig.json', ...more },
    })
    const importing = (...names) => ({
      'src/b/n.ts': names.map((it) => `import '${it}'\n`).join(''),
    })
    await expectEach(
      t,
      [
        ['known names', { ...extending(), ...importing('left/x', 'fs', 'node:fs', './b.js') }, ''],
        [
          'its own aliases',
          { ...extending({ compilerOptions: { paths: {} } }), ...importing('@org/x') },
          '',
        ],
        [
          'an unknown name',
          { ...extending(), ...importing('@org/a') },
          'gate.unjudged unread-imports',
        ],
      ],
      'main',
    )
    const paths = { '@org/a': ['../../../src/a/a.js'] }
    project.write({
      '.git/info/exclude': 'node_modules\n',
      'node_modules/@org/base/tsconfig.json': { compilerOptions: { paths } },
    })
    t.equal(await judge(project), 'drift.undeclared-import')
  },
)

// verifies: scenario.method.gate-gaps
t.test(
  'an import that cannot be followed fails if it is broken or may cross a boundary',
  async (t) => {
    const inB = (code, more) => ({ 'src/b/n.js': `${code}\n`, ...more })
    const [fails, warns] = ['gate.unjudged unread-imports', '(drift.unresolved-import)']
    const accepting = (from) => ({
      '.concorde/drift.json': {
        ...{ schema_version: 1, imports: [], uses: [] },
        unresolved: [{ from, to: '*' }],
      },
    })
    const fixture = { 'src/b/fixtures/n.js': "import '../../a/gone.js'\n" }
    await expectEach(
      t,
      [
        ['a missing file', inB("import './gone.js'"), fails],
        ['a generated file', inB("import './made.js'", { 'src/b/.gitignore': 'made.js\n' }), ''],
        ['a broken tsconfig', { 'tsconfig.json': '{ "compilerOptions": ' }, fails],
        ['an unknown alias', inB("import '@app/a/a.js'"), fails],
        ['a computed name', inB('import(name)'), warns],
        ['a fixture', { ...fixture, ...accepting('src/b/fixtures/') }, ''],
        ['accepted in advance', accepting('src/b/fixtures/'), 'gate.baseline-grown drift-baseline'],
      ],
      'main',
    )
  },
)

t.test(
  'with exact entries only, a new file is judged as part of the Module beside it',
  async (t) => {
    const exact = projectWith(t, {
      modules: {
        root: { contains: ['a', 'b'], binds: ['.gitignore'] },
        a: { binds: ['a/one.js', 'a/two.js'] },
        b: { binds: ['b/one.js'] },
      },
      files: { 'a/one.js': '', 'a/two.js': '', 'b/one.js': '' },
    })
    propose(exact, { 'a/new.js': "import './one.js'\n", 'main.rb': '' })
    const { passed, notes } = await exact.invoke('gate', { base: 'main' })
    t.match([passed, ...notes], [true, /No imports were read from 1 changed file \(\.rb\)/])
    propose(exact, { 'a/new.js': "import '../b/one.js'\n" })
    t.equal(await judge(exact, { head: 'HEAD' }), 'drift.undeclared-import, (gate.stale-specs)')
    propose(exact, () => editMetadata(exact, 'a', ({ defines }) => defines[0].entries.pop()))
    t.equal(await judge(exact), 'CHK.binds.unbound')

    const external = { kind: 'external', target: 'vendor.txt', reason: 'For reference.' }
    const list = (...paths) =>
      editMetadata(exact, 'b', ({ defines }) => defines[0].entries.push(...paths))
    propose(exact, () => editBlock(exact, 'a', ({ includes }) => includes.push(external)))
    list('b/brief.js').write({ 'a/loose.js': '', 'b/brief.js': 'b', 'vendor.txt': '' }).commit()
    exact.write({ 'b/brief.js': null }).commit().git('branch', 'later')
    propose(exact, {}).git('merge', '--quiet', '--no-edit', 'later')
    t.equal(await judge(exact, { base: 'later' }), '', 'an entry that went stale on the base')
    propose(exact, () => list('a/loose.js'), 'later')
    t.equal(await judge(exact, { base: 'later' }), '', 'a file without an owner')
    editBlock(list('vendor.txt'), 'a', ({ includes }) => includes.pop())
    t.equal(await judge(exact, { base: 'later' }), 'gate.wider-grant write:module.b')
  },
)

t.test('a base with an unreadable Spec passes only the change that repairs it', async (t) => {
  const sound = { 'specs/b/module.md.json': propose(project, {}).read('specs/b/module.md.json') }
  propose(project, { 'specs/b/module.md.json': '{' }).git('branch', 'broken')
  await expectEach(
    t,
    [
      ['other work', IMPORT, 'gate.unjudged unreadable-specs'],
      ['the repair', sound, ''],
    ],
    'broken',
  )
})
