import t from 'tap'
import { bash, finish, useClaude, withScriptedModel, write } from '../../support/claude.js'
import { codesOf } from '../../support/concorde.js'
import {
  BRIEF,
  changesIn,
  nextRound,
  processesWith,
  restore,
  runClaude,
  workerProject,
} from '../worker/workers.js'

t.setTimeout(600_000)

const project = workerProject(t)
const withLimits = (limits) => useClaude(project, { limits })
const create = (name) => write(project.path(`src/a/${name}`), name)
const resume = (round, script, input = 'Go on.') =>
  withScriptedModel(project, script, nextRound(round), { input })

/** At the 3 USD for a million tokens that Claude Code reckons for this model. */
const costing = (usd, step) => ({
  ...step,
  usage: { input_tokens: Math.round((usd * 1e6) / 3), output_tokens: 0 },
})

t.afterEach(() => restore(project))

t.test("the model's id comes from the map, and its effort from the settings", async (t) => {
  useClaude(project, { enabled_models: { sonnet: { reasoning: 'high' } } }).write({
    '../home/.config/concorde/models.json': {
      schema_version: 1,
      models: { sonnet: { claude: 'claude-opus-5-5' } },
    },
  })
  const { status, json, requests } = runClaude(project, [finish()])
  t.equal(status, 0)
  t.match(requests, [{ body: { model: 'claude-opus-5-5', output_config: { effort: 'high' } } }])
  t.strictSame(json.model, { backend: 'claude', model: 'sonnet', reasoning: 'high' })
  t.match(json.usage, { tokens_in: 100, tokens_out: 10, turns: 1 })
})

t.test('a schema with $ref holds the output, and the model may correct itself', async (t) => {
  useClaude(project).write({
    '../schema.json': {
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      type: 'object',
      properties: { size: { $ref: '#/$defs/size' }, parts: { items: { $ref: '#' } } },
      $defs: { size: { type: 'integer' } },
    },
  })
  const output = { size: 1, parts: [{ size: 2 }] }
  const script = [finish({ output: { parts: [{ size: 'two' }] } }), finish({ output })]
  const round = runClaude(project, script, ['--schema', '../schema.json'])
  t.match(round.answerTo(0), 'parts/0/size: must be integer')
  t.strictSame(round.json.worker.output, output)
})

t.test('a model that only talks has given no result', async (t) => {
  const { status, json } = runClaude(useClaude(project), [{ text: 'All done.' }])
  t.equal(status, 1)
  t.match(json, { status: 'failed', worker: null, error: { code: 'worker_result_invalid' } })
})

t.test('a refused request or login fails at once, with the words of the API', async (t) => {
  for (const code of [400, 401]) {
    const { json } = runClaude(useClaude(project), [{ errors: Array(50).fill(code) }])
    t.match(json.error, { code: 'claude_failed', detail: `${code}`, recommendation: /login/ })
    t.strictSame(json.error.attempts, [])
  }
})

t.test('a rate limit is retried within the round, in the same view and conversation', async (t) => {
  withLimits({ retry_delay_seconds: 0.1, retries: 2, rounds: 0 })
  const round = runClaude(project, [
    create('one'),
    { ...bash('cat src/a/one'), errors: [429, 503] },
    { ...finish(), errors: [429] },
  ])
  t.match(round.json, { status: 'ok', round: 1, usage: { turns: 3, tokens_in: 300 } })
  t.match(round.answerTo(1), /^one/)
  t.equal(JSON.stringify(round.requests.at(-1).body.messages).split(BRIEF).length, 2)
  t.equal(changesIn(project), '?? src/a/one')
})

t.test('the delays grow and are jittered, until the retries are used up', async (t) => {
  withLimits({ retry_delay_seconds: 0.4, retries: 4 })
  const { json, requests } = runClaude(project, [{ errors: Array(50).fill(429) }])
  t.match(json, { status: 'failed', round: 1, error: { code: 'claude_failed', detail: /429/ } })
  t.equal(requests.length, 5)
  const delays = json.error.attempts.map((text) => Number(/again ([\d.]+) s/.exec(text)[1]))
  const ceilings = [0.4, 0.8, 1.6, 3.2]
  for (const [index, ceiling] of ceilings.entries()) {
    t.ok(delays[index] >= ceiling / 2 && delays[index] <= ceiling, `${delays[index]} s`)
    t.ok(requests[index + 1].at - requests[index].at >= ceiling * 500, 'and it did wait')
  }
  t.notSame(delays, ceilings)
})

t.test('a resume goes on with the conversation, and counts each cost once', async (t) => {
  const script = [0.03, 0.06, 0.09].map((usd, index) =>
    costing(usd, finish({ summary: `${index}` })),
  )
  const first = runClaude(useClaude(project), script)
  const second = resume(first, script, 'Now the second.')
  const third = resume(first, script, 'Now the third.')
  t.match(third.received, new RegExp(`${BRIEF}.*Now the second.*Now the third`))
  t.strictSame(
    [first, second, third].map(({ json }) => [json.usage.cost_usd, json.total_usage.cost_usd]),
    [
      [0.03, 0.03],
      [0.06, 0.09],
      [0.09, 0.18],
    ],
  )
  t.match(third.json, { worker_run: first.json.worker_run, round: 3, worker: { summary: '2' } })
})

t.test('a conversation is found again in a worktree with a very long path', async (t) => {
  const root = project.path(`../${'long-'.repeat(45)}`)
  project.git('worktree', 'add', '--quiet', '--detach', root)
  const far = useClaude(project.at(root))
  const script = [finish(), finish({ summary: 'Second.' })]
  const round = withScriptedModel(far, script, nextRound(runClaude(far, script)), { input: 'On.' })
  t.equal(round.json.worker.summary, 'Second.')
})

t.test('a rate limit at the start of a resume loses none of its message', async (t) => {
  withLimits({ retry_delay_seconds: 0 })
  const script = [finish(), { ...finish(), errors: [429] }]
  const { json, requests } = resume(runClaude(project, script), script, 'Now the second.')
  t.equal(json.status, 'ok')
  t.match(JSON.stringify(requests.at(-1).body), 'Now the second.')
})

t.test('turns are limited over all rounds, and the work until then is applied', async (t) => {
  withLimits({ max_turns: 4 })
  const script = [create('one'), finish(), create('two'), create('three'), create('four')]
  const first = runClaude(project, script)
  const second = resume(first, script)
  t.match(second.json, {
    error: { code: 'worker_limit_reached', recommendation: /max_turns/ },
    usage: { turns: 2 },
    total_usage: { turns: 4 },
  })
  t.equal(changesIn(project), '?? src/a/one\n?? src/a/three\n?? src/a/two')
  const third = resume(first, script)
  t.strictSame([codesOf(third.json.error), third.requests], [['worker_limit_reached'], []])
})

t.test('the budget is limited over all rounds', async (t) => {
  withLimits({ max_budget_usd: 1 })
  const step = costing(0.15, bash('true'))
  const script = [costing(0.6, finish()), ...Array(9).fill(step)]
  const { json, requests } = resume(runClaude(project, script), script)
  t.match(json.error, { code: 'worker_limit_reached', recommendation: /max_budget_usd/ })
  t.equal(requests.length, 3, 'the third reply is the first beyond the 0.40 USD that were left')
  t.equal(json.total_usage.cost_usd, 1.05)
})

t.test('a timeout applies nothing, blames no placeholder, and can be resumed', async (t) => {
  withLimits({ timeout_seconds: 8 })
  const sleep = `sleep 100.${process.pid}`
  const script = [create('one'), bash(sleep), finish()]
  const round = runClaude(project, script)
  const { error, audit, usage } = round.json
  t.match(error, { code: 'worker_timeout', recommendation: /git -C \S+ apply/ })
  t.match(audit, { verdict: 'clean', applied: false, patches: { outside: null } })
  t.strictSame(audit.changed, ['src/a/one'])
  t.ok(audit.dropped.includes('.bashrc'))
  t.equal(usage.turns, 2)
  t.equal(changesIn(project), '')
  t.strictSame(processesWith(sleep.replace(' ', '\0')), [])

  withLimits({})
  const { json, received } = resume(round, script)
  t.equal(json.status, 'ok')
  t.match(received, 'were not applied')
})

t.test('no command is left in the background, to wake the model after its result', async (t) => {
  const { json, requests } = runClaude(useClaude(project), [
    { tool: 'Bash', input: { command: 'sleep 1', run_in_background: true } },
    bash(`sleep 200.${process.pid} > /dev/null 2>&1 &`),
    finish(),
  ])
  t.strictSame([json.status, requests.length], ['ok', 3])
  t.strictSame(processesWith(`200.${process.pid}`), [])
})
