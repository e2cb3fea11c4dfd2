import { projectWith } from '../../support/project.js'
import { testRules } from '../../support/rules.js'
import t from '../../support/tap.js'
import { fence, testReadings, writing } from './readings.js'

const REQ = 'CHK.requirement.statement'
const STEPS = 'CHK.scenario.steps'
const PATH = 'specs/a/promises.md'

const requirement = (body) => `## req.a.ID — Title\n\n${body}\n`
const steps = (...items) => items.map((item) => `- ${item}\n`).join('')
const scenario = (...items) => `## scenario.a.ID — Title\n\n${steps(...items)}`
const SOUND = requirement('A SHALL work.')
const BROKEN = requirement('A works.')
const headed = (heading) => `${heading}\n\nA SHALL work.\n`
const nested = (depth) =>
  Array.from({ length: depth }, (_, level) => `${'  '.repeat(level)}- x\n`).join('')
const asWindows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`

testRules(
  t,
  projectWith(t, {
    modules: { a: { binds: ['.gitignore'], documents: { promises: '# Promises\n' } } },
  }),
  [
    {
      rule: REQ,
      when: 'a statement has no SHALL',
      fails: writing(PATH, '## req.a.x — X\n\nA shall work.\n'),
      passes: writing(PATH, '## req.a.x — X\n\nA SHALL NOT fail.\n'),
      at: `${PATH}:3`,
      says: /exactly one SHALL.*has none\nWrite SHALL in capitals/,
    },
    {
      rule: STEPS,
      when: 'a scenario has no THEN',
      fails: writing(PATH, `## scenario.a.x — X\n\n${steps('WHEN a', 'AND b')}`),
      passes: writing(PATH, `## scenario.a.x — X\n\n${steps('WHEN a', 'THEN b')}`),
      at: `${PATH}:1`,
      says: /scenario\.a\.x has no THEN/,
    },
  ],
)

testReadings(t, {}, [
  ['a statement with two SHALLs', requirement('A SHALL go and SHALL NOT stop.'), [REQ, 3, /has 2/]],
  ['a SHALL in a code span does not count', requirement('A SHALL print `SHALL`.')],
  [
    'a statement of two sentences',
    requirement('A SHALL go. It is quick.'),
    [REQ, 3, /"It is quick."/],
  ],
  [
    'abbreviations, numbers and code end no sentence',
    requirement('A SHALL read 3.5 files, e.g. `a. B` or a.ts, etc. in turn.'),
  ],
  [
    'an abbreviation before a name or a number ends none',
    requirement(
      'Acme Inc. SHALL send J. Doe, at 5 p.m. UTC on Sept. 3, the U.S. Postal qty. report.',
    ),
  ],
  ['an abbreviation may end one', requirement('A SHALL ship to the U.S. It is near.'), [REQ, 3]],
  [
    'a wrapped statement reads as unwrapped',
    requirement('A\n**SHALL**\nNOT fail.\n\nWhy. Because.'),
  ],
  ['a statement may lead into a list', requirement('A SHALL keep:\n\n- this\n- that')],
  [
    'an anchor and a comment may precede it',
    requirement('<a id="x"></a>\n\n<!-- c -->\n\nA SHALL go.'),
  ],
  ['a requirement without a statement', requirement('- A SHALL go.'), [REQ, 1, /has none/]],
  ['a deeper heading', `${SOUND}\n### Why\n\nSo.\n`, [REQ, 5, /no deeper heading/]],
  ['a heading of the same level ends it', `${SOUND}\n## Why\n\nSo.\n`],
  ['an item that starts with a known id', `${SOUND}\n- req.a.ID holds\n`, [REQ, 5, /no list item/]],
  ['an item that links one', `${SOUND}\n- [req.a.ID](#req.a.ID) holds\n`],

  [
    'each dash and level serves',
    `${headed('## req.a.ID – T')}\n# B\n\n${headed('##### req.b.ID - T {#x}')}`,
  ],
  ...[
    ['# req.a.ID — Title', /has level 1/],
    ['###### req.a.ID — Title', /has level 6/],
    ['## req.a.ID: Title', /Write "## req\.a\.d\d+ — Title"/],
    ['## req.a.ID—Title'],
    ['## req.a.ID'],
    ['## REQ.A.ID — Title', /Write "## req\.a\.d\d+ — Title"/],
    ['## **req.a.ID** — Title'],
    ['## `req.a.ID` — Title'],
    ['## 1. req.a.ID — Title'],
    ['## requirement.a.ID — Title'],
    ['## rec.a.ID — Title'],
    ['## req-ID — Title'],
    ['##req.a.ID — Title', /no heading/],
    ['##\u00a0req.a.ID — Title', /U\+00A0/],
    ['\u200b## req.a.ID — Title', /U\+200B/],
    ['\x1b[1m## req.a.ID — Title\x1b[0m', /U\+001B/],
    ['## \x1b[1mreq.a.ID — Title\x1b[0m', /U\+001B/],
    ['**req.a.ID — Title**', /no heading/],
    ['req.a.ID — Title', /no heading/],
    ['- req.a.ID — Title', /in a list/],
    ['- ## req.a.ID — Title', /in a list/],
    ['    ## req.a.ID — Title', /indented as code/],
  ].map(([heading, says]) => [`the heading "${heading}"`, headed(heading), [REQ, 1, says]]),
  ['a heading that HTML swallows', `<details>\n${SOUND}`, [REQ, 2, /HTML above/]],
  [
    'a mistyped heading is one finding',
    `${SOUND}\n###### req.b.ID — T\n\nSee [it](#req.b.ID).\n`,
    [REQ, 5],
  ],
  [
    'ordinary text is no heading',
    '# Scenario.js\n\n## Scenario-based tests\n\nreq.body is read.\n\n## Requirements\n\n`req.x` — so\n',
  ],

  [
    'a fence declares nothing',
    `${fence('', BROKEN)}\n~~~\n${BROKEN}~~~\n\n\`\`\`\`md\n${fence('md', BROKEN)}\`\`\`\`\n`,
  ],
  ['nor does one in a list item', '- So:\n\n  ```\n  ## req.a.ID — T\n  ```'],
  ['nor a comment or front matter', `---\n${BROKEN}---\n\n<!--\n${BROKEN}-->\n`],
  ['a rule is no front matter', `---\n\n${BROKEN}\n---\n`, [REQ, 5]],
  ['an unclosed fence', `Text.\n\n~~~~\n${SOUND}~~~\n`, [REQ, 3, /no closing ~~~~/]],
  [
    'a fence closed only by the next one',
    `\`\`\`js\n\n${SOUND}\n${fence('js', '1')}`,
    [REQ, 1, /no closing/],
  ],
  ['an unclosed comment', `Text.\n\n<!-- later\n\n${SOUND}`, [REQ, 3, /no closing -->/]],
  ['an unclosed comment in a paragraph', 'Text\nand <!-- later\n', [REQ, 2, /no closing -->/]],
  ['the opening of a comment as code', 'Type `<!--` first.\n'],
  ['lists nested too deep', `${nested(20)}\n${SOUND}`, [REQ, 20, /19 deep/]],
  ['lists nested as deep as is read', `${nested(19)}\n${BROKEN}`, [REQ, 23, /SHALL/]],
  ['quotes nested far too deep', `${'>'.repeat(50_000)} x\n`, [REQ, 1, /deeper/]],
  [
    'CRLF and a BOM change no line',
    asWindows(`${BROKEN}\n${scenario('WHEN a', 'b')}`),
    [REQ, 3],
    [STEPS, 8],
  ],

  [
    'a full scenario',
    scenario('GIVEN a', 'AND b', '**WHEN** c\n  wraps', 'THEN d', 'BUT e', 'THEN f'),
  ],
  [
    'a step without a keyword',
    scenario('Whenever a', 'THEN b'),
    [STEPS, 3, /this is "Whenever a"/],
  ],
  ['a keyword is a whole word', scenario('WHEN a', 'THEN b', 'ANDROID'), [STEPS, 5]],
  ['an empty step', scenario('WHEN a', '', 'THEN b'), [STEPS, 4]],
  [
    'a scenario that opens with AND',
    scenario('AND a', 'WHEN b', 'THEN c'),
    [STEPS, 3, /opens with AND/],
  ],
  ['keywords in any letter case', scenario('Given a', 'when b', '**Then** c', 'And d')],
  ['a scenario without WHEN', scenario('GIVEN a', 'THEN b'), [STEPS, 1, /has no WHEN/]],
  ['a scenario without steps', scenario(), [STEPS, 1, /no list of steps/]],
  [
    'a step back',
    scenario('WHEN a', 'THEN b', 'WHEN c', 'THEN d'),
    [STEPS, 5, /WHEN follows a THEN/],
  ],
  [
    'a misspelt scenario',
    `## Scenerio.a.ID — T\n\n${steps('WHEN a', 'THEN b')}`,
    [STEPS, 1, /## scenario\.a/],
  ],
  [
    'the steps of a scenario in bold are not those of the one before',
    `${scenario('WHEN a', 'THEN b')}\n**scenario.b.ID — T**\n\n${steps('WHEN a', 'THEN b')}`,
    [STEPS, 6, /no heading/],
  ],
])
