import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { codesOf } from '../../support/concorde.js'
import t from '../../support/tap.js'
import {
  BRIEF,
  FIRST_ROUND,
  grant,
  nextRound,
  restore,
  runWorker,
  say,
  useScript,
  workerProject,
} from '../../support/workers.js'

const project = workerProject(t)
const SCHEMA = ['--schema', '../schema.json']

t.afterEach(() => restore(grant(project)))

t.test('bad input is refused before anything is recorded', async (t) => {
  useScript(project, say())
  for (const [flags, schema, status, detail] of [
    [['--worker', 'chair'], {}, 2, /needs --operation/],
    [['--operation', 'spec_panel'], {}, 2, /several workers/],
    [['--operation', 'implement', '--worker', 'chair'], {}, 2, /no worker "chair"/],
    [['--resume', '../w-1'], {}, 1, /no worker run/],
    [SCHEMA, '{\n  oops', 1, /schema\.json:2:3/],
    [SCHEMA, { requird: [] }, 1, /unknown keyword: "requird"/],
    [SCHEMA, { $ref: 'other.json' }, 1, /other\.json/],
    [SCHEMA, { type: 'array' }, 1, /"output" is an object/],
  ]) {
    project.write({ '../schema.json': schema })
    t.match(runWorker(project, flags), { status, json: { error: { detail } } }, `${detail}`)
  }
  const empty = project.concorde([...FIRST_ROUND.slice(0, -1), '-'], { input: ' \n' })
  t.match(empty, { status: 2, stderr: /is empty/ })
  t.notOk(project.has('.concorde/unbound'))
})

t.test("the run's folder keeps the grant, the brief, the transcript and the usage", async (t) => {
  const { folder, worker_run } = runWorker(useScript(project, `echo Hello.; ${say()}`)).json
  const file = (name) => join(folder, name)
  t.equal(folder, project.path(`.concorde/unbound/${worker_run}`))
  t.strictSame(project.readJson(file('grant.json')), project.readJson('../grant.json'))
  t.equal(project.read(file('brief.md')), BRIEF)
  t.match(project.read(file('transcript.jsonl')), '{"type":"stdout","text":"Hello."}\n')
  t.match(project.readJson(file('rounds/1/trace.json')), {
    status: 'ok',
    usage: { duration_seconds: Number, cost_usd: null },
  })
  t.strictSame(readdirSync(project.tmp), [])
})

t.test('the schema holds the output, also in a later round', async (t) => {
  project.write({ '../schema.json': { required: ['size'] } })
  const first = runWorker(useScript(project, say({ output: { size: 1 } })), SCHEMA)
  t.equal(first.json.status, 'ok')
  const second = useScript(project, say({ output: {} })).concorde(nextRound(first), { input: '?' })
  t.match(second.json.error, { code: 'worker_result_invalid', detail: /lacks the key "size"/ })
})

t.test('a worker whose round was discarded is told so when it is resumed', async (t) => {
  const first = runWorker(useScript(project, 'echo x > src/a/a.txt; echo x > stray.txt'))
  t.strictSame(codesOf(first.json.error), ['audit_violation'])
  const second = useScript(project, 'cat - src/a/a.txt').concorde(nextRound(first), { input: '?' })
  t.match(second.json.worker.summary, /were not applied.*\?a$/s)
})

t.test('a resume may widen the grant, which is recorded, but not change the job', async (t) => {
  const first = runWorker(useScript(project, 'echo x$CONCORDE_ROUND > src/b/b.txt; echo Done.'))
  const regranted = (type) =>
    grant(project, type, [{ path: 'src/', level: 'rw' }]).concorde(
      [...nextRound(first), '--grant', '../grant.json'],
      { input: 'Again.' },
    ).json
  t.match(regranted('specify').error, { code: 'not_resumable', detail: /task type implement/ })

  const { folder } = regranted('implement')
  t.equal(project.read('src/b/b.txt'), 'x2\n')
  t.strictSame(
    project.readJson(join(folder, 'rounds/2/grant.json')),
    project.readJson('../grant.json'),
  )
})
