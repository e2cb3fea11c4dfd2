import { operate, reviewedProject } from '../support/answers.js'
import { codesOf } from '../support/concorde.js'
import { projectWith } from '../support/project.js'
import t from '../support/tap.js'
import { openTask } from '../support/tasks.js'
import { editBlock, editMetadata, judge, propose } from './gate/pull-requests.js'

const ban = (kind, target) => ({ kind, target, reason: 'REASON' })
const body = (name) => `export const name = '${name.repeat(40)}'\n`

const project = projectWith(t, {
  modules: {
    root: { trees: ['./'], contains: ['a', 'b', 'c'] },
    a: { trees: ['a/'], contains: ['kid'], uses: ['b', { target: 'c', only: 'types' }] },
    kid: { trees: ['kid/'] },
    b: { trees: ['b/'] },
    c: { trees: ['c/'] },
  },
  files: {
    'a/a.ts': "import '../b/index.ts'\nimport type { C } from '../c/c.ts'\nimport 'left'\n",
    'a/old.ts': "import 'pg'\n",
    'kid/kid.ts': body('kid'),
    'b/index.ts': body('index'),
    'b/inner.ts': body('inner'),
    'c/c.ts': body('c'),
  },
})
const reviewed = reviewedProject(t)

t.test('the gate', async (t) => {
  const set = (key, fields) =>
    editMetadata(project, key, ({ module }) => Object.assign(module, fields))
  const replace = (from, to) =>
    project.write({ 'a/a.ts': project.read('a/a.ts').replace(from, to) })
  const baseline = (from, to) =>
    project.write({
      '.concorde/drift.json': { schema_version: 1, imports: [{ from, to }], uses: [] },
    })
  set('a', { forbids: [ban('package', 'pg')] })
  set('b', { exposes: ['b/index.ts'] }).commit()
  const loosened = (key) => `gate.rule-loosened imports:module.${key}`

  const rows = [
    ['an edit beside an old breach', { 'a/old.ts': "\nimport 'pg'\n" }, ''],
    ['a forbidden package', { 'kid/kid.ts': "import 'pg'\n" }, 'drift.forbidden-import'],
    ['an import past an interface', () => replace('index', 'inner'), 'drift.unexposed-import'],
    ['a type that becomes a value', () => replace('import type', 'import'), 'drift.limited-import'],
    [
      'a breach that the change lists',
      () => replace('left', 'pg') && baseline('a/a.ts', 'package:pg'),
      'drift.forbidden-import drift-baseline',
    ],
    [
      'a new ban that lists the older imports',
      () =>
        set('root', { forbids: [ban('package', 'left')] }) && baseline('a/a.ts', 'package:left'),
      '',
    ],
    [
      'a ban that moves up',
      () => set('a', { forbids: [] }) && set('root', { forbids: [ban('package', 'p*')] }),
      '',
    ],
    [
      'a Module that moves out from under a ban',
      () => {
        editBlock(project, 'a', (block) => Object.assign(block, { contains: [] }))
        editBlock(project, 'root', ({ contains }) =>
          contains.push({ ...contains[0], target: 'module.kid' }),
        )
      },
      loosened('a'),
    ],
    [
      'a dropped limit',
      () => editBlock(project, 'a', ({ uses }) => delete uses[1].only),
      loosened('a'),
    ],
    ['a pattern for later files', () => set('b', { exposes: ['b/index*'] }), loosened('b')],
    [
      'a renamed exposed file',
      () =>
        project.write({ 'b/index.ts': null, 'b/main.ts': body('index') }) &&
        replace('index', 'main'),
      '(gate.stale-specs)',
    ],
  ]
  for (const [index, [name, change, expected]] of rows.entries()) {
    propose(project, change)
    t.equal(await judge(project, { head: index % 2 ? 'HEAD' : undefined }), expected, name)
  }

  // verifies: scenario.method.loosened-rule
  t.test('holds an import to the ban that the change lifts', async (t) => {
    propose(project, () => set('a', { forbids: undefined }) && replace('left', 'pg'))
    const both = [loosened('a'), 'drift.forbidden-import imports:module.a']
    t.equal(await judge(project), both.join(', '))
    t.equal(await judge(project, { approve: ['imports:module.a'] }), `(${both.join('), (')})`)
  })
})

t.test('a task', async (t) => {
  editMetadata(reviewed, 'a', ({ module }) =>
    Object.assign(module, { forbids: [ban('package', 'pg')] }),
  )
  const task = openTask(reviewed.commit(), 'job')
  const LIFT = `sed -i 's/"pg"/"other"/' specs/a/module.md.json`

  // verifies: scenario.method.forbidden-import
  t.test('sends its worker back for a forbidden import', async (t) => {
    const writing = (name) => ({
      sh: `echo "import '${name}'" > src/a/db.js`,
      output: { addresses: [] },
    })
    const run = operate(task, ['implement'], { worker: [writing('pg'), writing('sqlite')] })
    t.equal(run.status, 'ok')
    t.match(run.told(), [
      /module\.a must not import the package pg: "REASON"/,
      /db\.js:1: .*"REASON"/,
    ])
    t.notMatch(run.told()[1], /unforbid/)
    const [worker] = task.concorde(['trace', 'show', run.run_id]).json.children
    t.has(worker.children, [
      { rejection: { error: { code: 'import_forbidden' } } },
      { rejection: undefined },
    ])
  })

  t.test('does not let a worker lift the ban', async (t) => {
    const output = { promise_changes: [], proposed_documents: [] }
    const run = operate(task, ['specify', '--rounds', '0'], { worker: [{ sh: LIFT, output }] })
    t.match(run.error, {
      code: 'new_structural_errors',
      causes: [{ detail: /may now import the package pg/ }],
    })
  })

  t.test('is delivered with a lifted ban only if a person accepts that', async (t) => {
    task.write({ 'src/a/db.js': "import 'other'\n" })
    const refused = task.concorde(['delivery']).json.error
    t.strictSame(codesOf(refused).slice(1), ['import_forbidden', 'rule_loosened'])
    task.write({ 'src/a/db.js': "import 'pg'\n" })
    const accept = ['--accept', 'imports:module.a', '--reason', 'We changed our minds.']
    t.equal(task.concorde(['delivery', ...accept]).json.status, 'ok')
  })

  t.test('is not merged past a rule that came after its delivery', async (t) => {
    editMetadata(reviewed, 'root', ({ module }) =>
      Object.assign(module, { forbids: [ban('package', 'pg')] }),
    )
    const { error } = reviewed.commit().concorde(['task', 'merge', 'job']).json
    t.match(error, { code: 'check_failed', detail: /db\.js:1: .*module\.root forbids/ })
  })
})
