import { Project, projectWith } from '../support/project.js'
import { GLOSSARY } from '../support/specs.js'
import t from '../support/tap.js'
import { external, grantOf, restore, runGrant } from './grants.js'

const CONFIG = '.concorde/config.json'
const REGISTRY = '.concorde/specs.json'
const [ROOT, A, B, OTHER] = ['root', 'a', 'b', 'other'].map((key) => `specs/${key}/module.md.json`)

const project = projectWith(t, {
  modules: {
    root: { contains: ['a'] },
    a: { binds: ['src/'], uses: ['b'], documents: { promises: 'None.' } },
    b: {},
    other: {},
  },
  concepts: { x: 'a' },
  files: { 'src/a.js': '' },
})

const edit = (path, change) => () => project.editJson(path, change)
const write = (path, content) => () => project.write({ [path]: content })
const declare = (path, list, item) => edit(path, ({ module }) => module[list].push(item))
const relate = (path, relation, target) => declare(path, relation, { target, meaning: '#x' })
const bind = (entry) => edit(A, ({ defines }) => defines[0].entries.push(entry))
const set = (path, fields) => edit(path, (value) => Object.assign(value, fields))

/** Holds `error` to a file, a remedy, and a line of that file that shows `culprit`. */
function assertPlace(t, error, path, culprit) {
  t.match(error, { location: { path }, remediation: /\w/ })
  t.match(project.read(path).split('\n')[error.location.line - 1], culprit, error.message)
}

t.test('a wrong request is refused with its own code', async (t) => {
  for (const [flags, code, stderr] of [
    ['--type test', 'invalid_input', /--modules is required/],
    ['--type test --modules module.a,module.a', 'invalid_input', /module\.a is named twice/],
    ['--modules module.a', 'invalid_task_type', /--type is required/],
    ['--modules module.a --type implemnt', 'invalid_task_type', /Did you mean implement\?/],
    ['--type test --modules module.othr', 'unknown_module', /are: module\.other, module\./],
  ]) {
    const json = { status: 'failed', result: null, error: { code } }
    t.match(project.concorde(['grant', ...flags.split(' ')]), { status: 3, stderr, json }, flags)
  }
})

t.test('a project without Specs is sent to init', async (t) => {
  const { error } = runGrant(new Project(t), 'a', 'test').json
  t.match(error, { code: 'not_initialized', remediation: /concorde init/ })
})

t.test('an unreadable configuration or registry is refused at its line', async (t) => {
  const bindTo = (fields) => edit(CONFIG, ({ protocol }) => Object.assign(protocol, fields))
  for (const [change, code, path, culprit] of [
    [set(CONFIG, { profile_version: 20, x: 1 }), 'unsupported_profile', CONFIG, '20'],
    [set(CONFIG, { registry: '../specs.json' }), 'invalid_config', CONFIG, '../specs.json'],
    [bindTo({ version: '14.0.0' }), 'protocol_mismatch', CONFIG, '14.0.0'],
    [bindTo({ digest: 'sha256:0' }), 'protocol_mismatch', CONFIG, '"protocol"'],
    [set(REGISTRY, { schema_version: 2 }), 'invalid_registry', REGISTRY, 'schema_version'],
  ]) {
    change()
    const { error } = runGrant(project, 'a', 'understand').json
    t.equal(error.code, code)
    assertPlace(t, error, path, culprit)
    restore(project)
  }
})

// verifies: scenario.spec.fault
t.test('a fault that makes the boundary untrustworthy is a cause, with its line', async (t) => {
  const bindThroughLink = () => bind('link/a.js')().link('link', 'src')
  const repeatKey = write(B, project.read(B).replace('"uses": [],', '"uses": [],\n"uses": [1],'))
  const registerTwice = edit(REGISTRY, ({ modules }) => modules.push(modules[3]))
  const include = (item) => declare(A, 'includes', item)
  for (const [change, code, path, culprit] of [
    [write(A, '{\n  oops\n}'), 'document_schema', A, 'oops'],
    [repeatKey, 'document_schema', B, '[1]'],
    [set(A, { define: [] }), 'document_schema', A, '"define"'],
    [write(ROOT, '{\n  oops\n}'), 'document_schema', ROOT, 'oops'],
    [write('specs/a/promises.md', null), 'document_pair', A, 'promises.md'],
    [write(B, null), 'document_pair', REGISTRY, 'specs/b/module.md'],
    [edit(A, ({ document }) => delete document.role), 'document_role', A, '"document"'],
    [set(B, { module: undefined }), 'document_entry', B, '{'],
    [declare(A, 'owns', '../x.md'), 'document_path', A, '../x.md'],
    [bind('../outside/'), 'binds_exists', A, '../outside/'],
    [bind('src\\a.js'), 'binds_exists', A, 'a.js'],
    [bindThroughLink, 'binds_exists', A, 'link/a.js'],
    [include(external('/etc/')), 'external_exists', A, '/etc/'],
    [declare(OTHER, 'owns', 'specs/a/promises.md'), 'owns_unique', OTHER, 'promises.md'],
    [registerTwice, 'node_id', REGISTRY, 'module.other'],
    [relate(A, 'uses', 'module.gone'), 'relation_endpoints', A, 'module.gone'],
    [include({ ...external('document.gone'), kind: 'document' }), 'relation_endpoints', A, 'gone'],
    [relate(OTHER, 'contains', 'module.a'), 'contains_single_parent', OTHER, 'module.a'],
    [relate(A, 'contains', 'module.root'), 'contains_acyclic', ROOT, '"contains"'],
    [write(GLOSSARY, null), 'glossary_declared', ROOT, '"glossary"'],
    [set(GLOSSARY, { concepts: {} }), 'glossary_schema', GLOSSARY, '"concepts"'],
  ]) {
    change()
    const { error } = runGrant(project, 'a', 'understand').json
    t.match(error, { code: 'specs_unloadable', causes: [{ code }] })
    assertPlace(t, error.causes[0], path, culprit)
    restore(project)
  }
})

t.test("an unrelated Module's metadata stops only a grant that reads all code", async (t) => {
  project.write({ [OTHER]: '' })
  t.equal(runGrant(project, 'a', 'understand').status, 0)
  t.match(runGrant(project, 'a', 'implement').json.error.causes, [
    { code: 'document_pair', location: { path: OTHER } },
  ])
  restore(project)
})

// verifies: scenario.spec.poor-prose
t.test('poor prose, a stale registry and older fields do not stop a grant', async (t) => {
  const { entries } = grantOf(project, 'a', 'implement')
  project
    .write({
      'specs/a/promises.md': '## scenario.a.x — Bad; very\n\n- THEN first\n\n```mermaid\nunclosed',
      'specs/a/module.md': '[No term](../glossary.json#concept.gone), and no anchor.',
      'config/specs.json': { schema_version: 3, modules: project.readJson(REGISTRY).modules },
      [REGISTRY]: null,
    })
    .editJson(CONFIG, (config) => {
      Object.assign(config, { profile_version: 18, registry: 'config/specs.json' })
    })
    .editJson(A, (metadata) => {
      Object.assign(metadata, { $schema: 'x', extensions: { tool: 1 } })
      metadata.module.title = 'Renamed'
      metadata.defines[0].pending = ['later.js']
    })
  t.strictSame(grantOf(project, 'a', 'implement').entries, entries)
})
