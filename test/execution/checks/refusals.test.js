import { checksFile } from '../../support/checks.js'
import { run } from '../../support/concorde.js'
import { smallProject } from '../../support/project.js'
import t from '../../support/tap.js'

const FILE = '.concorde/checks/module.b.json'
const project = smallProject(t, {
  modules: { a: { binds: ['src/'] }, b: {} },
  files: checksFile({ first: 'true' }),
}).link('linked', 'src')

/** A checks file with its one check's further fields on line 3. */
const withFields = (fields, id = 'second') =>
  `{"checks": [\n{"id": "${id}", "timeout_seconds": 9,\n${fields}}\n]}\n`
const withArgv = (fields) => withFields(`"argv": ["true"], ${fields}`)

function refusal(t, files, options) {
  const { status, json } = project.write(files).concorde(['check'], options)
  project.write(Object.fromEntries(Object.keys(files).map((path) => [path, null])))
  t.equal(status, 1)
  t.notOk(project.has('.concorde/unbound'), 'not even the sound check ran')
  return json.error
}

// The file, then the code, line, detail and remedy that it gets.
const BAD_FILES = {
  'broken JSON': [withFields('"argv": ["true",]'), 'invalid_check', 3, /JSON/, /./],
  'a misspelt key': [withArgv('"input": []'), 'invalid_check', 3, /"input"/, /inputs/],
  'a command as one string': [withFields('"argv": "a b"'), 'invalid_check', 3, /array/, /word/],
  'a NUL in a word': [withFields('"argv": ["a\\u0000"]'), 'invalid_check', 3, /argv/, /NUL/],
  'a list in env': [withArgv('"env": {"CI": [1]}'), 'invalid_check', 3, /env\.CI/, /./],
  'a repeated id': [withFields('"argv": ["x"]', 'first'), 'invalid_check', 2, /a\.json/, /own/],
  'an input outside': [withArgv('"inputs": ["../x"]'), 'invalid_check', 3, /leaves/, /root/],
  'an absolute scratch': [withArgv('"scratch": ["/x"]'), 'invalid_check', 3, /absolute/, /root/],
  'a linked scratch': [withArgv('"scratch": ["linked/x"]'), 'invalid_check', 3, /link/, /real/],
  'a missing input': [withArgv('"inputs": ["*"]'), 'check_input_missing', 3, /exist/, /Wildcards/],
  'a linked input': [withArgv('"inputs": ["linked"]'), 'check_input_missing', 3, /link/, /real/],
  'no interpreter': [
    withFields('"argv": ["{python}"]'),
    'project_python_missing',
    3,
    /no/,
    /config/,
  ],
}

for (const [title, [text, code, line, detail, recommendation]] of Object.entries(BAD_FILES)) {
  t.test(`a checks file with ${title} is refused with its place and the remedy`, async (t) => {
    const error = refusal(t, { [FILE]: text })
    t.match(error, { code, detail, recommendation })
    t.match(error.detail, new RegExp(`^${FILE}:${line}:\\d+: `))
  })
}

t.test('a checks file with CRLF and a BOM reads as the clean one', async (t) => {
  const asWindows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`
  const bad = withArgv('"input": []')
  t.same(refusal(t, { [FILE]: asWindows(bad) }), refusal(t, { [FILE]: bad }))
  const listOf = (text) => project.write({ [FILE]: text }).concorde(['check', '--list']).json
  const good = withArgv('"inputs": ["src/"]')
  t.equal(listOf(good).checks.length, 2)
  t.same(listOf(asWindows(good)), listOf(good))
  project.write({ [FILE]: null })
})

t.test('a checks file that is named for no Module is refused', async (t) => {
  t.match(refusal(t, { '.concorde/checks/Module.b.json': withFields('"argv": ["true"]') }), {
    code: 'invalid_check',
    detail: /^\.concorde\/checks\/Module\.b\.json: /,
    recommendation: /module\.b.*Rename/,
  })
})

t.test('without bubblewrap nothing runs, and the line that installs it is given', async (t) => {
  for (const name of ['node', 'git', 'readlink']) {
    project.link(`../bin/${name}`, run(['sh', '-c', `command -v ${name}`]).stdout.trim())
  }
  t.match(refusal(t, {}, { env: { PATH: project.path('../bin') } }), {
    code: 'check_sandbox_unavailable',
    unhandled: { reason: 'environment' },
    recommendation: 'apt-get install bubblewrap',
  })
})

t.test(
  'a file in the checks folder that is not read is an error, unless it is a leftover',
  async (t) => {
    const inFolder = (names) =>
      Object.fromEntries(names.map((name) => [`.concorde/checks/${name}`, '']))
    const unread = ['.module.b.json', 'module.b', 'module.b.json.txt', 'module.b.jsonc']
    for (const name of unread) {
      const expected = { code: 'invalid_check', detail: `checks/${name}: `, recommendation: FILE }
      t.match(refusal(t, inFolder([name])), expected, name)
    }
    project.write(inFolder([...unread, 'more/module.b.json']))
    const { findings } = project.concorde(['spec-validation']).json
    t.same(
      findings
        .filter(({ rule_id }) => rule_id === 'CONCORDE-CHECK-001')
        .map(({ source }) => source),
      Object.keys(inFolder([...unread, 'more'])),
    )
    project.git('clean', '-fd', '.concorde/checks')
    const leftovers = [
      '.gitkeep',
      '.DS_Store',
      '.module.a.json.swp',
      'module.a.json~',
      '#module.a.json#',
      'README.md',
    ]
    t.equal(project.write(inFolder(leftovers)).concorde(['check', '--list']).status, 0)
  },
)
