import { projectWith } from '../../support/project.js'
import { testRules } from '../../support/rules.js'
import { GLOSSARY } from '../../support/specs.js'
import t from '../../support/tap.js'
import { fence, testReadings, writing } from './readings.js'

const LENGTH = 'CHK.style.sentence-length'
const SEMICOLON = 'CHK.style.semicolon'
const OBLIGATION = 'CHK.style.one-obligation'
const PATH = 'specs/a/notes.md'

const words = (count) => Array(count).fill('word').join(' ')
const defining = (definition) => (project) =>
  project.editJson(GLOSSARY, ({ concepts }) => Object.assign(concepts[0], { definition }))
const project = projectWith(t, {
  modules: { a: { binds: ['.gitignore'], documents: { notes: 'Notes.\n' } } },
  concepts: { x: 'a' },
})

testRules(t, project, [
  {
    rule: LENGTH,
    when: 'a sentence has 36 words',
    fails: writing(PATH, `Short.\n${words(20)}\n${words(16)}.`),
    passes: writing(PATH, `Short.\n${words(20)}\n${words(15)}.`),
    at: `${PATH}:2`,
    says: /at most 35 words.*has 36/,
  },
  {
    rule: LENGTH,
    when: 'a definition has 51 words',
    fails: defining(`${words(51)}.`),
    passes: defining(`${words(50)}.`),
    at: GLOSSARY,
  },
  {
    rule: SEMICOLON,
    when: 'prose holds one',
    fails: writing(PATH, 'This\nand that; more.'),
    passes: writing(
      PATH,
      `This &amp; \`a; b\` <https://example.invalid/a;b> <!-- ; -->\n\n${fence('', ';')}`,
    ),
    at: `${PATH}:2`,
  },
  {
    rule: OBLIGATION,
    when: 'a sentence holds two',
    fails: writing(PATH, 'It MUST go and MAY stop.'),
    passes: writing(PATH, 'It MUST NOT go, and may print `MAY`. It SHOULD stop.'),
    at: `${PATH}:1`,
  },
])

testReadings(t, {}, [
  ['a code span is one word, and a dash none', `${words(34)} — \`a b c\`.`],
  ['an abbreviation ends no sentence', `${words(20)}, e.g. Two ${words(20)}.`, [LENGTH, 1]],
  [
    'each item and cell stands alone',
    `- ${words(30)}\n- ${words(30)}\n\n| ${words(30)} | ${words(30)} |\n|-|-|`,
  ],
  [
    'only the statement of a requirement may be long',
    `## req.a.ID — T\n\nA SHALL ${words(60)}.\n\n${words(36)}.`,
    [LENGTH, 5],
  ],
  [
    'a statement has one obligation too',
    '## req.a.ID — T\n\nA SHALL go and MAY stop.',
    [OBLIGATION, 3],
  ],
])

t.test('very long lines and runs of marks are validated to the end', async (t) => {
  const runs = [
    ' ',
    '.',
    '. ',
    '."',
    '[',
    '[a](',
    '*a',
    '`a',
    '<a ',
    '<a id="x"></a>',
    '#',
    '{#',
    '<!--',
    'req.',
    '\\',
    '\n[a',
    '\n',
  ]
  const lines = runs.flatMap((run) =>
    ['x', '## req.a'].map((start) => `${start}${run.repeat(20_000)}x`),
  )
  project.write({ [PATH]: `A; b.\n\n${lines.join('\n\n')}` })
  t.match(
    project
      .concorde(['spec-validation'])
      .json.findings.filter(({ rule_id }) => rule_id === SEMICOLON),
    [{ source: PATH, line: 1 }],
  )
})
