/** The mistakes of a first Spec, and whether what the findings say leads out of them. */

import { findingsAfter } from '../../support/rules.js'
import t from '../../support/tap.js'
import {
  A,
  all,
  append,
  concept,
  push,
  REGISTRY,
  ROOT,
  requirement,
  set,
  soundProject,
  track,
  write,
} from './structure.js'

const project = soundProject(t)
const READING = 'specs/a/Exact promises.md'
const reading = { [READING]: requirement('req.a.holds') }
const uses = (relation) => push(A, 'module.uses', relation)
const owns = (path) => push(A, 'module.owns', path)
const unregistered = (project) =>
  project.editJson(REGISTRY, (registry) => {
    registry.modules = registry.modules.filter(({ id }) => id !== 'module.c')
  })

for (const [mistake, make, rule, remedy] of [
  [
    'a reading that no Module owns',
    track(reading),
    'binds.unbound',
    `add "${READING}" to "owns" in ${A}`,
  ],
  [
    'a Module without a record',
    unregistered,
    'binds.unbound',
    '{"id": "module.c", "entry": "specs/c/module.md"}',
  ],
  [
    'a glossary that nobody declares',
    set(ROOT, 'module', { glossary: undefined }),
    'binds.unbound',
    /add "glossary": "\S+glossary\.json"/,
  ],
  [
    'Markdown elsewhere',
    track({ 'notes.md': '' }),
    'binds.unbound',
    'concorde module bind ID notes.md',
  ],
  ['a new folder', track({ 'tools/a/b.sh': '' }), 'binds.unbound', 'bind ID tools/'],
  ['a new file beside bound ones', track({ 'src/b.sh': '' }), 'binds.unbound', 'bind ID src/b.sh'],
  ['a file that its folder skips', track({ 'x/.y/z': '' }), 'binds.unbound', 'bind ID x/.y/'],
  [
    'a shape whose key is a keyword of D2',
    append('specs/a/module.md', '```d2\nsteps: A\n```'),
    'view.subset',
    /^If steps is a shape, give it another key/,
  ],
  ['a folder in "owns"', owns('specs/a/'), 'document.path', 'each reading by its own path'],
  ['a bare id in "uses"', uses('module.c'), 'document.schema', '{"target": …, "meaning": …}'],
  [
    'a Module that is like no other',
    uses({ target: 'module.token', meaning: '#uses-b' }),
    'relation.endpoints',
    /^Correct the id.* concorde module add/,
  ],
  ['a wildcard', push(A, 'defines.0.entries', 'src/*.js'), 'binds.exists', 'no wildcard'],
  [
    'an explanation without its path',
    concept('y', { explanation: '#concept.y' }),
    'node.meaning',
    '"specs/b/module.md#concept.y"',
  ],
]) {
  t.test(`the remedy for ${mistake}`, async (t) => {
    const found = findingsAfter(project, make).filter(({ rule_id }) => rule_id === `CHK.${rule}`)
    t.match(found.map(({ remediation }) => remediation).join('\n'), remedy)
  })
}

t.test('the metadata that a remedy spells out is valid', async (t) => {
  const listed = all(write(reading), owns(READING))
  const missing = findingsAfter(project, listed).find(({ source }) => source === A)
  const metadata = write({ [`${READING}.json`]: missing.remediation.replace(/^[^{]+/, '') })
  const refresh = () => project.concorde(['registry', '--write'])
  t.strictSame(findingsAfter(project, all(listed, metadata, refresh)), [])
})

t.test('--format text notes the new files that nothing lists, and passes', async (t) => {
  const validate = () => project.concorde(['spec-validation', '--strict', '--format', 'text'])
  project.write({ 'src/a/new.js': '' })
  t.equal(validate().stderr, '')
  project.write(reading)
  t.match(validate(), {
    status: 0,
    stderr: /not checked.*: specs\/a\/Exact promises\.md\n.*"owns"/,
  })
})
