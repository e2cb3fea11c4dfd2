import { checksFile } from '../../support/checks.js'
import { projectWith } from '../../support/project.js'
import t from '../../support/tap.js'

const IN_FOLDERS = [
  'core',
  'importer',
  'user',
  'apart',
  'dynamic',
  'python',
  'app',
  'ruby1',
  'ruby2',
]
const modules = {
  root: {
    contains: [...IN_FOLDERS, 'group', 'client', 'tooling'],
    binds: ['lock.json', 'README.md'],
  },
  ...Object.fromEntries(IN_FOLDERS.map((key) => [key, { binds: [`${key}/`] }])),
  user: { binds: ['user/'], uses: ['importer'] },
  group: { contains: ['package', 'inner'], binds: ['suite/'] },
  package: { binds: ['pkg/package.json'] },
  inner: { binds: ['pkg/inner/'] },
  client: { uses: ['group'] },
  tooling: { binds: ['tools/', '.cargo/', 'vitest.config.js'] },
}
const ALL = Object.keys(modules).sort().join(' ')

const project = projectWith(t, {
  modules,
  files: {
    ...Object.assign({}, ...Object.keys(modules).map((key) => checksFile({ [key]: 'true' }, key))),
    'lock.json': '',
    'README.md': '',
    'vitest.config.js': '',
    'tools/run.sh': '',
    '.cargo/config.toml': '',
    'build/made.js': '',
    'core/core.js': '',
    'core/other.js': '',
    'importer/main.js': "import '../core/core.js'\n",
    'user/user.js': '',
    'apart/apart.js': '',
    'apart/README.md': '',
    'dynamic/load.py': 'import importlib\nimportlib.import_module(name)\n',
    'python/plugin.py': '',
    'app/app.py': 'import python.plugin\n',
    'ruby1/a.rb': '',
    'ruby2/b.rb': '',
    'suite/all.js': '',
    'pkg/package.json': {},
    'pkg/inner/inner.js': '',
  },
})
t.afterEach(() => {
  project.git('checkout', '.')
  project.git('clean', '-fd')
})

const selected = (...flags) =>
  project
    .concorde(['check', '--list', ...flags])
    .json.checks.map(({ check_id }) => check_id)
    .sort()
    .join(' ')

const CHANGED = '{}\n'
const CASES = {
  'a leaf and its parent': [{ 'apart/apart.js': CHANGED }, 'apart root'],
  'an import that no Spec declares': [{ 'core/core.js': CHANGED }, 'core importer root user'],
  'an import of a deleted file': [{ 'core/core.js': null }, 'core importer root user'],
  'an import of a deleted Python file': [{ 'python/plugin.py': null }, 'app dynamic python root'],
  'an import that is computed': [{ 'python/plugin.py': CHANGED }, 'app dynamic python root'],
  'a language that is not read': [{ 'ruby1/a.rb': CHANGED }, 'root ruby1 ruby2'],
  'the user of a parent': [{ 'pkg/inner/inner.js': CHANGED }, 'client group inner root'],
  "a parent's own file": [{ 'suite/all.js': CHANGED }, 'client group inner package root'],
  "a package's settings": [
    { 'pkg/package.json': CHANGED.repeat(2) },
    'client group inner package root',
  ],
  "the root's lockfile": [{ 'lock.json': CHANGED }, ALL],
  'a setting at the root that a leaf owns': [{ 'vitest.config.js': CHANGED }, ALL],
  'a setting in a dot folder': [{ '.cargo/config.toml': CHANGED }, ALL],
  "a sandbox's placeholder": [{ '.bashrc': '' }, ''],
  'a file that no Module owns': [{ 'new.txt': '' }, ALL],
  'a tracked file in a build folder': [{ 'build/made.js': CHANGED }, ALL],
  "a leaf's prose": [{ 'apart/README.md': CHANGED }, 'apart root'],
  "the root's prose": [{ 'README.md': CHANGED }, 'root'],
  "Concorde's records": [{ '.concorde/decisions/task.md': '' }, ''],
}

// verifies: scenario.execution.doubt
for (const [title, [files, expected]] of Object.entries(CASES)) {
  t.test(`check --base and impact agree on ${title}`, async (t) => {
    project.write(files)
    t.equal(selected('--base', 'HEAD'), expected)
    const { modules, dependents } = project.concorde(['impact', '--base', 'HEAD']).json.result
    const keys = [...modules, ...dependents].map((id) => id.replace('module.', ''))
    t.equal(keys.sort().join(' '), expected)
  })
}

t.test('--modules selects what a change to their code would', async (t) => {
  t.equal(selected('--modules', 'module.core'), 'core importer root user')
  t.equal(selected('--modules', 'module.ruby2,module.inner'), 'client group inner root ruby1 ruby2')
})

t.test('a check runs when its file, its inputs or a path in its command has changed', async (t) => {
  const checks = {
    inputs: { sh: 'true', inputs: ['tools'] },
    script: 'cd "$TMPDIR" && sh ./tools/run.sh',
    pattern: { argv: ['true', '--files=tools/*.sh'] },
    unrelated: 'true tools.txt',
  }
  project.write(checksFile(checks, 'apart'))
  t.equal(selected('--base', 'HEAD'), 'inputs pattern script unrelated')
  project.commit().write({ 'tools/run.sh': CHANGED })
  t.equal(selected('--base', 'HEAD'), 'inputs pattern root script tooling')
})

t.test('code that is compiled together is checked together, also without an import', async (t) => {
  const crate = (name, rest = '') => `[package]\nname = "${name}"\n${rest}`
  const pom = (name, rest = '') => `<project><artifactId>${name}</artifactId>${rest}</project>`
  const owned = {
    cart: { 'go/core/cart.go': 'package core\ntype Cart int' },
    tax: { 'go/core/tax.go': 'package core' },
    command: { 'go/cmd/a.go': 'package main\nimport "shop/core"\nvar c core.Cart' },
    lone: { 'go/lone/a.go': 'package lone' },
    gomod: { 'go/go.mod': 'module shop' },
    library: { 'rs/a/Cargo.toml': crate('a'), 'rs/a/src/lib.rs': '' },
    impls: { 'rs/a/src/impls.rs': '' },
    binary: {
      'rs/b/Cargo.toml': crate('b', '[dependencies]\na = { path = "../a" }'),
      'rs/b/src/main.rs': '',
    },
    plugin: { 'jvm/p/pom.xml': pom('p'), 'jvm/p/src/main/java/p/P.java': 'package p;' },
    host: {
      'jvm/h/pom.xml': pom(
        'h',
        '<dependencies><dependency><artifactId>p</artifactId></dependency></dependencies>',
      ),
      'jvm/h/src/main/java/h/H.java': 'package h;',
    },
    kotlin: { 'jvm/k/pom.xml': pom('k'), 'jvm/k/src/main/kotlin/K.kt': '' },
  }
  const keys = Object.keys(owned)
  const built = projectWith(t, {
    modules: Object.fromEntries(keys.map((key) => [key, { binds: Object.keys(owned[key]) }])),
    files: Object.assign({}, ...Object.values(owned)),
  })
  const reached = (...paths) => {
    const { modules, dependents } = built.concorde(['impact', ...paths]).json.result
    return [...modules, ...dependents]
      .map((id) => id.replace('module.', ''))
      .sort()
      .join(' ')
  }
  t.equal(
    reached('go/core/tax.go', 'rs/a/src/impls.rs', 'jvm/p/src/main/java/p/P.java'),
    'binary cart command host impls kotlin library plugin tax',
  )
  t.equal(
    reached('go/cmd/a.go', 'rs/b/src/main.rs', 'jvm/h/src/main/java/h/H.java'),
    'binary command host kotlin',
  )
})
