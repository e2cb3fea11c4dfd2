import { projectWith } from '../../support/project.js'
import { testRules } from '../../support/rules.js'
import t from '../../support/tap.js'
import { fence, testReadings, writing } from './readings.js'

const MARKED = 'CHK.view.marked'
const SUBSET = 'CHK.view.subset'
const NODES = 'CHK.view.nodes'
const NESTING = 'CHK.view.nesting'
const EDGES = 'CHK.view.edges'
const ENTRY = 'specs/a/module.md'
const NOTES = 'specs/a/notes.md'

const FILES = ['src/one/index.js', 'src/two/index.js', 'app/[id]/$x.tsx']
const SPECS = {
  files: Object.fromEntries(FILES.map((path) => [path, ''])),
  modules: {
    a: {
      binds: FILES,
      contains: ['b', 'c'],
      relations: [
        { type: 'relates', source: 'realization.a.code', verb: 'makes', target: 'concept.x' },
      ],
      documents: { notes: 'Notes.\n' },
    },
    b: { binds: ['.gitignore'], uses: ['c'] },
    c: {},
  },
  concepts: {
    x: { owner: 'a', relates: [{ verb: 'feeds', target: 'module.b' }] },
    same: { owner: 'a', title: 'Module a' },
  },
}

const d2 = (source) => fence('d2', source)
const drawing = (source) => (project) =>
  project.write({ [ENTRY]: `${d2(source)}\n${project.read(ENTRY)}` })
const drawn = (rule, when, fails, passes, says) => ({
  rule,
  when,
  fails: drawing(fails),
  passes: drawing(passes),
  at: `${ENTRY}:2`,
  says,
})

testRules(t, projectWith(t, SPECS), [
  {
    rule: MARKED,
    when: 'a checked diagram is in an implementation document',
    fails: writing(NOTES, d2('Module a')),
    passes: writing(NOTES, fence('d2 illustrative', 'a.shape: circle')),
    at: `${NOTES}:1`,
  },
  drawn(NODES, 'a name has a no-break space', 'Module\u00a0b', 'Module b', /U\+00A0/),
  drawn(
    SUBSET,
    'it has a keyword',
    'direction: right',
    '"direction": Module a',
    /keyword direction/,
  ),
  drawn(NODES, 'a shape names nothing', 'b: Modul b', 'b: Module b', /Did you mean Module b/),
  drawn(NESTING, 'a parent lies in its child', 'Module b { Module a }', 'Module a { Module b }'),
  drawn(
    EDGES,
    'a use is reversed',
    'Module c -> Module b',
    'Module b -> Module c',
    /"uses" of module\.c/,
  ),
])

testReadings(t, { ...SPECS, role: 'module' }, [
  [
    'the whole subset',
    d2(`# A comment
a: "Module a" { # and another
  code: Code { "one/index.js"; 'app/[id]/$x.tsx'; two: src/two/index.js }
  x: Term x; b: Module b { Module b / Code }
  code -> X -> b: feeds
  c: {}
}
a.b->a.c
a.c: Module c`),
  ],
  ['Mermaid', fence('Mermaid', 'graph TD'), [MARKED, 1, /Write it in D2/]],
  ['a mistyped mark', fence('d2 ilustrative', 'x'), [MARKED, 1, /"d2 ilustrative"/]],
  ...[
    ['a.style.fill: red', /keyword style/],
    ['...@other', /import/],
    ['a: @other', /import/],
    ['* -> a', /glob/],
    [`a: $${'{name}'}`, /substitution/],
    ['a: |md text|', /block string/],
    ['a: [1; 2]', /array/],
    ['a <- b', /found "<- b"/],
    ['a -- b', /found "-- b"/],
    ['a -> b { }', /block on an edge/],
    ['a ->', /end of the line/],
    ['a: "open', /not closed/],
    ['a {', /expected a }/],
    ['a }', /found "}"/],
  ].map(([source, says]) => [
    `beyond the subset: ${source}`,
    d2(`Module a\n${source}`),
    [SUBSET, 3, says],
  ]),
  ['an unknown shape is one finding', d2('x: Nothing { y }\nx -> Module b'), [NODES, 2]],
  ['a suffix of two entries', d2('Code { "index.js" }'), [NODES, 2, /names 2/]],
  ['a suffix within a name', d2('Code { "ne/index.js" }'), [NODES, 2, /names none/]],
  ['a file outside its realization', d2('"src/one/index.js"'), [NODES, 2]],
  ['the own Module wins a tie, but not within itself', d2('Module a { Module b; Module a }')],
  ['a node in a Module that does not own it', d2('Module b { Term x }'), [NESTING, 2]],
  ['a node in a node', d2('Code { Term x }'), [NESTING, 2]],
  [
    'a label where nothing relates',
    d2('Module b -> Module c: calls'),
    [EDGES, 2, /remove the label/],
  ],
  ['a relation reversed', d2('Term x -> Code: makes'), [EDGES, 2, /"relates" of concept\.x/]],
  ['a bare edge at a node', d2('Code -> Term x'), [EDGES, 2, /has none/]],
  [
    'an edge at a file',
    d2('Code."one/index.js" -> Term x: makes'),
    [EDGES, 2, /a file has no edge/],
  ],
  ['any depth of braces is safe', d2(`${'x {'.repeat(50_000)}${'}'.repeat(50_000)}`), [NODES, 2]],
])
