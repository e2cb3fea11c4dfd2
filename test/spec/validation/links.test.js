import { projectWith } from '../../support/project.js'
import { testRules } from '../../support/rules.js'
import { GLOSSARY } from '../../support/specs.js'
import t from '../../support/tap.js'
import { fence, testReadings, writing } from './readings.js'

const LINK = 'CHK.term.link'
const UNLINKED = 'CHK.term.unlinked'
const NODE = 'CONCORDE-LINK-001'
const DEAD = 'CONCORDE-LINK-002'
const PATH = 'specs/a/notes.md'

const term = (key, words = 'it') => `[${words}](../glossary.json#concept.${key})`
const CONTRACT =
  '{"id": "contract.a.c", "version": 1, "schema": {}, "semantics": "So.", "example": 1}'
const promises = `## req.a.x — X\n\nA SHALL go.\n\n${fence('concorde-contract', CONTRACT)}`
const SPECS = {
  modules: { a: { binds: ['.gitignore'], documents: { notes: 'Notes.\n', promises } } },
  concepts: {
    charge: { owner: 'a', title: 'Charge' },
    item: { owner: 'a', title: 'Work item' },
    queue: { owner: 'a', title: 'Work item queue' },
  },
}
const defining = (definition) => (project) =>
  project.editJson(GLOSSARY, ({ concepts }) => Object.assign(concepts[0], { definition }))

testRules(t, projectWith(t, SPECS), [
  {
    rule: LINK,
    when: 'a link names no concept',
    fails: writing(PATH, term('chrage')),
    passes: writing(PATH, term('charge')),
    at: `${PATH}:1`,
    says: /Did you mean concept\.charge\?/,
  },
  {
    rule: LINK,
    when: 'a link in a definition names no concept',
    fails: defining('The price of an [item](#concept.gone).'),
    passes: defining('The price of an [item](#concept.item).'),
    at: GLOSSARY,
  },
  {
    rule: UNLINKED,
    when: 'a title is never linked',
    fails: writing(PATH, 'One\nCharge.'),
    passes: writing(PATH, `One Charge.\n\nSee ${term('charge')}.`),
    at: `${PATH}:2`,
    says: /Write \[Charge\]\(\.\.\/glossary\.json#concept\.charge\)/,
  },
  {
    rule: NODE,
    when: 'another document defines the requirement',
    fails: writing(PATH, '[x](#req.a.x)'),
    passes: writing(PATH, '[x](promises.md#req.a.x)'),
    at: `${PATH}:1`,
    says: /Write \(promises\.md#req\.a\.x\)/,
  },
  {
    rule: DEAD,
    when: 'a link leads to no file, unless Git would ignore it',
    fails: writing(PATH, '[x](../../site/api.html)'),
    passes: (project) =>
      project.write({ [PATH]: '[x](../../site/api.html) [y](/site/)', '.gitignore': 'site/\n' }),
    at: `${PATH}:1`,
  },
])

testReadings(t, SPECS, [
  [
    'a term link that misses the glossary',
    '[a](glossary.json#concept.item)',
    [LINK, 1, /Write \(\.\.\/glossary/],
  ],
  ['a glossary fragment that is no concept', '[a](../glossary.json#item)', [LINK, 1, /no "item"/]],
  [
    'a link to the whole glossary, or to another site',
    '[a](../glossary.json) [b](https://example.invalid/#concept.x)',
  ],
  ['a link by reference', 'A [Charge][c].\n\n[c]: ../glossary.json#concept.charge'],
  ['a mistyped link is one finding', `A ${term('itme', 'work item')} is a work item.`, [LINK, 1]],
  [
    'a link in code or a comment',
    `\`${term('x')}\` <!-- ${term('x')} -->\n\n${fence('', term('x'))}`,
  ],
  ['a wrapped code span keeps the lines after it', `A \`b\nc\` d\n${term('x')}`, [LINK, 3]],
  ['one word counts only in its own case', 'A charge, a CHARGE and a Charger.'],
  ['a plural, once for the document', 'Two Charges.\n\nOne Charge.', [UNLINKED, 1]],
  ['several words in any case, wrapped', 'So.\nTwo *WORK*\nitems.', [UNLINKED, 2, /"Work item"/]],
  ['several words with a hyphen, in a table', '| a |\n|---|\n| work-item |', [UNLINKED, 3]],
  ['no title across a full stop', 'They work. Item one is next.'],
  ['the longest title wins', 'The work item queue.', [UNLINKED, 1, /"Work item queue"/]],
  ['headings, code and other links are no prose', '# Charge\n\n`Charge` [Charge](notes.md)'],
  [
    'links to nodes that exist',
    '[a](promises.md#contract.a.c) [b](./module.md#realization.a.code)',
  ],
  ['a link from the project root', '[a](specs/a/notes.md)', [DEAD, 1, /mean \(notes\.md\)/]],
  ['an image in another letter case', 'So.\n![a](Notes.md)', [DEAD, 2, /mean \(notes\.md\)/]],
  ['a link to no heading', '# Set-up\n\n[a](#setup)', [DEAD, 3, /Did you mean set-up/]],
  [
    'links that lead somewhere',
    '# A `b`\n\n# A b\n\n<a name="n"></a>[a](#a-b-1) [b](#n) [c](notes.md?plain=1#L2) [d](/specs/a/) [e](notes) [f](../../../x.md) [g](../../generated/x)',
  ],
  ['a link to no node', '[a](promises.md#req.a.y)', [NODE, 1, /Did you mean req\.a\.x/]],
  ['a link to no document', '[a](gone.md#scenario.a.y)', [NODE, 1, /no document/]],
  [
    'an anchor defines no realization',
    '<a id="realization.b"></a>See [it](#realization.b).',
    [NODE, 1],
  ],
])

testReadings(t, {}, [['a term link with no glossary', term('x'), [LINK, 1, /no Module declares/]]])
