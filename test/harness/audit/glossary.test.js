import { GLOSSARY } from '../../support/specs.js'
import t from '../../support/tap.js'
import { reported, restore, twoModules } from '../view/fixture.js'

const grant = ['--modules', 'module.a', '--type', 'specify']
const project = twoModules(t)
const original = project.readJson(GLOSSARY)
const [apple, berry] = original.concepts
const holding = (...concepts) => JSON.stringify({ ...original, concepts })
const reworded = (concept) => ({ ...concept, definition: 'Another thing.' })

/** The glossary's new text, and the violations that it makes. */
const CASES = {
  'its own entry reworded': [holding(reworded(apple), berry), []],
  'its own entry replaced': [holding({ ...apple, id: 'concept.avocado' }, berry), []],
  'another order, CRLF and a BOM': [`\ufeff${holding(berry, apple)}\r\n`, []],
  "another's entry reworded": [
    holding(apple, reworded(berry)),
    ['modified concept.berry module.b'],
  ],
  "another's entry removed": [holding(apple), ['deleted concept.berry module.b']],
  'an entry added for another': [
    holding(apple, berry, { ...berry, id: 'concept.c' }),
    ['added concept.c module.b'],
  ],
  'two owners traded': [
    holding({ ...apple, owner: 'module.b' }, { ...berry, owner: 'module.a' }),
    ['modified concept.apple module.b', 'modified concept.berry module.b'],
  ],
  "another's entry shadowed": [
    holding(apple, berry, { ...berry, owner: 'module.a' }),
    ['modified concept.berry module.b'],
  ],
  'broken JSON': ['{"concepts": [', ['modified the file']],
  'no file': [null, ['deleted the file']],
}

const summaryOf = ({ violations }) =>
  violations.map(
    ({ change, entry, owner }) => `${change} ${entry ? `${entry} ${owner}` : 'the file'}`,
  )

for (const [title, [text, expected]] of Object.entries(CASES)) {
  t.test(`the sandbox and the audit agree on a glossary with ${title}`, async (t) => {
    const script = text === null ? `rm ${GLOSSARY}` : `cat > ${GLOSSARY}`
    const { report } = reported(restore(project), script, { grant, input: text ?? '' })
    t.same(summaryOf(report), expected)
    t.equal(project.status(), expected.length === 0 ? ` M ${GLOSSARY}` : '')

    project.write({ [GLOSSARY]: text })
    const { status, json } = project.concorde(['audit', ...grant, '--base', 'HEAD'])
    t.same(json.violations, report.violations)
    t.equal(status, expected.length === 0 ? 0 : 1)
  })
}
