import { projectWith } from '../../support/project.js'
import { testRules } from '../../support/rules.js'
import t from '../../support/tap.js'
import { fence, testReadings, writing } from './readings.js'

const RULE = 'CHK.contract.fence'
const PATH = 'specs/a/promises.md'

/** One field on each line: the schema is on line 4 of the reading, and the example on line 6. */
function contract(schema, example, changes, info = 'concorde-contract') {
  const fields = { id: 'contract.a.ID', version: 1, schema, semantics: 'So.', example, ...changes }
  const lines = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `"${key}": ${JSON.stringify(value)}`)
  return fence(info, `{${lines.join(',\n')}}`)
}

const ref = (name) => ({ $ref: `#/$defs/${name}` })
const doubling = Object.fromEntries(
  Array.from({ length: 60 }, (_, n) => [`n${n}`, { allOf: [ref(`n${n + 1}`), ref(`n${n + 1}`)] }]),
)
const SLOW = contract({ pattern: '^(a+)+$' }, `${'a'.repeat(60)}!`)

testRules(
  t,
  projectWith(t, {
    modules: { a: { binds: ['.gitignore'], documents: { promises: '# Promises\n' } } },
  }),
  [
    {
      rule: RULE,
      when: 'the example breaks the schema',
      fails: writing(PATH, contract({ items: { minimum: 0 } }, [1, -1], { id: 'contract.x' })),
      passes: writing(PATH, contract({ items: { minimum: 0 } }, [1, 0], { id: 'contract.x' })),
      at: `${PATH}:6`,
      says: /example\[1\] must be >= 0, but is -1/,
    },
  ],
)

testReadings(t, {}, [
  ['bad JSON', fence('concorde-contract', '{\n"id": 1,\n}'), [RULE, 4, /not valid JSON/]],
  [
    'a repeated key',
    contract({}, 1).replace('"version"', '"version": 1, "version"'),
    [RULE, 3, /repeated/],
  ],
  ['no object', fence('concorde-contract', '[]'), [RULE, 2, /must be object/]],
  ['a missing field', contract({}, undefined), [RULE, 2, /lacks the key "example"/]],
  ['a null example', contract({ type: ['null', 'string'] }, null)],
  ['an unknown field', contract({}, 1, { note: 1 }), [RULE, 7, /unknown key "note"/]],
  ['version 0', contract({}, 1, { version: 0 }), [RULE, 3, />= 1/]],
  ['blank semantics', contract({}, 1, { semantics: ' ' }), [RULE, 5, /in words/]],
  ['a mistyped mark', contract({}, 1, {}, 'Concorde_contract'), [RULE, 1, /Open it with/]],
  ['an unclosed fence', contract({}, 1).slice(0, -4), [RULE, 1, /no closing/]],
  ['a keyword that is not allowed', contract({ items: { not: {} } }, []), [RULE, 4, /key "not"/]],
  ['a property named like one', contract({ properties: { not: { const: { if: 1 } } } }, {})],
  ['an unknown type', contract({ type: 'int' }, 1), [RULE, 4, /"integer"/]],
  ['another format', contract({ format: 'email' }, 'a@b.c'), [RULE, 4, /project-path/]],
  ['a bad project path', contract({ format: 'project-path' }, '../a'), [RULE, 6, /project-path/]],
  ['a good project path', contract({ format: 'project-path' }, 'app/[id]/café.ts')],
  ['a $ref of another form', contract({ $ref: '#' }, 1), [RULE, 4, /#\/\$defs\/name/]],
  ['a $ref to nothing', contract(ref('constructor'), 1), [RULE, 4, /names "constructor"/]],
  [
    'a recursive definition, with any $schema and $id',
    contract(
      { $schema: 'draft-2020', $id: 'a', $defs: { a: { $id: 'b', items: ref('a') } }, ...ref('a') },
      [[[]]],
    ),
  ],
  [
    'a circle of $ref',
    contract({ $defs: { a: ref('b'), b: ref('a') }, ...ref('a') }, 1),
    [RULE, 4, /circle/],
  ],
  [
    'a circle through allOf',
    contract({ $defs: { a: { allOf: [ref('a')] } }, ...ref('a') }, 1),
    [RULE, 4, /circle/],
  ],
  ['a broken pattern', contract({ pattern: '(' }, ''), [RULE, 4, /regular expression/]],
  ['a needless escape', contract({ pattern: '^a\\_b$' }, 'a_b')],
  [
    'an inherited property is absent',
    contract({ required: ['toString'] }, {}),
    [RULE, 6, /toString/],
  ],
  ['a pattern that would never end', SLOW, [RULE, 4, /took longer/]],
  [
    'a schema that doubles at each step',
    contract({ $defs: { ...doubling, n60: {} }, ...ref('n0') }, 1),
    [RULE, 4, /took longer/],
  ],
  [
    'a contract after the slow ones is still checked',
    contract({ type: 'string' }, 1),
    [RULE, 6, /must be string/],
  ],
])

t.test('many slow contracts share one limit', async (t) => {
  const promises = Array.from({ length: 100 }, (_, n) => SLOW.replace('ID', `n${n}`)).join('\n')
  const project = projectWith(t, {
    modules: { a: { binds: ['.gitignore'], documents: { promises } } },
  })
  const { findings } = project.concorde(['spec-validation']).json
  t.equal(findings.length, 100)
  t.match(findings[0], { message: /took longer/, subject_id: 'contract.a.n0' })
  t.match(findings[10].message, /used up the time/)
})
