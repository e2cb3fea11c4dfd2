import t from 'tap'
import { projectWith } from '../support/project.js'
import { GLOSSARY } from '../support/specs.js'
import { emptyFiles, external, restore } from './grants.js'

const REGISTRY = '.concorde/specs.json'
const project = projectWith(t, {
  modules: {
    root: { contains: ['web', 'api', 'db'] },
    web: { binds: ['src/web/'], uses: [{ target: 'api', relies_on: ['concept.x'] }] },
    api: { binds: ['src/api/', 'both.js'], uses: ['db'], documents: { more: 'More.' } },
    db: { binds: ['src/db/', 'both.js'], includes: [external('vendor/')] },
  },
  concepts: { x: 'api' },
  files: emptyFiles(['src/web/a.js', 'src/api/b.js', 'src/db/c.js', 'both.js', 'vendor/d']),
})
t.afterEach(() => restore(project))

const resultOf = (args, options) => project.concorde(args, options).json.result
const keysOf = (ids) => ids.map((id) => id.slice('module.'.length)).join()

t.test("modules lists the Modules in the registry's order", async (t) => {
  const summaries = ['root', 'web', 'api', 'db'].map((key) => ({
    id: `module.${key}`,
    title: `Module ${key}`,
    entry: `specs/${key}/module.md`,
    parent: key === 'root' ? null : 'module.root',
  }))
  t.strictSame(resultOf(['modules']).modules, summaries)
})

t.test('modules adds the dependents and the bound files on request', async (t) => {
  const { modules } = resultOf(['modules', '--modules', 'module.db', '--dependents', '--files'])
  t.strictSame(Object.fromEntries(modules.map(({ id, files }) => [id, files])), {
    'module.web': ['src/web/a.js'],
    'module.api': ['both.js', 'src/api/b.js'],
    'module.db': ['both.js', 'src/db/c.js'],
  })
})

t.test('an unreadable Module is never left out of an answer in silence', async (t) => {
  project.write({ 'specs/web/module.md.json': '{' })
  for (const args of [['modules'], ['impact', 'both.js'], ['registry', '--write']]) {
    t.equal(project.concorde(args).json.error.code, 'specs_unloadable', args[0])
  }
  t.equal(resultOf(['modules', '--modules', 'module.db']).modules.length, 1)
  t.equal(resultOf(['modules', '--at', 'HEAD']).modules.length, 4)
})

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
    paths: [{ path: 'src/db/c.js', modules: ['module.db'], owners: ['module.db'] }],
    modules: ['module.db'],
    dependents: ['module.api', 'module.web'],
  })
  t.equal(project.concorde(['impact', '../x']).json.error.code, 'outside_root')
})

t.test('registry --check reports a stale record, and --write refreshes it', async (t) => {
  const registry = project.editJson(REGISTRY, (value) => Object.assign(value, { $schema: 'x' }))
  const stale = registry.read(REGISTRY)
  project.editJson('specs/api/module.md.json', ({ module }) => {
    Object.assign(module, { title: 'API', uses: [] })
  })

  const { status, json } = project.concorde(['registry', '--check'])
  t.strictSame([status, json.status, json.result.stale], [1, 'invalid', ['module.api']])
  const [{ line, ...finding }] = json.findings
  t.match(finding, { rule_id: 'CHK.registry.mirror', source: REGISTRY, message: /title, uses$/ })
  t.match(stale.split('\n')[line], '"id": "module.api"')
  t.equal(project.read(REGISTRY), stale)
  t.match(project.concorde(['registry', '--check', '--jq', '.status']), { status: 1 })

  const written = { status: 0, json: { artifacts: [REGISTRY] }, stderr: /git commit/ }
  t.match(project.concorde(['registry', '--write']), written)
  const fresh = JSON.parse(stale)
  Object.assign(fresh.modules[2], { title: 'API', uses: [] })
  t.strictSame(project.readJson(REGISTRY), fresh)
  t.match(project.concorde(['registry', '--check']), { status: 0, json: { status: 'success' } })
})

t.test('registry --write leaves a fresh registry as it was typed', async (t) => {
  const typed = `\ufeff${JSON.stringify(project.readJson(REGISTRY))}\r\n`
  project.write({ [REGISTRY]: typed })
  t.equal(project.concorde(['registry', '--write']).json.status, 'unchanged')
  t.equal(project.read(REGISTRY), typed)
})

t.test('registry needs exactly one mode', async (t) => {
  for (const flags of [[], ['--write', '--check']]) {
    t.match(project.concorde(['registry', ...flags]), { status: 3, stderr: /--write or --check/ })
  }
})
