import { createHash } from 'node:crypto'
import markdownIt from 'markdown-it'
import { projectWith } from '../../support/project.js'
import t from '../../support/tap.js'
import { external, grantOf, restore } from '../grants.js'

const LINK = 'It needs [x](../glossary.json#concept.x).'
const project = projectWith(t, {
  modules: {
    web: {
      uses: [{ target: 'api', relies_on: ['concept.x'] }],
      includes: [
        { kind: 'document', target: 'document.api.module', reason: 'Too.' },
        external('vendor/'),
      ],
      text: LINK,
      documents: { tests: '## scenario.web.opens — Opens\n\n- WHEN asked\n- THEN it opens\n' },
    },
    api: { documents: { more: 'More.' } },
    db: {},
  },
  concepts: { x: { owner: 'api', narrows: ['concept.y'] }, y: 'db', z: 'db' },
  files: { 'vendor/notes': 'Notes.' },
})
t.afterEach(() => restore(project))

const contextOf = (...args) => project.concorde(['context', ...args]).json.result
const markdown = () => project.concorde(['context', 'module.web', '--format', 'markdown']).stdout
const reasonsOf = ({ reasons }) => reasons.map((reason) => Object.values(reason).join(' '))

t.test('context gives each source and each term with all its reasons', async (t) => {
  const { sources, terms } = contextOf('module.web')
  const borrowed = ['uses module.api', 'includes document document.api.module']
  t.strictSame(
    sources.map((source) => [source.path, source.role, ...reasonsOf(source)]),
    [
      ['api/module', ...borrowed],
      ['web/module', 'owns module.web'],
      ['web/tests', 'owns module.web'],
    ].flatMap(([name, ...reasons]) => [
      [`specs/${name}.md`, 'reading', ...reasons],
      [`specs/${name}.md.json`, 'metadata', ...reasons],
    ]),
  )
  for (const { path, digest } of sources) {
    t.equal(digest, `sha256:${createHash('sha256').update(project.read(path)).digest('hex')}`)
  }
  t.strictSame(
    terms.map((term) => [term.entry.id, ...reasonsOf(term)]),
    [
      ['concept.x', 'relies_on module.api', 'mentions document.web.module'],
      ['concept.y', 'narrows concept.x'],
    ],
  )
})

t.test("its identity is that of the Module's own grant, external material included", async (t) => {
  const before = contextOf('module.web').context_identity
  project.write({ 'vendor/notes': 'Other notes.' })
  const after = contextOf('module.web').context_identity
  t.not(after, before)
  t.equal(after, grantOf(project, 'web', 'implement').context_identity)
  t.equal(contextOf('module.web', '--at', 'HEAD').context_identity, before)
})

t.test('a scenario stands for its owner', async (t) => {
  t.strictSame(contextOf('scenario.web.opens', '--at', 'HEAD'), contextOf('module.web'))
  t.match(project.concorde(['context', 'scenario.web.open']), {
    status: 3,
    stderr: /unknown_scenario.*Did you mean scenario\.web\.opens\?/s,
  })
})

t.test('BOM and CRLF change neither the result nor the text', async (t) => {
  const clean = [contextOf('module.web'), markdown()]
  for (const path of ['specs/web/module.md', 'specs/web/module.md.json']) {
    project.write({ [path]: `\ufeff${project.read(path).replaceAll('\n', '\r\n')}` })
  }
  t.strictSame([contextOf('module.web'), markdown()], clean)
})

t.test('the Markdown holds each file whole, whatever is in it, and its own size', async (t) => {
  project.write({ 'specs/web/tests.md': 'é\n```\n## Terms\n``````\n~~~\n<!--\n## specs/x.md\n' })
  const text = markdown()
  const tokens = markdownIt('commonmark').parse(text, {})
  const paths = ['web/module', 'web/tests', 'api/module'].flatMap((name) => [
    `specs/${name}.md`,
    `specs/${name}.md.json`,
  ])
  const headings = tokens.filter((_, index) => tokens[index - 1]?.type === 'heading_open')
  t.strictSame(
    headings.map(({ content }) => content),
    ['Context of module.web', ...paths, 'Terms'],
  )
  const fenced = tokens.filter(({ type }) => type === 'fence').map(({ content }) => content)
  const { size, terms } = contextOf('module.web')
  t.strictSame(
    JSON.parse(fenced.pop()),
    terms.map(({ entry }) => entry),
  )
  t.strictSame(
    fenced,
    paths.map((path) => project.read(path)),
  )
  t.equal(size.bytes, Buffer.byteLength(text))
  t.match(text, `in ${size.bytes} bytes, about ${size.estimated_tokens} tokens`)
})
