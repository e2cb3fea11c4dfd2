/** The decision of `task run`, from facts that are written out here. */
import { importTypeScript } from '../support/source.js'
import t from '../support/tap.js'

const { decideNextStep } = await importTypeScript('lib/method/task-run/next-step.ts')

const EDITED = { changedSince: ['a.js'] }
const error = (code, reason = 'exhausted', causes = []) => ({
  code,
  detail: code,
  recommendation: '',
  unhandled: { reason },
  causes,
})
const briefing = { goal: 'Goal', task_goal: 'Goal', task_issues: [] }

function run(name, { result, ...fields } = {}) {
  const ended = { modules: ['a'], host_evidence: [], output: {}, finished_at: '5', ...result }
  return {
    id: name,
    name,
    status: 'ok',
    inputs: [],
    rounds: [],
    changedSince: [],
    result: ended,
    ...fields,
  }
}

const worked = (fields) => run('implement', { rounds: ['ok'], briefing, ...fields })
const failed = (code, fields, reason) =>
  worked({ status: 'failed', result: { error: error(code, reason) }, ...fields })
const asked = (fields) => {
  const question = { ...error('spec_gap'), level: 'worker', options: [] }
  const result = { error: error('worker_blocked', 'decision', [question]) }
  return worked({ status: 'blocked', rounds: ['blocked'], result, ...fields })
}
const specified = (fields) =>
  run('specify', { rounds: ['ok'], result: { output: { changed_documents: ['a.md'] } }, ...fields })
const reviewed = (tier, fields) => {
  const findings = tier ? [{ title: 'Wrong', tier, locations: ['a.js:1'] }] : []
  return run('code_review', {
    result: { output: { scope: 'change', modules: [{ findings }] } },
    ...fields,
  })
}
const refused = (name, kind, fields) => {
  const host_evidence = [{ kind: 'blocking', detail: `${kind}: why` }]
  return run(name, {
    status: 'blocked',
    result: { host_evidence, error: error('not_ready') },
    ...fields,
  })
}

/** The step with those of its flags that tell how it goes on, or the code of the stop. */
function decide(runs, { record, content, options = {}, call, used, accepted = [] } = {}) {
  const decision = decideNextStep(
    {
      record: {
        id: 't',
        state: 'active',
        modules: ['a'],
        resolves: [],
        updated_at: '0',
        worktree: '/w',
        ...record,
      },
      runs: runs.map((each, index) => ({ ...each, startedAt: `${index + 1}` })),
      options,
      accepted,
      limits: { rounds: 12, resumes: 3, budgetUsd: 10 },
      used: { rounds: 0, costUsd: 0, ...used },
      content: { tree: 'now', changed: ['a.js'], untouchedModules: [], ...content },
    },
    { runs: [], importsReadIn: 'now', ...call },
  )
  if (!decision || decision instanceof Error) return decision ? `stop ${decision.code}` : 'done'
  const { name, flags = {}, note, reply } = decision
  const words = [
    name,
    flags.continue && 'continue',
    flags.input?.join(),
    (flags.answer || reply) && 'answer',
    note && 'note',
  ]
  return [...words, flags.resume && 'resume'].filter(Boolean).join(' ')
}

const DELIVERED = { record: { state: 'delivered' } }
const ANSWER = { call: { answer: 'Three' } }
const SPECIFY = { options: { specify: true } }
const justNow = (name) => ({ call: { runs: [name] } })
const FINDING = [worked(), reviewed('obvious-fix')]
const TOLD = { id: 'again', inputs: ['code_review'] }

const CASES = {
  'a new task': [[], {}, 'implement'],
  'a new task that is behind': [[], { content: { isBehind: true } }, 'catch-up'],
  'one that was opened on an old commit': [
    [],
    { content: { isBehind: true }, record: { base_pinned: true } },
    'implement',
  ],
  'a run that started no worker': [[failed('login_missing', { rounds: [] })], {}, 'implement'],
  'promises first': [[], SPECIFY, 'specify'],
  'promises written': [[specified()], SPECIFY, 'implement'],
  'promises written after the code': [[worked(), specified()], {}, 'implement continue'],
  'promises for an earlier goal': [
    [specified()],
    { ...SPECIFY, record: { goal_changed_at: '2' } },
    'specify continue',
  ],
  'a question': [[asked()], {}, 'stop worker_blocked'],
  'an answer': [[asked()], ANSWER, 'implement continue answer'],
  'an answer that nothing waits for': [[worked(), reviewed()], ANSWER, 'deliver code_review'],
  'a wish after a delivery': [
    [worked(), reviewed(), run('delivery')],
    { ...ANSWER, ...DELIVERED },
    'implement continue note',
  ],
  'an edit after a question': [[asked(EDITED)], {}, 'implement continue'],
  'an amendment after a question': [
    [asked()],
    { record: { updated_at: '6' } },
    'implement continue',
  ],
  'a timeout': [[failed('worker_timeout', { rounds: ['failed'] })], {}, 'implement continue'],
  'a kill of the worker': [
    [worked({ status: 'lost', rounds: ['lost'] })],
    {},
    'implement continue',
  ],
  'a kill of its checks': [[worked({ status: 'lost' })], {}, 'prove'],
  'a prompt that is too long': [
    [failed('prompt_too_long', { rounds: ['failed'] })],
    {},
    'implement',
  ],
  'a worker with a goal of its own': [
    [worked({ briefing: { goal: 'Other', task_goal: 'Goal' } })],
    {},
    'implement continue',
  ],
  'no change': [[worked()], { content: { changed: [] } }, 'stop nothing_to_deliver'],
  'checks that failed in an earlier call': [[failed('checks_failed')], {}, 'prove'],
  'and fail again': [
    [failed('checks_failed'), refused('task-validation', 'check')],
    justNow('task-validation'),
    'implement continue task-validation',
  ],
  'and failed before the task': [
    [failed('checks_failed', {}, 'decision'), refused('task-validation', 'check')],
    justNow('task-validation'),
    'stop not_ready',
  ],
  'a hint for them': [[failed('checks_failed')], ANSWER, 'implement continue note'],
  'a refusal that the worker left': [
    [
      refused('delivery', 'check', { id: 'first' }),
      worked({ inputs: ['first'] }),
      refused('delivery', 'check'),
    ],
    justNow('delivery'),
    'stop not_ready',
  ],
  'a refusal that no worker can repair': [
    [worked(), refused('delivery', 'module')],
    justNow('delivery'),
    'stop not_ready',
  ],
  'finished work': [[worked()], {}, 'review'],
  'its imports': [[worked()], { call: { importsReadIn: 'earlier' } }, 'declare-imports'],
  'no review': [[worked(EDITED)], { options: { review: false } }, 'deliver'],
  'a hand edit': [[worked(EDITED), reviewed(null, EDITED)], {}, 'prove'],
  'that fails': [
    [worked(EDITED), refused('task-validation', 'check')],
    justNow('task-validation'),
    'stop not_ready',
  ],
  'that came after the imports were declared': [
    [worked(EDITED), refused('task-validation', 'check')],
    { ...justNow('task-validation'), options: { declared: { run: 'implement', tree: 'old' } } },
    'stop not_ready',
  ],
  'a check that fails once the imports are declared': [
    [worked(EDITED), refused('task-validation', 'check')],
    { ...justNow('task-validation'), options: { declared: { run: 'implement', tree: 'now' } } },
    'implement continue task-validation',
  ],
  'a failing hand edit that is handed to the worker': [
    [worked(EDITED), refused('task-validation', 'check')],
    ANSWER,
    'implement continue task-validation note',
  ],
  'that only the old review blocks': [
    [worked(EDITED), refused('task-validation', 'review')],
    justNow('task-validation'),
    'review',
  ],
  'a finding': [FINDING, {}, 'implement continue code_review'],
  'a finding in a hand edit': [
    [worked(EDITED), run('task-validation'), reviewed('obvious-fix')],
    {},
    'stop changes_required',
  ],
  'a finding beside a hand edit': [
    [worked({ changedSince: ['b.js'] }), run('task-validation'), reviewed('obvious-fix')],
    {},
    'implement continue code_review',
  ],
  'a finding that was cut off': [
    [...FINDING, worked({ ...TOLD, status: 'lost', rounds: ['lost'] })],
    {},
    'implement continue code_review',
  ],
  'a finding that was left': [[...FINDING, worked(TOLD)], {}, 'stop changes_required'],
  'a finding that was overruled': [
    FINDING,
    { accepted: [{ about: ['code_review'] }] },
    'deliver code_review',
  ],
  'a decision': [[worked(), reviewed('decision-needed')], {}, 'stop changes_required'],
  'a decision that is made': [
    [worked(), reviewed('decision-needed')],
    ANSWER,
    'implement continue code_review note',
  ],
  'a decision that needed no change': [
    [worked(), reviewed('decision-needed'), worked(TOLD)],
    {},
    'review',
  ],
  'a decision that comes with an edit': [
    [worked(EDITED), reviewed('decision-needed', EDITED)],
    ANSWER,
    'implement continue code_review note',
  ],
  'a review that was cut off': [
    [worked(), reviewed(null, { status: 'failed' })],
    {},
    'review continue',
  ],
  "an answer to a reviewer's question": [
    [...FINDING, worked(TOLD), asked({ name: 'code_review' })],
    ANSWER,
    'review continue answer',
  ],
  'a review of a part of the change': [
    [
      worked(),
      run('code_review', {
        result: { output: { scope: 'change' }, host_evidence: [{ kind: 'other-base' }] },
      }),
    ],
    {},
    'review',
  ],
  'a suggestion': [[worked(), reviewed('suggestion')], {}, 'deliver code_review'],
  'a delivery that mended the Specs': [
    [worked(EDITED), reviewed(null, EDITED), run('delivery', { inputs: ['code_review'] })],
    DELIVERED,
    'done',
  ],
  'an edit that was delivered by hand': [
    [worked(EDITED), reviewed(null, EDITED), run('delivery')],
    DELIVERED,
    'review',
  ],
  'a task that was written by hand': [[run('delivery')], DELIVERED, 'review'],
  'a new goal': [
    [worked(), reviewed(), run('delivery')],
    { record: { goal_changed_at: '4' } },
    'implement continue',
  ],
  'a new goal that needed no change': [
    [worked(), reviewed(), worked()],
    { record: { goal_changed_at: '3' } },
    'review',
  ],
  'a new Issue': [[worked(), reviewed()], { record: { resolves: ['I-1'] } }, 'implement continue'],
  'a new Module': [
    [worked(), reviewed()],
    { content: { untouchedModules: ['b'] } },
    'implement continue',
  ],
  'a new Module that is changed already': [
    [worked(), reviewed()],
    { record: { modules: ['a', 'b'] } },
    'review',
  ],
  'no rounds left': [FINDING, { used: { rounds: 12 } }, 'stop rounds_used'],
  'no rounds left, and none needed': [[worked()], { used: { rounds: 12 } }, 'review'],
  'no money left': [[worked()], { used: { costUsd: 9.995 } }, 'stop budget_spent'],
  'a merge': [[worked(), reviewed()], { ...DELIVERED, call: { landing: 'merge' } }, 'merge'],
  'a killed merge': [
    [],
    { record: { state: 'merging' }, call: { landing: 'merge' } },
    'merge resume',
  ],
  'a killed merge that is not asked for': [
    [],
    { record: { state: 'merging' } },
    'stop merge_incomplete',
  ],
  'a pull request': [
    [worked(), reviewed()],
    { ...DELIVERED, call: { landing: 'publish' } },
    'publish',
  ],
  'a task that failed': [[], { record: { closed: { outcome: 'failed' } } }, 'stop task_closed'],
}

t.test('the next step follows from the records', async (t) => {
  for (const [name, [runs, facts, expected]] of Object.entries(CASES)) {
    t.equal(decide(runs, facts), expected, name)
  }
})
