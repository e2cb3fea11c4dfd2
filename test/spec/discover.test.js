import { mkdirSync } from 'node:fs'
import t from '../support/tap.js'
import { APPLY, adopt, DISCOVER, outline, realizationsOf, repositoryOf } from './discovery.js'
import { emptyFiles, grantOf, levelsOf, restore } from './grants.js'

const WORKSPACE = { 'package.json': { name: '@acme/shop', workspaces: ['packages/*'] } }
const packageAt = (folder, manifest) => ({ [`packages/${folder}/package.json`]: manifest })
const many = (amount, pathOf) => emptyFiles(Array.from({ length: amount }, (_, n) => pathOf(n)))

const shop = repositoryOf(t, {
  ...WORKSPACE,
  ...packageAt('api', { name: 'api', dependencies: { core: '*' }, scripts: { test: 'tap' } }),
  ...packageAt('core', { name: 'core' }),
  'test/api.test.js': '',
}).commit()
t.afterEach(() => restore(shop))
const apply = (proposal) => shop.concorde(APPLY, { input: JSON.stringify(proposal) })

t.test('a discovered Module has a real grant, and no check is configured', async (t) => {
  const { name, modules, files } = adopt(t, shop)
  t.equal(name, 'shop')
  t.has(modules[1], { title: 'api', kind: 'npm', declared_by: 'package.json' })
  t.has(levelsOf(grantOf(shop, 'api', 'implement')), {
    'packages/api/': 'rw',
    'test/api.test.js': 'rw',
    'specs/core/module.md': 'ro',
  })
  t.strictSame(
    files.map(({ path }) => path).filter((path) => !path.startsWith('specs/')),
    ['.concorde/config.json', '.concorde/specs.json'],
  )
})

t.test('a person can read the proposal, which writes nothing', async (t) => {
  const { stdout } = shop.concorde([...DISCOVER, '--name', 'Our shop', '--format', 'text'])
  t.match(stdout, /^Our shop: 3 Modules\n/)
  t.match(stdout, '├── module.api  packages/api/, test/api.test.js  (npm)  uses core\n')
  t.match(stdout, 'npm test  in packages/api/\n')
  t.equal(shop.status(), '')
})

t.test('a proposal is stale once it would have other Modules, uses or entries', async (t) => {
  const { json } = shop.concorde(DISCOVER)
  for (const change of [
    packageAt('web', { name: 'web' }),
    packageAt('api', { name: 'api' }),
    { 'packages/core/index.js': "import '../../test/api.test.js'" },
    { 'specs/mine.md': 'Mine.' },
  ]) {
    const before = shop.write(change).status()
    const error = { code: 'stale_proposal', remediation: /--discover/ }
    t.match(apply(json), { status: 2, json: { error } })
    t.equal(shop.status(), before)
    restore(shop)
  }
  shop.write({ 'packages/core/new.js': '' })
  t.match(apply(json), { status: 0, stderr: /specs\.json specs\/ && git commit/ })
})

t.test('an apply that was cut short can be repeated', async (t) => {
  const { result } = shop.concorde(DISCOVER).json
  for (const { path, content } of result.files.slice(1, -1)) shop.write({ [path]: content })
  t.equal(apply(result).status, 0)
})

t.test('a broken manifest is noted and skipped', async (t) => {
  shop.write({
    ...packageAt('core', '{"name": "core",'),
    ...packageAt('list', '[]'),
    ...packageAt('odd', { name: 7, dependencies: ['api'], scripts: 'test' }),
    'pnpm-workspace.yaml': 'packages: [',
    'rust/Cargo.toml': '[package',
    'py/pyproject.toml': Buffer.from('name = "\xe9"', 'latin1'),
    'lerna.json': { packages: 'packages/*' },
    'go/go.mod': 'go 1.22\n',
  })
  const { json, stderr } = shop.concorde(DISCOVER)
  t.strictSame(outline(json.result), ['api packages/api/ test/api.test.js', 'odd packages/odd/'])
  t.strictSame(json.result.notes.map(({ path }) => path).sort(), [
    'go/go.mod',
    'lerna.json',
    'packages/core/package.json',
    'packages/list/package.json',
    'pnpm-workspace.yaml',
    'py/pyproject.toml',
    'rust/Cargo.toml',
  ])
  t.match(stderr, 'warning: rust/Cargo.toml: skipped')
})

t.test('a tracked file that no entry can name is noted', async (t) => {
  shop.write({ 'a\\b.js': '' }).git('add', '--all')
  t.match(shop.concorde(DISCOVER).json.result.notes, [{ path: 'a\\b.js', message: /rename/ }])
})

t.test('odd names and namesakes get distinct ids and titles', async (t) => {
  const project = repositoryOf(t, {
    ...WORKSPACE,
    ...packageAt('a', { name: 'twin' }),
    ...packageAt('b', { name: 'twin' }),
    ...packageAt('c', { name: 'Shop', dependencies: { twin: '*' } }),
    ...packageAt('d', { name: 'project', dependencies: { twin: 'file:../b' } }),
    ...packageAt('e [x] (y)', { name: 'Café <b>\n*3D*' }),
    ...packageAt('f', { name: 'scenario.js - a runner', dependencies: { 'req.body': '*' } }),
    ...packageAt('g', { name: 'req.body' }),
    ...packageAt('商店', { name: '商店' }),
  })
  const proposal = adopt(t, project)
  t.strictSame(
    proposal.modules.slice(1).map(({ id, title, uses }) => [id, title, ...uses]),
    [
      ['module.packages-a', 'twin (packages/a/)'],
      ['module.packages-b', 'twin (packages/b/)'],
      ['module.shop', 'Shop (packages/c/)'],
      ['module.packages-d', 'project', 'module.packages-b'],
      ['module.cafe-b-3d', 'Café <b> *3D*'],
      ['module.scenario-js-a-runner', 'scenario.js a runner', 'module.req-body'],
      ['module.req-body', 'req.body'],
      ['module.packages', '商店'],
    ],
  )
  t.match(proposal.notes, [{ path: 'packages/c/package.json', message: /several packages/ }])
})

t.test('dotfiles, build folders, links and submodules need no entries', async (t) => {
  const project = repositoryOf(t, {
    ...WORKSPACE,
    ...packageAt('a', { name: 'a' }),
    ...packageAt('build', { name: 'build' }),
    ...many(20, (n) => `packages/a/src/build/${n}.js`),
    ...many(20, (n) => `packages/a/.storybook/${n}.js`),
    ...many(60, (n) => `test/case${n}.test.js`),
    ...emptyFiles(['packages/a/.npmrc', 'packages/a/src/build/.keep', 'test/a.test.js']),
  })
  project.link('packages/alias', 'a').link('packages/a/loop', '..')
  mkdirSync(project.path('packages/sub'))
  project.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},packages/sub`)

  const proposal = adopt(t, project)
  t.strictSame(outline(proposal), ['a packages/a/ test/a.test.js', 'build packages/build/'])
  t.strictSame(realizationsOf(proposal, 'module.a'), {
    files: ['packages/a/'],
    tests: ['test/a*.js'],
  })
  t.has(realizationsOf(proposal, 'module.project'), { files: ['./'], tests: ['test/'] })
})

t.test('only the largest of very many source folders become Modules', async (t) => {
  const files = { ...many(180, (n) => `src/f${n % 60}/${n}.js`), 'src/f59/more.js': '' }
  const modules = outline(repositoryOf(t, files).concorde(DISCOVER).json.result)
  t.equal(modules.length, 40)
  t.ok(modules.includes('f59 src/f59/'))
})

t.test('the Specs get a folder that no Module binds and Git does not ignore', async (t) => {
  const code = emptyFiles(['src/cart/a.rb', 'src/coverage/a.rb'])
  for (const [files, expected] of [
    [{ 'specs/cart/a_spec.rb': '' }, ['concorde-specs/cart/', 'concorde-specs/coverage/']],
    [
      { specs: '', 'concorde-specs/a.md': '' },
      ['concorde-specs-2/cart/', 'concorde-specs-2/coverage/'],
    ],
    [{ '.gitignore': '/specs/\n' }, ['concorde-specs/cart/', 'concorde-specs/coverage/']],
    [{ '.gitignore': 'coverage\n!src/coverage\n' }, ['specs/cart/', 'specs/module.coverage/']],
  ]) {
    const project = repositoryOf(t, { ...code, ...files })
    adopt(t, project)
    const { modules } = project.readJson('.concorde/specs.json')
    t.strictSame(
      modules.slice(1).map(({ entry }) => entry),
      expected.map((folder) => `${folder}module.md`),
    )
  }
})
