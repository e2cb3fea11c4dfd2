import { testRules } from '../../support/rules.js'
import t from '../../support/tap.js'

import {
  A,
  A_TEXT,
  all,
  append,
  C,
  inclusion,
  push,
  REGISTRY,
  requirement,
  set,
  soundProject,
  write,
} from './structure.js'

const NOTES = 'specs/c/notes.md'
const own = (path, role) =>
  all(
    push(A, 'module.owns', path),
    write({
      [path]: 'More.\n',
      [`${path}.json`]: {
        schema_version: 3,
        document: { id: 'document.a.more', owner: 'module.a', role },
      },
    }),
  )
const windows = (path) => (project) =>
  project.write({ [path]: `\ufeff${project.read(path).replaceAll('\n', '\r\n')}` })

testRules(t, soundProject(t), [
  {
    rule: 'CHK.document.pair',
    when: 'a reading is missing',
    fails: write({ [NOTES]: null }),
    passes: own('specs/a/more.md', 'module'),
    at: C,
    says: /notes\.md does not exist/,
  },
  {
    rule: 'CHK.document.pair',
    when: 'a reading is empty',
    fails: write({ [NOTES]: '\ufeff \r\n' }),
    passes: write({ [NOTES]: 'x' }),
    at: `${NOTES}:1`,
  },
  {
    rule: 'CHK.document.pair',
    when: 'metadata is empty',
    fails: write({ [`${NOTES}.json`]: '\n' }),
    at: `${NOTES}.json`,
  },
  {
    rule: 'CHK.document.pair',
    when: 'the owner disagrees with owns',
    fails: set(`${NOTES}.json`, 'document', { owner: 'module.a' }),
    at: `${NOTES}.json:5`,
  },
  {
    rule: 'CHK.document.path',
    when: 'a path leaves its folder',
    fails: push(A, 'module.owns', 'specs/../x.md'),
    passes: own('specs/a/[é] ..x.md', 'module'),
    at: A,
  },
  {
    rule: 'CHK.document.role',
    when: 'the role is unknown',
    fails: set(A, 'document', { role: 'design' }),
    passes: set(`${NOTES}.json`, 'document', { role: 'module' }),
    at: `${A}:6`,
  },
  {
    rule: 'CHK.document.role',
    when: 'the role is missing',
    fails: set(A, 'document', { role: undefined }),
    at: `${A}:3`,
  },
  {
    rule: 'CHK.document.schema',
    when: 'the JSON is broken',
    fails: write({ [A]: '{\n  oops\n}' }),
    passes: windows(A),
    at: `${A}:2`,
  },
  {
    rule: 'CHK.document.schema',
    when: 'the version is another',
    fails: set(A, '', { schema_version: 2 }),
    at: `${A}:2`,
  },
  {
    rule: 'CHK.document.schema',
    when: 'a key is unknown',
    fails: set(A, '', { notes: {} }),
    passes: set(A, '', { $schema: 'x', extensions: { notes: {} } }),
    at: A,
  },
  {
    rule: 'CHK.document.entry',
    when: 'there are two entries',
    fails: own('specs/a/old/module.md', 'module'),
    passes: own('specs/a/old/module.md', 'implementation'),
    at: 'specs/a/old/module.md.json:6',
  },
  {
    rule: 'CHK.document.entry',
    when: 'the entry has no block',
    fails: set(C, '', { module: undefined }),
    at: C,
  },
  {
    rule: 'CHK.document.entry',
    when: 'another document has a block',
    fails: (project) => set(`${NOTES}.json`, '', { module: project.readJson(C).module })(project),
    at: `${NOTES}.json`,
  },
  {
    rule: 'CHK.document.entry',
    when: 'owns omits the entry',
    fails: set(A, 'module', { owns: [] }),
    at: `${A}:10`,
  },
  {
    rule: 'CHK.registry.mirror',
    when: 'a record is stale',
    fails: set(A, 'module', { title: 'New' }),
    passes: all(set(A, 'module', { title: 'New' }), set(REGISTRY, 'modules.1', { title: 'New' })),
    at: REGISTRY,
    says: /module\.a .* title\n.*registry --write/,
  },
  {
    rule: 'CHK.owns.unique',
    when: 'two Modules own a document',
    fails: push(A, 'module.owns', NOTES),
    passes: push(A, 'module.includes', inclusion('document', 'document.c.notes')),
    at: C,
  },
  {
    rule: 'CHK.defines.once',
    when: 'two documents define a requirement',
    fails: append(NOTES, requirement('req.b.holds')),
    passes: append(NOTES, requirement('req.c.holds')),
    at: `${NOTES}:3`,
  },
  {
    rule: 'CHK.defines.role',
    when: 'a module document has a requirement',
    fails: append(A_TEXT, requirement('req.a.x')),
    passes: append(A_TEXT, `~~~\n${requirement('req.a.x')}~~~`),
    at: A_TEXT,
  },
])
