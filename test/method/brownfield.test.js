import {
  adoptingTask,
  brownfield,
  brownProject,
  describing,
  description,
  question,
  SPLIT,
  survey,
} from '../support/adoption.js'
import { answering, blocked, finding } from '../support/answers.js'
import t from '../support/tap.js'
import { merging } from '../support/tasks.js'

const project = brownProject(t)
const workflow = (task, mode, ...flags) => task.concorde(brownfield(mode, ...flags))
const keysOf = (steps) => steps.map(({ key }) => key.replace(/@.*/, '@'))
const about = (key) => `worker:code of module.${key} was written before its Spec`

const ANSWERS = {
  'worker:# Survey': [survey({ decisions: [SPLIT] })],
  [about('core')]: [
    describing('core', ['tests/test_sum.py::Sums::test_adds'], {
      open_questions: [question('zero', 'core'), question('same', 'core')],
    }),
  ],
  [about('web')]: [describing('web', [], { open_questions: [question('same', 'web')] })],
  [about('project')]: [description()],
  '[ra]*[0-9]': [finding()],
}

t.test('no-ask goes to the delivery past a failure, and reports all that it decided', async (t) => {
  const task = answering(adoptingTask(project), { ...ANSWERS, [about('web')]: [blocked()] })
  const { status, json, stderr } = workflow(task, 'no-ask')
  t.equal(status, 0, stderr)
  const described = ['core', 'web', 'project'].map((key) => `describe:module.${key}`)
  t.same(keysOf(json.steps), [
    'survey',
    'scaffold',
    ...described,
    'spec_panel',
    'validate',
    'delivery',
  ])
  t.match(json, {
    pending: { length: 0 },
    decision_points: [
      { id: 'd.split', step: 'survey' },
      { id: 'q.zero', kind: 'question' },
      { id: 'q.same', kind: 'question' },
    ],
    problems: [{ step: described[1], error: { code: 'step_blocked' } }],
    notes: [
      { kind: 'proposed-check', data: { argv: ['pytest'] } },
      ...described.map(() => ({ kind: 'review' })),
    ],
  })
  t.match(stderr, /^survey \.\.\.\nsurvey: ok.*delivery: ok/s)
  t.same(workflow(task, 'no-ask').json.steps, json.steps, 'run again, it repeats nothing')
  t.equal(project.concorde([...merging(json.workspace), '--dry-run']).status, 0)
  t.has(project.concorde(['trace', 'show', json.workspace]).json.children, [
    {
      kind: 'workflow',
      status: 'ok',
      children: json.steps.map(() => ({ kind: 'step', children: [{ kind: 'run' }] })),
    },
  ])
})

t.test(
  'interactive stops with its questions together, and repeats only what is answered',
  async (t) => {
    const task = answering(adoptingTask(project), ANSWERS)
    const answer = (...answers) => {
      const input = JSON.stringify({
        answers: answers.map(([id, key]) => ({
          id,
          answer: 'So.',
          step: key && `describe:module.${key}`,
        })),
      })
      return task.concorde(brownfield('interactive', '--answers', '-'), { input }).json
    }
    const pendingOf = ({ status, pending }) => [status, ...pending.map(({ id }) => id)]
    t.same(pendingOf(workflow(task, 'interactive').json), ['awaiting_decision', 'd.split'])
    t.match(answer(['d.split'], ['q.zero']).error, {
      code: 'invalid_answers',
      detail: 'the id q.zero',
    })
    t.same(pendingOf(answer(['d.split'])), ['awaiting_decision', 'q.zero', 'q.same', 'q.same'])
    t.match(
      workflow(task, 'interactive', '--format', 'text').stdout,
      /## To answer.*q.zero.*Option: Yes.*## Decided.*developer: So/s,
    )
    t.match(answer(['q.same']).error.detail, 'several steps')
    t.same(pendingOf(answer(['q.zero'], ['q.same', 'core'])), ['awaiting_decision', 'q.same'])

    const { status, superseded, decisions } = answer(['q.same', 'web'])
    t.same(
      [status, keysOf(superseded)],
      ['ok', ['survey', 'describe:module.core', 'describe:module.web']],
    )
    t.same(
      decisions.map(({ decided_by }) => decided_by),
      Array(4).fill('developer'),
    )
    t.equal(
      workflow(task, 'interactive', '--restart', 'survey', 'again').json.error.code,
      'fresh_workspace_required',
    )
  },
)

t.test('answers outlast a failure, and one to a question that is gone is refused', async (t) => {
  const asking = (key, ...names) => [
    description({ open_questions: names.map((name) => question(name, key)) }),
  ]
  const task = answering(adoptingTask(project), {
    'worker:# Survey': [survey()],
    [about('core')]: asking('core', 'a', 'gone'),
    [about('web')]: asking('web', 'b'),
    worker: asking('project', 'last'),
  })
  const answer = (...ids) => {
    task.write({ '../answers.json': { answers: ids.map((id) => ({ id, answer: 'So.' })) } })
    return workflow(task, 'interactive', '--answers', '../answers.json').json
  }
  workflow(task, 'interactive')
  answering(task, { worker: [blocked()] })
  t.equal(answer('q.a', 'q.b').status, 'blocked')
  answering(task, { worker: [description()] })
  t.match(workflow(task, 'interactive', '--retry', 'describe:module.core').json.pending, {
    length: 1,
    0: { id: 'q.last' },
  })
  t.equal(answer('q.gone').error.code, 'invalid_answers')
})

t.test(
  'the stubs that discovery has made are described, and not one that is written',
  async (t) => {
    const task = adoptingTask(brownProject(t, '--discover'))
    task.write({
      'specs/web/module.md': task
        .read('specs/web/module.md')
        .replace(/The purpose.*/, 'It serves.'),
    })
    answering(task, {
      'worker:# Survey': [survey({ children: [], externals: [], checks: [] })],
      worker: [description({ open_questions: [question('stop', 'project')] })],
    })
    t.same(keysOf(workflow(task, 'interactive').json.steps).slice(2), [
      'describe:module.core',
      'describe:module.project',
    ])
  },
)
