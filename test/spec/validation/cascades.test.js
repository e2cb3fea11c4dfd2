import { chmodSync } from 'node:fs'
import { findingsAfter } from '../../support/rules.js'
import { GLOSSARY } from '../../support/specs.js'
import t from '../../support/tap.js'
import { USERS } from '../../support/users.js'
import {
  A,
  all,
  B,
  concept,
  inclusion,
  PROMISES,
  push,
  ROOT,
  set,
  soundProject,
  write,
} from './structure.js'

const project = soundProject(t)
const includePromises = push(A, 'module.includes', inclusion('document', 'document.b.promises'))

const MISTAKES = [
  ['a broken entry', write({ [B]: '{' }), 'document.schema'],
  ['a broken root', write({ [ROOT]: '{' }), 'document.schema'],
  [
    'broken metadata of an included document',
    all(includePromises, write({ [`${PROMISES}.json`]: '{' })),
    'document.schema',
  ],
  ['a reading that is not UTF-8', write({ [PROMISES]: Buffer.from([0xff]) }), 'document.pair'],
  [
    'broken metadata of a scenario that a test declares',
    write({ [`${PROMISES}.json`]: '{', 'src/b/b.js': "// verifies: scenario.b.x\ntest('x')\n" }),
    'document.schema',
  ],
  ['an empty entry', write({ 'specs/b/module.md': '' }), 'document.pair'],
  ['a broken glossary', write({ [GLOSSARY]: '{' }), 'glossary.schema'],
  [
    'a misspelt key',
    set(A, 'defines.0', { entries: undefined, entires: ['src/a/'] }),
    'document.schema',
  ],
  [
    'a concept among the realizations',
    push(A, 'defines', { id: 'concept.z', type: 'concept', definition: 'A thing.' }),
    'node.type',
  ],
  ['a folder without its slash', set(A, 'defines.0', { entries: ['src/a'] }), 'binds.exists'],
  ['a path with a . in it', set(A, 'defines.0', { entries: ['src/./a/'] }), 'binds.exists'],
  [
    'a mistyped child',
    set(ROOT, 'module.contains.2', { target: 'module.d' }),
    'relation.endpoints',
  ],
  [
    'a mistyped contract',
    set(A, 'module.participates.0', { contract: 'contract.b.sun' }),
    'participates.version',
  ],
  ['a mistyped owner', concept('y', { owner: 'module.d' }), 'glossary.schema'],
]

for (const [mistake, make, rule] of MISTAKES) {
  // verifies: scenario.spec.one-finding
  t.test(`${mistake} is one finding`, async (t) => {
    const rules = findingsAfter(project, make).map(({ rule_id }) => rule_id)
    // Any edit of a module block also leaves the registry stale.
    t.strictSame(
      rules.filter((id) => id !== 'CHK.registry.mirror'),
      [`CHK.${rule}`],
    )
  })
}

t.test('a circle of 20,000 concepts is one finding', async (t) => {
  const size = 20_000
  const idOf = (index) => `concept.z${size + (index % size)}`
  const [model] = project.readJson(GLOSSARY).concepts
  const chain = Array.from({ length: size }, (_, index) => {
    return { ...model, id: idOf(index), title: `Link ${index}`, narrows: [idOf(index + 1)] }
  })
  t.match(findingsAfter(project, push(GLOSSARY, 'concepts', ...chain)), {
    length: 1,
    0: { rule_id: 'CHK.narrows.acyclic', message: /and 19990 more$/ },
  })
})

t.test('registry --check reports what validation does', async (t) => {
  let checked
  const findings = findingsAfter(project, () => {
    set(A, 'module', { title: 'New' })(project)
    checked = project.concorde(['registry', '--check'])
  })
  t.match(findings, [{ rule_id: 'CHK.registry.mirror' }])
  t.strictSame(checked.json.findings, findings)
})

t.test('a reading that the user may not read is one finding', async (t) => {
  const locked = soundProject(t, { user: USERS.at(-1) })
  chmodSync(locked.path(PROMISES), 0)
  t.match(locked.concorde(['spec-validation']).json.findings, {
    length: 1,
    0: { rule_id: 'CHK.document.pair', source: PROMISES, remediation: /chmod/ },
  })
})
