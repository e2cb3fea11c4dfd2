/** The ways in which a round ends, on every backend. */

import { bash, CLAUDE, costing, finish, PIS, write } from '../../support/agents.js'
import { codesOf } from '../../support/concorde.js'
import { processesWith } from '../../support/processes.js'
import t from '../../support/tap.js'
import { expiringAt, TIME_LIMIT } from '../../support/time-limit.js'
import {
  BRIEF,
  changesIn,
  FIRST_ROUND,
  grant,
  nextRound,
  restore,
  workerProject,
} from '../../support/workers.js'
import { COMMAND, employ, perform } from './play.js'

const project = workerProject(t)
const create = (name) => write(project.path(`src/a/${name}`), name)
const resume = (round, script, input = 'Go on.') =>
  perform(project, script, nextRound(round), { input })

const FOR_ALL = {
  'talk alone is no result'(t, agent) {
    grant(employ(project, agent), 'specify')
    t.teardown(() => grant(project))
    const { status, json } = perform(project, [{ text: 'All done.' }])
    t.match({ status, ...json }, { worker: null, error: { code: 'worker_result_invalid' } })
    t.equal(status, 1)
  },

  'a timeout applies nothing, leaves no process, and can be resumed'(t, agent) {
    employ(project, agent, { timeout_seconds: TIME_LIMIT })
    const sleep = `sleep 100.${process.pid}`
    const script = [costing(0.3, bash(`echo one > src/a/one; ${sleep}`)), finish()]
    const env = expiringAt(project, sleep.split(' '))
    const round = perform(project, script, FIRST_ROUND, { env })
    const { error, audit } = round.json
    t.match(error, { code: 'worker_timeout', recommendation: /git -C \S+ apply/ })
    t.equal(round.json.usage.cost_usd?.toFixed(2), agent === COMMAND ? undefined : '0.30')
    t.match(audit, { verdict: 'clean', applied: false, patches: { outside: null } })
    t.strictSame([audit.changed, changesIn(project)], [['src/a/one'], ''])
    t.strictSame(processesWith(sleep.replace(' ', '\0')), [])

    employ(project, agent)
    const { json, received } = resume(round, [bash('true'), finish()])
    t.match(json, { status: 'ok', round: 2 })
    t.match(received, new RegExp(`${BRIEF}.*were not applied.*Go on`, 's'))
  },
}

const FOR_MODELS = {
  'a schema with $ref holds the output, and the model may correct itself'(t, agent) {
    employ(project, agent).write({
      '../schema.json': {
        $schema: 'https://json-schema.org/draft/2020-12/schema',
        type: 'object',
        properties: {
          size: { $ref: '#/$defs/size' },
          name: { type: ['string', 'null'] },
          parts: { items: { $ref: '#' } },
        },
        $defs: { size: { type: 'integer' } },
      },
    })
    const output = { size: 1, name: null, parts: [{ size: 2 }] }
    const script = [finish({ output: { size: 'two' } }), finish({ output })]
    const round = perform(project, script, [...FIRST_ROUND, '--schema', '../schema.json'])
    t.match(round.answerTo(0), /size: (must be|expected) integer/)
    t.strictSame(round.json.worker.output, output)
  },

  'a rejected request fails at once, with the words of the API'(t, agent) {
    const { json } = perform(employ(project, agent), [{ errors: Array(50).fill(400) }])
    const code = `${agent.backend}_failed`
    t.match(json.error, { code, detail: '400', recommendation: /login/, attempts: [], causes: [] })
  },

  'a rate limit is retried within the round, in the same view and conversation'(t, agent) {
    employ(project, agent, { retry_delay_seconds: 0.1, retries: 2, rounds: 0 })
    const round = perform(project, [
      { ...create('one'), errors: [429] },
      { ...bash('cat src/a/one'), errors: [503] },
      finish(),
    ])
    t.match(round.json, { status: 'ok', round: 1, usage: { turns: 3, tokens_in: 300 } })
    t.match(round.answerTo(1), /^one/)
    t.equal(JSON.stringify(round.requests.at(-1).body.messages).split(BRIEF).length, 2)
    t.equal(changesIn(project), '?? src/a/one')
  },

  'a resume goes on with the conversation, past a rate limit, and counts each cost once'(t, agent) {
    employ(project, agent, { retry_delay_seconds: 0 })
    const script = [
      costing(0.03, finish()),
      costing(0.06, { ...finish({ summary: 'Second.' }), errors: [429] }),
    ]
    const first = perform(project, script)
    const { json, requests } = resume(first, script, 'Now the second.')
    t.match(JSON.stringify(requests.at(-1).body), new RegExp(`${BRIEF}.*Now the second`))
    t.match(json, { worker_run: first.json.worker_run, round: 2, worker: { summary: 'Second.' } })
    t.strictSame([json.usage.cost_usd, json.total_usage.cost_usd], [0.06, 0.09])
  },

  'turns are limited over all rounds, and the work until then is applied'(t, agent) {
    employ(project, agent, { max_turns: 4 })
    const script = [create('one'), finish(), create('two'), create('three'), create('four')]
    const first = perform(project, script)
    t.match(resume(first, script).json, {
      error: { code: 'worker_limit_reached', recommendation: /max_turns/ },
      usage: { turns: 2 },
      total_usage: { turns: 4 },
    })
    t.equal(changesIn(project), '?? src/a/one\n?? src/a/three\n?? src/a/two')
    const third = resume(first, script)
    t.strictSame([codesOf(third.json.error), third.requests], [['worker_limit_reached'], []])
  },

  'the budget is limited over all rounds'(t, agent) {
    employ(project, agent, { max_budget_usd: 1 })
    const script = [costing(0.6, finish()), ...Array(9).fill(costing(0.15, bash('true')))]
    const { json, requests } = resume(perform(project, script), script)
    t.match(json.error, { code: 'worker_limit_reached', recommendation: /max_budget_usd/ })
    t.equal(requests.length, 3, 'the third reply is the first beyond the 0.40 USD that were left')
    t.equal(json.total_usage.cost_usd, 1.05)
  },
}

t.afterEach(() => restore(project))

for (const agent of [CLAUDE, ...PIS, COMMAND]) {
  const cases = agent === COMMAND ? FOR_ALL : { ...FOR_ALL, ...FOR_MODELS }
  for (const [title, check] of Object.entries(cases)) {
    t.test(`${agent.name}: ${title}`, { skip: agent.skip }, async (t) => check(t, agent))
  }
}
