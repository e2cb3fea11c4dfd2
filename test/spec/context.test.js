import { projectWith } from '../support/project.js'
import { GLOSSARY } from '../support/specs.js'
import t from '../support/tap.js'
import { external, grantOf, levelsOf, restore } from './grants.js'

const link = (key) => `[a term](../glossary.json#concept.${key})`
const contract = { id: 'contract.part.c', version: 1, schema: {}, semantics: '', example: 1 }
const reliesOn = ['req.part.r', 'scenario.part.s', 'contract.part.c', 'concept.relied']
const OTHER_CONCEPTS = ['relied', 'linked', 'related', 'inDefinition', 'broader', 'old', 'verbed']
const UNSELECTED_CONCEPTS = ['contrasted', 'distant', 'unselected']

const project = projectWith(t, {
  modules: {
    root: { contains: ['a'] },
    a: {
      binds: ['src/'],
      contains: ['child'],
      uses: ['whole', { target: 'part', relies_on: reliesOn }],
      includes: [
        { kind: 'module', target: 'module.included', reason: 'Needed.' },
        { kind: 'document', target: 'document.single.one', reason: 'Needed.' },
        external('vendor/'),
      ],
      relations: [{ type: 'relates', source: 'module.a', verb: 'is', target: 'concept.related' }],
      text: 'See [the far Module](../far/module.md).',
    },
    child: {},
    whole: { uses: ['far'], includes: [external('far/')], documents: { more: link('linked') } },
    part: {
      documents: {
        requirement: '## req.part.r — Title\n',
        scenario: '<!-- note -->\n\n##### scenario.part.s - Title\n',
        contract: `\`\`\`concorde-contract\n${JSON.stringify(contract)}\n\`\`\`\n`,
        longer: `## req.part.r2 — Title\n\nAs req.part.r, of ${link('unselected')}.\n`,
        fenced: '````\n```\n## req.part.r — Title\n```\n````\n\n~~~\n## req.part.r — Title\n~~~\n',
        nested: '- Item\n\n  ```\n  ## req.part.r — Title\n  ```\n',
      },
    },
    included: { documents: { more: 'More.' } },
    single: { documents: { one: 'One.', two: 'Two.' } },
    far: { text: link('distant') },
  },
  concepts: {
    ...Object.fromEntries([...OTHER_CONCEPTS, ...UNSELECTED_CONCEPTS].map((key) => [key, 'far'])),
    relied: 'part',
    owned: {
      owner: 'a',
      definition: 'A kind of [thing](#concept.inDefinition).',
      contrasts: [{ target: 'concept.contrasted', reason: 'Differs.' }],
    },
    inDefinition: { owner: 'far', narrows: ['concept.broader'] },
    broader: { owner: 'far', supersedes: 'concept.old' },
    old: { owner: 'far', relates: [{ verb: 'has', target: 'concept.verbed' }] },
    verbed: { owner: 'far', narrows: ['concept.owned'] },
  },
  files: { 'src/a.js': '', 'vendor/api.md': 'Rates.', 'vendor/logo.png': '', 'far/x': '' },
})
const grant = grantOf(project, 'a', 'understand')

t.test('the Spec context is what the relations select, one level deep', async (t) => {
  const documents = [
    ...['a/module', 'child/module', 'included/module', 'included/more', 'part/contract'],
    ...['part/module', 'part/requirement', 'part/scenario', 'single/one', 'whole/module'],
    'whole/more',
  ]
  t.strictSame(
    Object.keys(levelsOf(grant)),
    [
      'src/a.js',
      'vendor/',
      ...documents.flatMap((name) => [`specs/${name}.md`, `specs/${name}.md.json`]),
    ].sort(),
  )
})

t.test('the terms are whole entries, closed over everything but contrasts', async (t) => {
  const ids = ['owned', ...OTHER_CONCEPTS].map((key) => `concept.${key}`)
  const entries = project.readJson(GLOSSARY).concepts.filter(({ id }) => ids.includes(id))
  t.equal(entries.length, ids.length)
  t.strictSame(grant.terms, entries)
})

// verifies: scenario.spec.commit
t.test('a commit gives the same grant as its clean worktree', async (t) => {
  t.strictSame(grantOf(project, 'a', 'understand', '--at', 'HEAD'), grant)
})

t.test('Specs saved with CRLF and a BOM give the same grant', async (t) => {
  for (const path of project.git('ls-files', '*.json', 'specs', '.concorde/protocol').split('\n')) {
    project.write({ [path]: `\ufeff${project.read(path).replaceAll('\n', '\r\n')}` })
  }
  t.strictSame(grantOf(project, 'a', 'understand'), grant)
  restore(project)
})

const append = (path) => () => project.write({ [path]: `${project.read(path)} ` })
const create = (path) => () => project.write({ [path]: 'New.' })
const retitle = (key) => () =>
  project.editJson(GLOSSARY, ({ concepts }) => {
    concepts.find(({ id }) => id === `concept.${key}`).title = 'Other'
  })

t.test('the context identity changes with each thing that is selected', async (t) => {
  const changes = {
    'its own reading': append('specs/a/module.md'),
    'its own declarations': append('specs/a/module.md.json'),
    'a document that it relies on': append('specs/part/scenario.md'),
    'a term at the end of the closure': retitle('verbed'),
    'external material': append('vendor/api.md'),
    'new external material': create('vendor/new.md'),
  }
  for (const [name, change] of Object.entries(changes)) {
    change()
    t.not(grantOf(project, 'a', 'understand').context_identity, grant.context_identity, name)
    restore(project)
  }
})

t.test('the context identity changes with nothing else', async (t) => {
  const unselected = ['specs/part/longer.md', 'specs/far/module.md.json', 'specs/root/module.md']
  const others = ['src/a.js', 'vendor/logo.png', 'far/x', '.concorde/specs.json', GLOSSARY]
  for (const path of [...unselected, ...others]) append(path)()
  for (const change of [create('src/new.js'), retitle('contrasted')]) change()
  for (const type of ['understand', 'implement']) {
    t.equal(grantOf(project, 'a', type).context_identity, grant.context_identity, type)
  }
  restore(project)
})

t.test('only a real link to the glossary selects a term', async (t) => {
  const links = {
    plain: 'A LINK.',
    besideCode: '`a` LINK `b`\n\n```d2\na -> b\n```',
    betweenFences: '```\n~~~\n```\nLINK\n~~~\n```\n~~~',
    afterAnchor: '<a id="x"></a>\nLINK',
    table: '| a |\n|---|\n| LINK |',
    wrapped: '[a\nterm](TARGET)',
    titled: '[a term](TARGET "Title")',
    reference: '[a term][1]\n\n[1]: TARGET',
    encoded: '[a term](../../specs/gl%6Fssary.json#concept.encoded)',
  }
  const notLinks = {
    fence: '```\nLINK\n```',
    longFence: '````\n```\nLINK\n````',
    tildes: '~~~\nLINK\n~~~',
    unclosed: '```\nLINK',
    listFence: '- a\n  ```\n  LINK\n  ```',
    span: '`LINK`',
    doubleSpan: '``a ` LINK``',
    wrappedSpan: '`a\nLINK`',
    comment: '<!--\nLINK\n-->',
    frontMatter: '---\nx: LINK\n---\n',
    indented: 'a\n\n    LINK',
    escaped: '\\LINK',
    image: '!LINK',
    otherFile: '[a term](glossary.json#concept.otherFile)',
  }
  const documents = Object.entries({ ...links, ...notLinks }).map(([key, text]) => [
    key,
    text.replace('LINK', link(key)).replace('TARGET', `../glossary.json#concept.${key}`),
  ])
  const linking = projectWith(t, {
    modules: { owner: {}, a: { documents: Object.fromEntries(documents) } },
    concepts: Object.fromEntries(documents.map(([key]) => [key, 'owner'])),
  })
  t.strictSame(
    grantOf(linking, 'a', 'understand').terms.map(({ id }) => id.slice('concept.'.length)),
    Object.keys(links).sort(),
  )
})
