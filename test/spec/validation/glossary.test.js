import { testRules } from '../../support/rules.js'
import { GLOSSARY } from '../../support/specs.js'
import t from '../../support/tap.js'
import {
  A,
  A_TEXT,
  all,
  append,
  concept,
  PROMISES,
  ROOT,
  set,
  soundProject,
  write,
} from './structure.js'

const contrast = (target, reason = 'They differ.') => ({ contrasts: [{ target, reason }] })
const withoutGlossary = set(ROOT, 'module', { glossary: undefined })
const relyOn = (...ids) => set(A, 'module.uses.0', { relies_on: ids })

testRules(t, soundProject(t), [
  {
    rule: 'CHK.glossary.declared',
    when: 'two Modules declare one',
    fails: set(A, 'module', { glossary: GLOSSARY }),
    at: A,
  },
  {
    rule: 'CHK.glossary.declared',
    when: 'its Module has a parent',
    fails: all(withoutGlossary, set(A, 'module', { glossary: GLOSSARY })),
    passes: set(ROOT, 'module', { contains: [] }),
    at: A,
  },
  {
    rule: 'CHK.glossary.declared',
    when: 'the file is missing',
    fails: write({ [GLOSSARY]: null }),
    passes: set(GLOSSARY, '', { concepts: [] }),
    at: ROOT,
  },
  {
    rule: 'CHK.glossary.declared',
    when: 'concepts are named without one',
    fails: withoutGlossary,
    passes: all(withoutGlossary, relyOn('contract.b.sum')),
    at: A,
    says: /concept\.y/,
  },
  {
    rule: 'CHK.glossary.schema',
    when: 'the version is another',
    fails: set(GLOSSARY, '', { schema_version: 2 }),
    passes: set(GLOSSARY, '', { $schema: 'x' }),
    at: `${GLOSSARY}:2`,
  },
  {
    rule: 'CHK.glossary.schema',
    when: 'the concepts are not sorted',
    fails: concept('w', { id: 'concept.x.a' }),
    passes: concept('w', { id: 'concept.a.x' }),
    at: `${GLOSSARY}:12`,
  },
  {
    rule: 'CHK.glossary.schema',
    when: 'a field is unknown',
    fails: concept('w', { note: '' }),
    passes: concept('w', { external_conflict: 'Elsewhere a letter.' }),
    at: GLOSSARY,
  },
  {
    rule: 'CHK.glossary.schema',
    when: 'the owner is unknown',
    fails: concept('w', { owner: 'module.rot' }),
    at: `${GLOSSARY}:7`,
    says: /Did you mean module\.root/,
  },
  {
    rule: 'CHK.concept.definition',
    when: 'there are two sentences',
    fails: concept('w', { definition: 'A thing. It helps.' }),
    passes: concept('w', { definition: 'A [thing](#concept.x), e.g. `a. B` in version 1.2.' }),
    at: `${GLOSSARY}:8`,
  },
  {
    rule: 'CHK.concept.definition',
    when: 'there is none',
    fails: concept('w', { definition: '' }),
    at: `${GLOSSARY}:8`,
  },
  {
    rule: 'CHK.concept.local',
    when: 'only its owner links it',
    fails: all(
      relyOn('contract.b.sum'),
      append(PROMISES, 'A [thing](../glossary.json#concept.y).'),
    ),
    passes: all(relyOn('contract.b.sum'), append(A_TEXT, 'A [thing](../glossary.json#concept.y).')),
    at: GLOSSARY,
  },
  {
    rule: 'CHK.concept.retired',
    when: 'there is no reason',
    fails: concept('w', { retired: {} }),
    passes: concept('w', { retired: { reason: 'Renamed.' } }),
    at: GLOSSARY,
  },
  {
    rule: 'CHK.concept.retired',
    when: 'a live concept supersedes',
    fails: concept('w', { supersedes: 'concept.x' }),
    passes: concept('w', { supersedes: 'concept.x', retired: { reason: 'Renamed.' } }),
    at: GLOSSARY,
  },
  {
    rule: 'CHK.narrows.acyclic',
    when: 'two concepts narrow each other',
    fails: all(concept('w', { narrows: ['concept.x'] }), concept('x', { narrows: ['concept.w'] })),
    passes: all(
      concept('w', { narrows: ['concept.x', 'concept.y'] }),
      concept('x', { narrows: ['concept.y'] }),
    ),
    at: GLOSSARY,
    says: /concept\.w, concept\.x/,
  },
  {
    rule: 'CHK.contrasts.required',
    when: 'a concept has the title of another Module',
    fails: concept('w', { title: 'module-A' }),
    passes: all(
      concept('w', { title: 'module-A', ...contrast('module.a') }),
      concept('y', { title: 'Module b' }),
    ),
    at: `${GLOSSARY}:6`,
  },
  {
    rule: 'CHK.contrasts.once',
    when: 'a pair is contrasted from both sides',
    fails: all(concept('w', contrast('concept.x')), concept('x', contrast('concept.w'))),
    passes: all(concept('w', contrast('concept.x')), concept('x', contrast('concept.y'))),
    at: GLOSSARY,
  },
  {
    rule: 'CHK.contrasts.once',
    when: 'there is no reason',
    fails: concept('w', contrast('concept.x', ' ')),
    at: GLOSSARY,
  },
])
