import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import fc from 'fast-check'
import { CHECKOUT } from '../../support/concorde.js'
import { importTypeScript } from '../../support/source.js'
import t from '../../support/tap.js'
import { IS_THOROUGH } from '../../support/users.js'

const { parseAnyBlocks, parseAnyInline } = await importTypeScript('lib/spec/reading/full-parser.ts')
const { parsePlainBlocks } = await importTypeScript('lib/spec/reading/plain-blocks.ts')
const { parsePlainInline } = await importTypeScript('lib/spec/reading/plain-inline.ts')

const RUNS = IS_THOROUGH ? 500_000 : 10_000

const PLAIN_LINES = [
  ...[
    '',
    '',
    '',
    ' ',
    'Text',
    'More text  ',
    '**Bold** start',
    '`code` start',
    '[a](b) start',
    '3 items',
  ],
  ...['# Title', '## req.a.b — Title ', '- item', '* item', '+ item', '1. one', '12) twelve'],
  ...[
    '  indented',
    '     far',
    '<a id="x"></a>',
    '<a id="x"></a>Text',
    '```',
    '```d2',
    '~~~',
    'Ünï',
  ],
]
const OTHER_LINES = [
  ...[
    '#',
    '#Title',
    '# Title #',
    '####### Seven',
    ' # Title',
    '-',
    '- ',
    '-  item',
    '- - a',
    '- # a',
  ],
  ...[
    '  - nested',
    '   1. nested',
    '---',
    '===',
    '***',
    '* * *',
    '___',
    '> quote',
    'a | b',
    '| a |',
  ],
  ...[
    '--|--',
    ':-|-',
    '- | -',
    '[a]: b',
    '<div>',
    '<a id="x">',
    '<!-- c',
    '````',
    '``` a`',
    ' ```',
  ],
  ...[
    '``` ',
    '1.',
    '1.5 times',
    '2024. A year',
    '1234567890. ten',
    '\ta',
    '\u00a0',
    '\u2003a',
    '_a_',
  ],
  ...[
    '- ```',
    '- <div>',
    '- 1. a',
    '# \u00a0',
    '\u2028',
    '# a\u2028b',
    '``',
    '\f',
    'a\\',
    '- [x] done',
  ],
]
const PLAIN_WORDS = [
  ' ',
  ' ',
  'a',
  'Word',
  '.',
  '\n',
  '[b](c.md#d)',
  '`x`',
  '**bold**',
  'a_b',
  '<a id="x"></a>',
]
const OTHER_WORDS = [
  ...[
    '[',
    ']',
    '(',
    ')',
    '!',
    '`',
    '``',
    '` x `',
    '*',
    '**',
    '_',
    '__',
    '\\',
    '&',
    '&amp;',
    '<',
    '<b>',
  ],
  ...[
    '[a\nb](c)',
    '[a]()',
    '[a](b c)',
    '[a](<b>)',
    '[a](b "t")',
    '[http://a.b](http://a.b)',
    '[ ](x)',
  ],
  ...[
    '[a](https://b.c/d)',
    '[a](file:x)',
    '[`a`](b)',
    '[a](b%20c)',
    '**a b**',
    '**a_b**',
    '**a.**',
  ],
  ...[
    'é',
    '\u00a0',
    ',',
    ':',
    '#',
    '  ',
    '`a\nb`',
    '[a][b]',
    '[a](b_c)',
    '`[a](b)`',
    '\t',
    '~',
    '"',
  ],
]

const mostly = (plain, other) =>
  fc.oneof(
    { weight: 8, arbitrary: fc.constantFrom(...plain) },
    { weight: 1, arbitrary: fc.constantFrom(...other) },
  )

/** Counts the inputs that the plain parser takes, and lists those on which the two differ. */
function compare(texts, parsePlain, parseAny) {
  const taken = texts.filter((text) => parsePlain(text) !== undefined)
  const differing = taken.filter((text) => !isDeepStrictEqual(parsePlain(text), parseAny(text)))
  return {
    share: taken.length / texts.length,
    differing: differing.sort((a, b) => a.length - b.length).slice(0, 5),
  }
}

const compareBlocks = (texts) =>
  compare(texts, parsePlainBlocks, (text) => parseAnyBlocks(text, {}))
const compareInlines = (texts) =>
  compare(
    // Text without any markup has never gone to the full parser.
    texts.filter((text) => /[[`<\\&*_]/.test(text)),
    (text) => parsePlainInline(text, 3),
    (text) => parseAnyInline(text, 3, {}),
  )

t.test(
  'on random lines, the plain parser gives up or finds the blocks of the full one',
  async (t) => {
    const lines = fc.array(mostly(PLAIN_LINES, OTHER_LINES), { minLength: 1, maxLength: 7 })
    const texts = fc
      .sample(lines, { seed: 19, numRuns: RUNS })
      .map((each) => `${each.join('\n')}\n`)
    const { share, differing } = compareBlocks(texts)
    t.strictSame(differing, [])
    t.ok(share > 0.2, `it took ${share} of them`)
  },
)

t.test(
  'on random words, the plain parser gives up or finds the links of the full one',
  async (t) => {
    const words = fc.array(mostly(PLAIN_WORDS, OTHER_WORDS), { minLength: 1, maxLength: 7 })
    const texts = fc.sample(words, { seed: 19, numRuns: RUNS }).map((each) => each.join('').trim())
    const { share, differing } = compareInlines(texts)
    t.strictSame(differing, [])
    t.ok(share > 0.2, `it took ${share} of them`)
  },
)

t.test("the two parsers agree on Concorde's own Specs, Protocol and manual", async (t) => {
  const texts = ['share/specs', 'protocol', 'man'].flatMap((folder) =>
    readdirSync(join(CHECKOUT, folder), { recursive: true })
      .filter((name) => name.endsWith('.md'))
      .map((name) => readFileSync(join(CHECKOUT, folder, name), 'utf8')),
  )
  const blocks = compareBlocks(texts)
  const paragraphs = texts.flatMap((text) =>
    parseAnyBlocks(text, {}).blocks.filter(({ kind }) => kind === 'paragraph'),
  )
  const inlines = compareInlines(paragraphs.map(({ content }) => content))
  t.strictSame([blocks.differing, inlines.differing], [[], []])
  t.ok(blocks.share > 0.2 && inlines.share > 0.5, `it took ${blocks.share} and ${inlines.share}`)
})
