import { truncateSync } from 'node:fs'
import { findingsAfter } from '../../support/rules.js'
import { GLOSSARY } from '../../support/specs.js'
import t from '../../support/tap.js'
import { A, PROMISES, REGISTRY, set, soundProject } from './structure.js'

const project = soundProject(t)

// The file is sparse, and too large for Node to read at all.
const blowUp = (path) => () => truncateSync(project.path(path), 3 * 2 ** 30)
const many = (length, itemOf) => Array.from({ length }, (_, index) => itemOf(index))
const records = many(20_001, (index) => ({ id: `module.m${index}`, entry: `${index}/module.md` }))
const paths = many(100_001, (index) => `${index}.md`)

for (const [what, exceed, rule_id, source, message] of [
  ['a reading', blowUp(PROMISES), 'CHK.document.pair', PROMISES, /most 8388608 bytes/],
  ['metadata', blowUp(A), 'CHK.document.schema', A, /most 33554432 bytes/],
  ['the glossary', blowUp(GLOSSARY), 'CHK.glossary.schema', GLOSSARY, /most 33554432 bytes/],
  ['the registry', blowUp(REGISTRY), 'CONCORDE-SOURCE-008', REGISTRY, /most 33554432 bytes/],
  [
    'the number of Modules',
    set(REGISTRY, '', { modules: records }),
    'CONCORDE-SOURCE-008',
    REGISTRY,
    /most 20000 Modules/,
  ],
  [
    'the number of documents',
    set(A, 'module', { owns: paths }),
    'CONCORDE-SOURCE-008',
    REGISTRY,
    /most 100000 documents/,
  ],
]) {
  t.test(`${what} past its limit is one finding that states the limit`, async (t) => {
    t.match(findingsAfter(project, exceed), { length: 1, 0: { rule_id, source, message } })
  })
}
