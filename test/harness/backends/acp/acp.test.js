/** The acp backend through the executables, with a scripted agent. real-agents.js has the real ones. */
import { readFileSync } from 'node:fs'
import { codesOf } from '../../../support/concorde.js'
import t from '../../../support/tap.js'
import {
  changesIn,
  MODEL_MAP,
  nextRound,
  recordsIn,
  restore,
  runWorker,
  SETTINGS,
  workerProject,
} from '../../../support/workers.js'

const KEY = 'k3y-Zq81-of-the-agent'
const env = { AGENT_KEY: KEY }
const result = (summary, fields) => ({
  text: `Here it is:\n\`\`\`json\n${JSON.stringify({ status: 'ok', summary, ...fields })}\n\`\`\``,
})
const edit = (path) => ({ kind: 'edit', path })

const project = workerProject(t).write({
  '../agent.mjs': readFileSync(new URL('scripted-agent.js', import.meta.url)),
  '../schema.json': {
    type: 'object',
    required: ['count'],
    properties: { count: { type: 'number' } },
  },
})

function useScriptedAgent(script, { limits, model } = {}) {
  restore(project)
  const argv = [process.execPath, project.path('../agent.mjs'), JSON.stringify(script)]
  return project.write({
    [SETTINGS]: {
      schema_version: 2,
      enabled_models: { own: {} },
      default: { backend: 'acp', model: 'own' },
      limits,
    },
    [MODEL_MAP]: {
      schema_version: 1,
      models: { own: { acp: { argv, env: ['AGENT_KEY'], model } } },
    },
  })
}

function promptsOf({ json }) {
  const events = project.read(`${json.folder}/transcript.jsonl`).trim().split('\n').map(JSON.parse)
  return events.filter(({ type }) => type === 'prompt').map(({ text }) => text)
}

// verifies: scenario.harness.acp-refusal
t.test('it is told why an edit was refused, mends its result, and is resumed', async (t) => {
  const turns = [
    [edit('src/b/b.txt')],
    [edit('src/a/new.txt'), result('No count.', { output: {} })],
    [{ cost: 0.25 }, result('$MODEL has $KEY', { output: { count: 1 } })],
    [{ cost: 0.75 }, result('Prompt $PROMPTS', { output: { count: 2 } })],
  ]
  useScriptedAgent({ turns }, { model: 'large' })
  const first = runWorker(project, ['--schema', '../schema.json', '--budget', '5'], { env })
  t.match(first.json, {
    status: 'ok',
    worker: { summary: 'large has [redacted]', output: { count: 1 } },
    usage: { turns: 4, tokens_in: 200, tokens_out: 20, cost_usd: 0.25 },
  })
  t.match(promptsOf(first), [
    /"count".*Do the job/s,
    /src\/b\/b\.txt is read-only/,
    /lacks the key "count"/,
  ])
  t.equal(changesIn(project), '?? src/a/new.txt')
  t.match(
    recordsIn(project.path('.concorde')),
    /refused an edit: src\/b\/b\.txt is read-only.*editing src\/a\/new\.txt/s,
  )

  const second = project.concorde(nextRound(first), { input: '/quit now', env })
  t.match(second.json, { worker: { summary: 'Prompt 4' }, usage: { turns: 1, cost_usd: 0.5 } })
  t.match(promptsOf(second).at(-1), /^You work alone(?!.*Do the job).*\/quit now$/s)
  t.notMatch(recordsIn(project.path('.concorde')), KEY)
})

t.test(
  'an agent that cannot resume gets all the messages again, and no cost is invented',
  async (t) => {
    useScriptedAgent({ canLoad: false, turns: [[result('Done.')]] })
    const first = runWorker(project, ['--budget', '5'])
    t.match(first.json, { status: 'ok', usage: { cost_usd: null } })
    t.match(
      recordsIn(project.path('.concorde')),
      /reported no cost, so the budget did not limit it/,
    )
    const second = project.concorde(nextRound(first), { input: 'And more.' })
    t.match(promptsOf(second).at(-1), /Do the job\.\n\nAnd more\.$/)
  },
)

t.test('each way of failing has its own error', async (t) => {
  const reads = Array(30).fill({ kind: 'read', path: 'src/a/a.txt' })
  const failing = (error) => ({ turns: [[{ error }]] })
  const cases = [
    [{ turns: [[{ text: 'No.' }]] }, {}, ['worker_result_invalid'], /without a result/],
    [{ turns: [reads] }, { limits: { max_turns: 3 } }, ['worker_limit_reached'], /max_turns/],
    [
      { turns: [[{ cost: 2 }, ...reads]] },
      { limits: { max_budget_usd: 1 } },
      ['worker_limit_reached'],
      /budget/,
    ],
    [
      { turns: [[{ hang: true }]] },
      { limits: { timeout_seconds: 1 } },
      ['worker_timeout'],
      /out of time/,
    ],
    [{ turns: [[{ exit: 3 }]] }, {}, ['acp_failed'], /exited with status 3/],
    [{ turns: [], version: 2 }, {}, ['acp_failed'], /speaks version 2/],
    [
      { turns: [] },
      { model: 'retired' },
      ['acp_failed'],
      /not offer the model "retired".*small, large/s,
    ],
    [failing({ code: -32000, message: 'Log in' }), {}, ['acp_failed', 'login_expired'], /Log in/],
    [failing({ code: -32603, message: 'It broke' }), {}, ['acp_failed'], /It broke/],
  ]
  for (const [script, settings, codes, words] of cases) {
    const { json, stderr } = runWorker(useScriptedAgent(script, settings))
    t.strictSame(codesOf(json.error), codes)
    t.match(stderr, words)
  }
})

t.test('after an outage it goes on in the same conversation', async (t) => {
  const outage = { error: { code: -32603, message: 'unexpected status 503' } }
  const turns = [[edit('src/a/new.txt'), outage], [result('Prompt $PROMPTS')]]
  const round = runWorker(useScriptedAgent({ turns }, { limits: { retry_delay_seconds: 0 } }))
  t.match(round.json, { worker: { summary: 'Prompt 2' }, audit: { changed: ['src/a/new.txt'] } })
  t.match(promptsOf(round)[1], /^(?!.*Do the job).*was interrupted/s)
})
