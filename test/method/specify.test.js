import { blocked, operate, PROMISES, reviewedProject } from '../support/answers.js'
import { codesOf } from '../support/concorde.js'
import t from '../support/tap.js'
import { openTask } from '../support/tasks.js'

const task = openTask(reviewedProject(t), 'job')
t.afterEach(() => {
  task.git('checkout', '.')
  task.git('clean', '-fd')
})

const NOTHING = { promise_changes: [], proposed_documents: [] }
const doing = (sh) => ({ sh, output: NOTHING })
const promising = (id, verb, path = PROMISES) =>
  `printf '\\n## req.a.${id} — ${id}\\n\\nThe Module ${verb} do it.\\n' >> ${path}`
const specify = (answers) => operate(task, ['specify', '--intent', 'INTENT'], answers)
const wanting = (path, module = 'module.a') =>
  blocked({
    ...NOTHING,
    proposed_documents: [{ module, path, role: 'implementation', reason: 'ROOM' }],
  })

t.test('the host refreshes the registry, and resumes the worker on new errors only', async (t) => {
  task.run(['sh', '-c', promising('old', 'may')])
  const retitle = 'sed -i "s/Module a/Alpha/" specs/a/module.md.json'
  const run = specify({
    worker: [
      doing(`sed -i '1a\\\nMore.' ${PROMISES}; ${promising('new', 'might')}; ${retitle}`),
      doing(`sed -i s/might/SHALL/ ${PROMISES}`),
    ],
  })
  t.has(run, {
    status: 'ok',
    output: { affected_modules: ['module.a', 'module.b', 'module.root'] },
  })
  t.same(run.output.changed_documents, ['specs/a/module.md.json', PROMISES])
  t.match(run.output.validation, { new_errors: { length: 0 }, pre_existing_errors: { length: 1 } })
  t.match(run.told(), [/INTENT.*# Writing and judging/s, `${PROMISES}:14`])
  t.equal(task.readJson('.concorde/specs.json').modules[1].title, 'Alpha')
})

t.test('errors that remain fail the run, and the work stays', async (t) => {
  task.editJson('.concorde/workers.json', (settings) =>
    Object.assign(settings, { limits: { rounds: 1 } }),
  )
  const run = specify({ worker: [doing('echo "{" > specs/a/module.md.json'), doing(':')] })
  t.has(run, { status: 'failed', error: { code: 'new_structural_errors' } })
  t.match([run.told().length, run.stderr], [2, 'specs/a/module.md.json:'])
  t.equal(task.read('specs/a/module.md.json'), '{\n')
})

t.test("the code and other Modules' documents are not the worker's", async (t) => {
  const run = specify({ worker: [doing('echo x > src/a/a.txt; echo x > specs/b/module.md')] })
  t.same([run.error.code, task.status()], ['audit_violation', ''])
})

t.test('a document that is asked for is made as a stub, for one more worker', async (t) => {
  const path = 'specs/a/more.md'
  const run = specify({
    'worker:ROOM': [doing(promising('more', 'SHALL', path))],
    worker: [wanting(task.path(path))],
  })
  t.has(run, {
    status: 'ok',
    worker_runs: { length: 2 },
    output: { changed_documents: { length: 0 } },
  })
  t.same(run.output.created_documents, [path, `${path}.json`])
  t.match(task.read(path), 'req.a.more')
  t.equal(task.concorde(['spec-validation']).status, 0)
})

t.test('no document is made for another Module, in a wrong place, or a second time', async (t) => {
  for (const [answer, code] of [
    [wanting('specs/b/more.md', 'module.b'), 'outside_modules'],
    [wanting('../more.md'), 'invalid_path'],
    [wanting(PROMISES), 'invalid_path'],
    [wanting('src/b/more.md'), 'breaks_specs'],
  ]) {
    const { status, error } = specify({ worker: [answer] })
    t.same([status, codesOf(error)[1], task.status()], ['blocked', code, ''])
  }
  const twice = specify({
    'worker:ROOM': [wanting('specs/a/two.md')],
    worker: [wanting('specs/a/one.md')],
  })
  t.same(
    [twice.status, task.has('specs/a/one.md'), task.has('specs/a/two.md')],
    ['blocked', true, false],
  )
})
