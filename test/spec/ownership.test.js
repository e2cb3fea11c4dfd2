import { projectWith } from '../support/project.js'
import { importTypeScript } from '../support/source.js'
import t from '../support/tap.js'
import { emptyFiles, external, grantOf, levelsOf, restore, runGrant } from './grants.js'

const { Levels } = await importTypeScript('lib/base/ownership/levels.ts')

const project = projectWith(t, {
  modules: {
    root: {
      contains: ['a', 'b', 'inner'],
      trees: ['./'],
      binds: ['docs/policy.md'],
      open: { patterns: ['*.md'], trees: ['docs/', 'tests/', '.github/'] },
    },
    a: { trees: ['src/a/'], patterns: ['tests/test_a*.py', 'app/(shop)/*.{ts,tsx}'] },
    b: { trees: ['src/b/'], binds: ['src/a/for-b.js'], includes: [external('vendor/')] },
    inner: { trees: ['src/a/inner/'] },
  },
  files: {
    '.gitignore': '*.secret',
    ...emptyFiles(['src/a/a.js', 'src/a/.npmrc', 'src/a/build/plan.js', 'src/a/for-b.js']),
    ...emptyFiles(['src/a/inner/i.js', 'src/b/b.js', 'src/a/key.secret', 'vendor/lib.js']),
    ...emptyFiles(['tests/test_a.py', 'tests/conftest.py', 'docs/guide.md', 'docs/policy.md']),
    ...emptyFiles(['CHANGELOG.md', 'AGENTS.md', 'package.json', '.github/workflows/ci.yml']),
  },
})
t.afterEach(() => restore(project))
const editRealization = (key, change) =>
  project.editJson(`specs/${key}/module.md.json`, ({ defines }) => change(defines[0], defines))

/** The owner of each path, and its level for implement on module.a and on module.root. */
const EXPECTED = {
  'src/a/a.js': ['a', 'rw', 'ro'],
  'src/a/.npmrc': ['a', 'rw', 'ro'],
  'src/a/build/plan.js': ['a', 'rw', 'ro'],
  'src/a/new/.keep': ['a', 'rw', 'none'],
  'src/a/for-b.js': ['b', 'ro', 'ro'],
  'src/a/inner/i.js': ['inner', 'ro', 'ro'],
  'src/a/inner/new.js': ['inner', 'none', 'none'],
  'src/a/.git/config': ['', 'none', 'none'],
  'src/a/.claude/settings.json': ['a', 'ro', 'none'],
  'src/new.js': ['root', 'none', 'rw'],
  'app/(shop)/page.tsx': ['a', 'rw', 'none'],
  'app/shop/page.tsx': ['root', 'none', 'rw'],
  'tests/test_a.py': ['a', 'rw', 'ro'],
  'tests/test_a_more.py': ['a', 'rw', 'none'],
  'tests/conftest.py': ['root', 'rw', 'rw'],
  'tests/new/test_b.py': ['root', 'rw', 'rw'],
  'CHANGELOG.md': ['root', 'rw', 'rw'],
  'docs/policy.md': ['root', 'ro', 'rw'],
  'AGENTS.md': ['root', 'ro', 'rw'],
  'package.json': ['root', 'ro', 'rw'],
  '.github/CODEOWNERS': ['root', 'rw', 'rw'],
  '.github/workflows/ci.yml': ['root', 'ro', 'ro'],
  'vendor/new.js': ['', 'ro', 'ro'],
  'specs/b/module.md': ['b', 'none', 'ro'],
  '.concorde/checks/new.json': ['', 'none', 'none'],
  '.claude/skills/concorde/SKILL.md': ['', 'none', 'none'],
}

// verifies: scenario.spec.owner
t.test('impact, why and a grant on its own agree on each path, present or future', async (t) => {
  const paths = Object.keys(EXPECTED)
  const impacts = project.concorde(['impact', ...paths]).json.result.paths
  const levels = ['a', 'root'].map((key) => new Levels(grantOf(project, key, 'implement')))
  const answerFor = (path) => [
    impacts
      .find((each) => each.path === path)
      .owners.join()
      .replace('module.', ''),
    ...levels.map((each) => each.of(path)),
  ]
  t.strictSame(Object.fromEntries(paths.map((path) => [path, answerFor(path)])), EXPECTED)

  const why = (path) =>
    project.concorde(['why', path, '--modules', 'module.a', '--type', 'implement']).json.result
  t.match(why('tests/test_a_more.py'), {
    level: 'rw',
    declarations: [{ target: 'tests/test_a*.py', field: /patterns/ }],
  })
  t.match(why('CHANGELOG.md'), {
    level: 'rw',
    declarations: [{ relation: 'opens', target: '*.md' }],
  })
  t.match(why('src/a/inner/new.js'), {
    level: 'none',
    remedies: [{ level: 'rw', modules: ['module.a', 'module.inner'] }],
  })
  t.match(why('.github/workflows/ci.yml'), {
    level: 'ro',
    obstacles: [{ code: 'protected' }],
    remedies: [{ kind: 'allow' }],
  })
  t.match(why('src/a/key.secret'), { level: 'none', obstacles: [{ code: 'ignored' }] })
})

t.test('a file that Git ignores has no owner and is in no grant', async (t) => {
  t.strictSame(project.concorde(['impact', 'src/a/key.secret']).json.result.paths[0].owners, [])
  t.strictSame(levelsOf(grantOf(project, 'a', 'implement'), 'src/a/key'), {})
})

t.test('only implement may write open files, and a commit gives the same grant', async (t) => {
  t.strictSame(levelsOf(grantOf(project, 'a', 'test'), 'CHANGELOG'), { 'CHANGELOG.md': 'ro' })
  const understanding = grantOf(project, 'a', 'understand')
  t.strictSame(levelsOf(understanding, 'tests/'), { 'tests/test_a.py': 'names' })
  t.equal(understanding.owners, undefined)
  t.strictSame(
    grantOf(project, 'a', 'implement', '--at', 'HEAD'),
    grantOf(project, 'a', 'implement'),
  )
})

t.test("two Modules' patterns share a file, unless one of them has opened it", async (t) => {
  editRealization('b', (code) =>
    Object.assign(code, { patterns: ['tests/*_a.py', 'tests/*_b.py'] }),
  )
  t.match(runGrant(project, 'a', 'implement').json.error, {
    code: 'shared_file',
    message: /tests\/test_a\.py \(module\.b\)/,
  })
  t.equal(new Levels(grantOf(project, 'a,b', 'implement')).of('tests/test_a.py'), 'rw')

  editRealization('b', (code) => code.patterns.shift())
  t.equal(
    new Levels(grantOf(project, 'a', 'implement')).of('tests/test_a_b.py'),
    'none',
    'a future one',
  )
  editRealization('b', (code) => Object.assign(code, { patterns: ['tests/*_a.py'], open: true }))
  t.equal(new Levels(grantOf(project, 'a', 'implement')).of('tests/test_a.py'), 'rw')
})

t.test('--allow makes a protected file writable, and nothing reserved', async (t) => {
  const levels = new Levels(
    grantOf(project, 'a', 'implement', '--allow', './.github/workflows,package.json'),
  )
  const paths = ['.github/workflows/new.yml', 'package.json', '.mcp.json']
  t.strictSame(
    paths.map((path) => levels.of(path)),
    ['rw', 'rw', 'ro'],
  )
  for (const path of ['.', '../x', '.concorde/checks', 'a/.git', '.github/*']) {
    t.match(
      runGrant(project, 'a', 'implement', '--allow', path).json.error,
      { code: 'invalid_command' },
      path,
    )
  }
})

t.test('a mistake in a pattern or a tree is one finding that says what to write', async (t) => {
  t.strictSame(project.concorde(['spec-validation']).json.findings, [])
  for (const [lists, says] of [
    [{ trees: ['src/b'] }, /Write "src\/b\/"/],
    [{ trees: ['.'] }, /write "\.\/"/],
    [{ trees: ['src/*/'] }, /move this to "patterns"/],
    [{ trees: ['src/b/', 'src/b/'] }, /Delete one/],
    [{ patterns: ['!src/b/x.js'] }, /cannot exclude/],
    [{ patterns: ['*a*a*a*a*a*a*a'] }, /more than 6 stars/],
    [{ patterns: ['.concorde/*.json'] }, /no Module can bind/],
    [{ entries: [], trees: [] }, /at least one item/],
  ]) {
    editRealization('b', (code) => Object.assign(code, lists))
    const { findings } = project.concorde(['spec-validation']).json
    t.equal(findings.length, 1, JSON.stringify(lists), { findings })
    t.match(`${findings[0]?.message} ${findings[0]?.remediation}`, says)
    restore(project)
  }
})

t.test('a tree does not hide a document that no Module lists', async (t) => {
  project
    .write({ 'specs/a/promises.md': '# Promises\n', 'src/a/README.md': '' })
    .git('add', '--all')
  const { findings } = project.concorde(['spec-validation']).json
  t.strictSame(
    findings.map(({ source }) => source),
    ['specs/a/promises.md'],
  )
  t.equal(project.concorde(['impact', 'specs/a/new.md']).json.result.paths[0].kind, 'unbound')
  t.match(findings[0].remediation, /add "specs\/a\/promises.md" to "owns"/)
})

t.test('module add takes a folder out of a tree as a tree, whichever Module has it', async (t) => {
  const adding = (...flags) =>
    project.concorde([
      'module',
      'add',
      'module.c',
      '--title',
      'C',
      '--bind',
      'src/a/build',
      ...flags,
    ]).json
  const { entries, trees } = adding('src/a/a.js').result
  t.strictSame({ entries, trees }, { entries: ['src/a/a.js'], trees: ['src/a/build/'] })
  t.strictSame(project.concorde(['impact', 'src/a/build/.new']).json.result.paths[0].owners, [
    'module.c',
  ])
})

t.test(
  'grant-diff reports a new tree, an opened realization, and what falls to a parent',
  async (t) => {
    const wider = () => {
      const { grants } = project.concorde(['grant-diff', '--base', 'HEAD']).json.result
      restore(project)
      return grants.flatMap(({ direction, module, access, path }) =>
        direction === 'widen' ? `${module} ${access[0]} ${path}` : [],
      )
    }
    project.write({ 'src/a/new.js': '', 'src/b/b.js': null })
    t.strictSame(wider(), [])
    editRealization('b', (code) => code.trees.push('scripts/'))
    t.strictSame(wider(), ['module.b write scripts/'])
    editRealization('inner', (code) => Object.assign(code, { open: true }))
    t.strictSame(wider(), ['null write src/a/inner/'])
    editRealization('b', (code) => Object.assign(code, { trees: [] }))
    t.strictSame(wider(), ['module.root write src/b/'])
  },
)

t.test(
  "module add takes another Module's open tests, which stay open, and a folder to come",
  async (t) => {
    project.write({ 'tests/tax/test_rates.py': '' })
    const flags = ['--title', 'Tax', '--parent', 'module.a', '--bind', 'src/a/tax/', 'tests/tax']
    const { trees, open } = project.concorde(['module', 'add', 'module.tax', ...flags]).json.result
    t.strictSame({ trees, open }, { trees: ['src/a/tax/'], open: ['tests/tax/'] })
    t.strictSame(project.concorde(['impact', 'tests/tax/new.py']).json.result.paths[0].owners, [
      'module.tax',
    ])
    t.equal(new Levels(grantOf(project, 'b', 'implement')).of('tests/tax/new.py'), 'rw')
  },
)

t.test(
  'a realization with a misspelt type stops a grant, and does not fall to the root',
  async (t) => {
    editRealization('inner', (code) => Object.assign(code, { type: 'Realization' }))
    const { error } = runGrant(project, 'a', 'implement').json
    t.match(error, { code: 'specs_unloadable', causes: [{ code: 'node_type' }] })
  },
)
