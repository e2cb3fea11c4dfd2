import { testRules } from '../../support/rules.js'
import { GLOSSARY } from '../../support/specs.js'
import t from '../../support/tap.js'
import {
  A,
  A_TEXT,
  all,
  append,
  B,
  concept,
  PROMISES,
  requirement,
  set,
  soundProject,
} from './structure.js'

const code = (fields) => set(A, 'defines.0', fields)
const anchored = (text) => all(code({ meaning: '#x' }), append(A_TEXT, `<a id="x"></a>\n\n${text}`))

testRules(t, soundProject(t), [
  {
    rule: 'CHK.node.id',
    when: 'an id is malformed',
    fails: code({ id: 'realization.a.My_Code' }),
    passes: code({ id: 'r2--d.-.0' }),
    at: A,
    says: /"realization\.a\.my-code"/,
  },
  {
    rule: 'CHK.node.id',
    when: 'a malformed id would make a pattern backtrack',
    fails: code({ id: `a${'-a'.repeat(5000)}!` }),
    passes: code({ id: `a${'-a'.repeat(5000)}` }),
    at: A,
  },
  {
    rule: 'CHK.node.id',
    when: 'two kinds of node share an id',
    fails: code({ id: 'module.b' }),
    at: A,
  },
  {
    rule: 'CHK.node.id',
    when: 'a document repeats a requirement',
    fails: append(PROMISES, requirement('req.b.holds')),
    passes: append(PROMISES, requirement('req.b.lasts')),
    at: PROMISES,
  },
  {
    rule: 'CHK.node.id',
    when: 'a concept lacks its prefix',
    fails: concept('w', { id: 'a.w' }),
    passes: concept('w', { id: 'concept.a.w' }),
    at: `${GLOSSARY}:5`,
  },
  {
    rule: 'CHK.node.id',
    when: 'an anchor is repeated',
    fails: append(A_TEXT, '## Again {#uses-b}\n\nText.'),
    passes: append(PROMISES, '## Again {#uses-b}\n\nText.'),
    at: `${A_TEXT}:9`,
    says: /line 7/,
  },
  {
    rule: 'CHK.node.type',
    when: 'a record is no realization',
    fails: code({ type: 'concept' }),
    passes: code({ pending: [] }),
    at: A,
  },
  {
    rule: 'CHK.node.owner',
    when: 'a realization owns a concept',
    fails: concept('w', { owner: 'realization.a.code' }),
    passes: concept('w', { owner: 'module.a' }),
    at: `${GLOSSARY}:7`,
  },
  {
    rule: 'CHK.node.owner',
    when: 'a concept has two owners',
    fails: concept('w', { owner: ['module.a', 'module.b'] }),
    at: `${GLOSSARY}:7`,
  },
  {
    rule: 'CHK.node.title',
    when: 'a title is empty',
    fails: set(A, 'module', { title: ' ' }),
    passes: set(A, 'module', { title: 'A' }),
    at: `${A}:9`,
  },
  {
    rule: 'CHK.node.title',
    when: 'two Modules share a title',
    fails: set(A, 'module', { title: 'Module b' }),
    passes: code({ title: 'Module a' }),
    at: `${B}:9`,
  },
  {
    rule: 'CHK.node.title',
    when: 'two concepts share a normalized title',
    fails: concept('w', { title: 'ＴＥＲＭ_-x' }),
    passes: concept('w', { title: 'Termx' }),
    at: GLOSSARY,
  },
  {
    rule: 'CHK.node.title',
    when: 'a realization has the title of a concept of its Module',
    fails: set(B, 'defines.0', { title: 'Term y' }),
    passes: code({ title: 'Term y' }),
    at: B,
  },
  {
    rule: 'CHK.node.meaning',
    when: 'the anchor is missing',
    fails: code({ meaning: '#realization.a.cod' }),
    passes: code({ meaning: '#uses-b' }),
    at: A,
    says: /Did you mean realization\.a\.code/,
  },
  {
    rule: 'CHK.node.meaning',
    when: 'the anchor has no text',
    fails: anchored('## Next\n\nText.'),
    passes: anchored('Text.'),
    at: A,
  },
  {
    rule: 'CHK.node.meaning',
    when: 'a meaning leads to another document',
    fails: code({ meaning: 'specs/b/module.md#concept.y' }),
    at: A,
  },
  {
    rule: 'CHK.node.meaning',
    when: 'an explanation is in another Module',
    fails: concept('w', { explanation: 'specs/a/module.md#uses-b' }),
    passes: concept('w', { explanation: 'specs/root/module.md#contains-a' }),
    at: GLOSSARY,
  },
  {
    rule: 'CHK.node.meaning',
    when: 'an explanation is in an implementation document',
    fails: concept('y', { explanation: `${PROMISES}#req.b.holds` }),
    at: GLOSSARY,
  },
  {
    rule: 'CHK.node.explained',
    when: 'an anchor has no text',
    fails: append(A_TEXT, '## End {#end}'),
    passes: append(A_TEXT, '## End {#end}\n\n- Text.'),
    at: `${A_TEXT}:9`,
  },
  {
    rule: 'CHK.node.explained',
    when: 'an anchor has only links, headings and fences',
    fails: append(
      A_TEXT,
      '## End {#end}\n\n### Sub\n\n[One](module.md), [two](module.md).\n\n~~~\nx\n~~~',
    ),
    passes: anchored('See [one](module.md).'),
    at: `${A_TEXT}:9`,
  },
])
