import {
  adoptingTask,
  brownProject,
  child,
  describing,
  description,
  PYTHON_TESTS,
  question,
  SPLIT,
  survey,
} from '../support/adoption.js'
import { blocked, operate } from '../support/answers.js'
import { assertShape, codesOf } from '../support/concorde.js'
import t from '../support/tap.js'

const project = brownProject(t)
const task = adoptingTask(project)
const surveying = (claim, ...flags) => operate(task, ['survey', ...flags], { worker: [claim] })
const scaffold = (...flags) => task.concorde(['scaffold', ...flags]).json
const describe = (key, rounds, ...flags) =>
  operate(task, ['code_to_spec', '--modules', `module.${key}`, ...flags], { worker: rounds })

t.test('a survey that cannot be made is sent back, refused, and writes nothing', async (t) => {
  for (const [fields, says] of [
    [
      { children: [child('a', ['src/']), child('b', ['src/web/app.js'])] },
      /src\/ of module.a overlaps src.web.app.js/,
    ],
    [{ children: [child('web', ['src/wbe/'])] }, /src\/wbe/],
    [{ children: [child('web', ['specs/'])] }, /file of the Specs/],
    [{ children: [child('web', ['src/'], ['nothing'])] }, /module.nothing/],
    [{ decisions: [{ ...SPLIT, chosen: 'Two, that is' }] }, /the id of one of its options/],
  ]) {
    const { error, told } = surveying(survey({ externals: [], checks: [], ...fields }))
    t.match([error.code, told()[1], task.status()], ['inconsistent_proposal', says, /^$/])
  }
})

t.test('a survey runs outside a task too, and its decisions can be answered', async (t) => {
  const unbound = (...flags) =>
    operate(project, ['survey', '--modules', 'module.project', ...flags], {
      worker: [survey({ decisions: [SPLIT] })],
    })
  const first = unbound()
  t.has(first.output.decisions, [{ options: ['One', 'Two'], chosen: 'Two', decided_by: 'worker' }])
  t.same(
    first.output.remaining_entries.filter((entry) => /^(src|tests|vendor)/.test(entry)),
    ['src/main.js', 'tests/sum_test.go'],
  )
  const answering = (id) => {
    project.write({ '../answers.json': `\ufeff{"answers":\r\n[{"id": "${id}", "answer": "One"}]}` })
    return unbound('--input', first.run_id, '--answers', '../answers.json')
  }
  t.match(answering('d.splt').error, {
    code: 'invalid_answers',
    detail: 'd.splt',
    recommendation: 'mean d.split?',
  })
  const { output, told } = answering('d.split')
  t.match(output, {
    decisions: { length: 1, 0: { chosen: 'One', decided_by: 'developer' } },
    workflow: { decision_points: { length: 0 } },
  })
  t.match(told()[0], '"answer": "One"')
})

t.test(
  'a scaffold makes a fresh survey into valid stubs, once, and configures no check',
  async (t) => {
    const { run_id } = surveying(survey())
    t.equal(scaffold().error.code, 'invalid_request')
    task.write({ 'src/web/late.js': '' })
    t.has(scaffold('--input', run_id), { status: 'blocked', error: { code: 'stale_proposal' } })
    t.equal(task.write({ 'src/web/late.js': null }).status(), '')

    const { output } = scaffold('--input', run_id)
    assertShape('scaffold-output', output)
    t.same(
      output.created.map(({ entries }) => entries),
      [
        ['src/web/', 'tests/app.test.js'],
        ['src/core/', 'src/core/.settings', 'tests/test_sum.py'],
      ],
    )
    t.same(task.commit().concorde(['spec-validation']).json.result.summary.errors, 0)
    t.has(task.readJson('specs/web/module.md.json').module, {
      uses: [{ target: 'module.core' }],
      includes: [{ target: 'vendor/left/' }],
    })
    t.notMatch(task.read('specs/web/module.md'), /^# the|[^\\]<b>/m)
    t.notOk(task.has('.concorde/checks'))
    t.equal(scaffold('--input', run_id).error.code, 'stale_proposal')
    t.equal(surveying(survey()).error.code, 'fresh_workspace_required')
  },
)

t.test(
  'the host marks the tests that a description names, and changes no line of them',
  async (t) => {
    const found = [
      'tests/test_sum.py::Sums::test_adds',
      `${task.path('tests/app.test.js')}::serves`,
      'tests/sum_test.go::TestSum',
    ]
    const missed = [
      'tests/test_sum.py::test_adds',
      'tests/app.test.js::twice',
      'README.md::A',
      '../x.py::y',
    ]
    const round = describing('core', [...found, ...missed])
    const { output } = describe('core', [round])
    t.same(output.created_documents, ['specs/core/promises.md', 'specs/core/promises.md.json'])
    t.match(
      output.unlinked_tests.map(({ reason }) => reason),
      [/no tests/, /2 tests/, /kind of file/, /no Module binds/],
    )
    const declared = task.concorde(['coverage']).json.result.scenarios[0].tests
    t.same(
      declared.map(({ name }) => name),
      ['serves', 'TestSum', 'Sums.test_adds'],
    )
    t.equal(
      task.git('diff', '--numstat', 'tests').replace(/\s+/g, ' '),
      '1 0 tests/app.test.js 1 0 tests/sum_test.go 6 0 tests/test_sum.py',
    )
    t.match(task.read('tests/test_sum.py'), /^#!.*lambda test: test\r\n\r\n\r\n# The sums/s)
    t.match(task.run(['python3', '-B', '-m', 'unittest', 'tests/test_sum.py']), {
      status: 0,
      stderr: 'Ran 1 test',
    })
    t.not(task.read('tests/test_sum.py'), PYTHON_TESTS)

    t.equal(task.commit() && describe('core', [round]).output.linked_tests.length, 3)
    t.equal(task.status(), '', 'a second time, nothing is marked twice')
  },
)

t.test('a stub that is not used goes again, however the run ends', async (t) => {
  t.same(describe('web', [description()]).output.removed_stubs, ['specs/web/promises.md'])
  t.same([describe('web', [blocked()]).status, task.status()], ['blocked', ''])
  const meddling = { sh: 'echo x > tests/app.test.js', output: description() }
  t.same([describe('web', [meddling]).error.code, task.status()], ['audit_violation', ''])
})

t.test('doubt is no promise, and errors that remain block the run', async (t) => {
  const { output, sh } = describing('web', ['tests/app.test.js::serves'], {
    open_questions: [question('meant', 'web')],
  })
  const promising = { ...output, promises: [{ ...output.promises[0], question: 'q.meant' }] }
  t.match(describe('web', [promising]).error, {
    code: 'inconsistent_description',
    attempts: [/^sent it back.*still open/, /second answer.*still open/],
  })
  const broken = describe('web', [{ sh: sh.replace('THEN', 'AND'), output }])
  t.same(
    [broken.status, ...codesOf(broken.error).slice(0, 2)],
    ['blocked', 'new_structural_errors', 'structural_error'],
  )
  t.same(task.git('diff', 'tests'), '')
  const retried = describe('web', [description(), { sh, output }])
  t.match(retried.told()[1], 'specs/web/promises.md:', 'a retry is told what the failure left')
  t.equal(retried.output.validation.preexisting_errors, 0)
})

t.test('a mark changes neither what a name means nor what a directive applies to', async (t) => {
  const task = adoptingTask(project)
  const own = 'def test_a():\n    assert verifies(1)\n\n\ndef verifies(x):\n    return True\n'
  const linted = "describe('s', () => {\n  // eslint-disable-next-line\n  it('a', () => {})\n})\n"
  task
    .write({
      'src/core/sum.py': 'def add(): pass\n',
      'tests/test_sum.py': own,
      'tests/app.test.js': linted,
    })
    .commit()
  const tests = ['src/core/sum.py::add', 'tests/test_sum.py::test_a', 'tests/app.test.js::s > a']
  const { output } = operate(task, ['code_to_spec'], { worker: [describing('project', tests)] })
  t.match(output.unlinked_tests, { length: 1, 0: { test: tests[0], reason: 'is a test' } })
  t.equal(task.read('tests/test_sum.py'), `# verifies: scenario.project.works\n${own}`)
  t.match(task.read('tests/app.test.js'), /verifies: .*\n.*next-line\n {2}it/)
})

t.test('a scenario that an answer does away with takes its marks along', async (t) => {
  const task = adoptingTask(project)
  const tests = ['tests/test_sum.py::Sums::test_adds', 'tests/app.test.js::serves']
  const first = operate(task, ['code_to_spec'], { worker: [describing('project', tests)] })
  const dropping = { sh: 'echo "# Promises" > specs/project/promises.md', output: description() }
  t.equal(
    operate(task, ['code_to_spec', '--input', first.run_id], { worker: [dropping] }).status,
    'ok',
  )
  t.notMatch(task.git('diff', 'tests'), 'scenario.project.works')
})

t.test('the stub that a killed run has left goes with the next run', async (t) => {
  const task = adoptingTask(project)
  operate(task, ['code_to_spec'], { worker: [describing('project', [])] })
  task.write({ 'specs/project/promises.md': '# promises\n\nThis document is not written yet.\n' })
  t.same(
    [operate(task, ['code_to_spec'], { worker: [description()] }).status, task.status()],
    ['ok', ''],
  )
})
