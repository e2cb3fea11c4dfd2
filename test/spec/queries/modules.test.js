import t from '../../support/tap.js'
import { layeredProject } from './layered.js'

const project = layeredProject(t)
const resultOf = (args, options) => project.concorde(args, options).json.result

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
  for (const args of [
    ['modules'],
    ['module', 'show', 'module.db'],
    ['impact', 'both.js'],
    ['registry', '--write'],
  ]) {
    t.equal(project.concorde(args).json.error.code, 'specs_unloadable', args[0])
  }
  t.equal(resultOf(['modules', '--modules', 'module.db']).modules.length, 1)
  t.equal(resultOf(['modules', '--at', 'HEAD']).modules.length, 4)
})

t.test('modules --format tree draws each Module below its parent', async (t) => {
  project.editJson('specs/root/module.md.json', ({ module }) => module.contains.pop())
  project.editJson('specs/web/module.md.json', ({ module }) => {
    module.title = 'Two\nlines'
    module.contains.push({ target: 'module.db', meaning: '#x' })
  })
  const tree = (...flags) => project.concorde(['modules', '--format', 'tree', ...flags]).stdout
  t.strictSame(tree().split('\n'), [
    'module.root  Module root',
    '├── module.web  Two\\u000alines',
    '│   └── module.db  Module db',
    '└── module.api  Module api',
    '',
  ])
  t.equal(tree('--modules', 'module.db', '--files'), 'module.db  Module db (2 files)\n')
})

t.test('module show gives the block, what the documents define, and the users', async (t) => {
  project.write({ 'specs/api/more.md': '# More\n\n## req.api.fast — Fast\n\nIt SHALL hurry.\n' })
  const entry = 'specs/api/module.md'
  t.strictSame(resultOf(['module', 'show', 'module.api']), {
    id: 'module.api',
    ...project.readJson(`${entry}.json`).module,
    entry,
    parent: 'module.root',
    used_by: ['module.web'],
    documents: [
      { id: 'document.api.module', path: entry, role: 'module' },
      { id: 'document.api.more', path: 'specs/api/more.md', role: 'implementation' },
    ],
    realizations: [
      {
        id: 'realization.api.code',
        title: 'Code',
        meaning: '#realization.api.code',
        entries: ['src/api/', 'both.js'],
        document: entry,
      },
    ],
    promises: [
      {
        id: 'req.api.fast',
        kind: 'requirement',
        title: 'Fast',
        path: 'specs/api/more.md',
        line: 3,
      },
    ],
    terms: [
      {
        id: 'concept.x',
        title: 'Term x',
        owner: 'module.api',
        definition: 'A thing that the tests need.',
      },
    ],
  })
  t.strictSame(resultOf(['module', 'show', 'module.api', '--at', 'HEAD']).promises, [])
  t.match(project.concorde(['module', 'show', 'api']), { status: 3, stderr: /mean module\.api\?/ })
})

t.test('module show --format text has a section for each fact that is there', async (t) => {
  const { stdout } = project.concorde(['module', 'show', 'module.web', '--format', 'text'])
  t.strictSame(stdout.split('\n\n'), [
    'module.web  Module web',
    'Parent\n  module.root',
    'Uses\n  module.api, relying on concept.x',
    'Documents\n  specs/web/module.md (module)',
    'Realizations\n  realization.web.code  Code\n    src/web/',
    'Terms\n  concept.x  Term x (from module.api)\n',
  ])
})
