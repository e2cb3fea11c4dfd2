import { checksFile } from '../support/checks.js'
import { meetingPoint, online } from '../support/meeting-point.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { completing, merging, openTask } from '../support/tasks.js'
import { say, useScript } from '../support/workers.js'

const project = smallProject(t)
useScript(project, `echo more >> src/a.txt; ${say({ output: { addresses: [] } })}`)
project.write(checksFile({ twice: 'echo "<script>"; test $(wc -l < src/a.txt) -gt 2' })).commit()
const trace = (...args) => project.concorde(['trace', ...args])
const all = (node) => [node, ...node.children.flatMap(all)]
const nodesOf = (name, kind) => all(trace('show', name).json).filter((node) => node.kind === kind)
const daysAgo = (folder, days) =>
  project.editJson(`${folder}/trace.json`, (node) => {
    node.ended_at = new Date(Date.now() - days * 86_400_000).toISOString()
  })

const task = openTask(project, 'job')
task.write({ 'src/new.txt': '' }).concorde(['task-validation'])
const { run_id, worker_runs } = task.concorde(['run', 'implement']).json
// A script spends no tokens, so these are put where an agent's would be.
for (const [index, { path }] of nodesOf('job', 'worker-round').entries()) {
  const usage = { tokens_in: 9000, tokens_cache_read: 1000, cost_usd: [0.1, 0.2][index], turns: 2 }
  project.at(path).editJson('trace.json', (node) => Object.assign(node.usage, usage))
}

t.test('a trace nests its parts in order, and rolls their usage up', async (t) => {
  const tree = task.concorde(['trace', 'show']).json
  t.same(
    all(tree).map(({ kind, status }) => `${kind} ${status}`),
    [
      'task running',
      'run blocked',
      'check failed',
      'run ok',
      'worker-run ok',
      'worker-round ok',
      'check failed',
      'worker-round ok',
      'check ok',
    ],
  )
  t.has(tree, {
    usage: { cost_usd: null },
    rolled_up: { tokens_in: 18_000, tokens_out: null, cost_usd: 0.3 },
  })
  t.has(trace('show', 'job', '--depth', '0').json, {
    children: { length: 0 },
    rolled_up: tree.rolled_up,
  })
  for (const name of [run_id, worker_runs[0]]) t.equal(trace('show', name).json.id, name)
  t.equal(trace('show', '.concorde/tasks/job').json.id, 'job')
  t.match(
    trace('show', 'job', '--format', 'tree').stdout,
    /^running .* 20k +\$0.30 +4 +task job\n.*└── round 2/ms,
  )
  t.equal(trace('show').json.error.code, 'no_node')
  t.match(trace('show', 'jobs'), { json: { error: { code: 'unknown_node' } }, stderr: 'mean job?' })
})

t.test('the page has a bar for each part and the chain as text, and loads nothing', async (t) => {
  const page = trace('show', 'job', '--format', 'html').stdout
  t.equal(page.match(/class="bar" style="left: [\d.]+%; width: [\d.]+%"/g).length, 9)
  t.match(page, /not_deliverable.*check_failed.*&#60;script&#62;/s)
  t.notMatch(page, /<script|src=|url\(|href="(?!#|file:)/)
})

// verifies: scenario.kernel.lost
t.test('what was killed is lost, and what is damaged hides nothing', async (t) => {
  const { visit, arrival } = await meetingPoint(t)
  const { child, ended } = openTask(project, 'killed')
    .write(checksFile({ slow: online(visit) }))
    .start(['run', 'implement'])
  await arrival()
  const statuses = () => all(trace('show', 'killed').json).map(({ status }) => status)
  t.same(statuses(), ['running', 'running', 'ok', 'ok', 'running'])
  child.kill('SIGKILL')
  await ended
  t.same(statuses().slice(0, 2), ['running', 'lost'])
  project.write({ '.concorde/tasks/killed/trace.json': '{' })
  t.has(trace('show', 'killed').json, {
    status: 'unknown',
    error: { code: 'record_unreadable' },
    children: [{ status: 'lost' }],
  })
  project.concorde(completing('killed', '--force'))
  project.write({ '.concorde/history/killed': null })
})

t.test('the list has ended tasks and unbound runs when asked', async (t) => {
  task.concorde(['delivery'])
  t.equal(project.concorde(merging('job', '--check', 'true')).status, 0)
  project.concorde(['check'])
  t.same(trace('list').json, [])
  t.has(trace('list', '--history', '--unbound').json, [
    { id: 'job', outcome: 'merged', rolled_up: { turns: 4 } },
    { metadata: { command: 'check' } },
  ])
  t.equal(nodesOf('job', 'merge-check').length, 2, 'the given check, and the validation')
})

t.test('each kind of trace expires after its own period, and the log in Git stays', async (t) => {
  const [{ id }] = trace('list', '--unbound').json
  const [run, ended] = [`.concorde/unbound/${id}`, '.concorde/history/job']
  const transcript = `${ended}/workspace/runs/${run_id}/workers/${worker_runs[0]}/transcript.jsonl`
  daysAgo(run, 6)
  daysAgo(ended, 29)
  t.same(trace('prune').json.removed, [])
  daysAgo(run, 8)
  daysAgo(ended, 31)
  t.same(
    trace('prune', '--dry-run').json.removed,
    [run, transcript].map((path) => project.path(path)),
  )
  t.ok(project.has(run))
  openTask(project, 'prunes')
  t.same(
    [run, transcript, `${ended}/task.json`].map((path) => project.has(path)),
    [false, false, true],
  )

  const TRACING = '.concorde/tracing.json'
  project.write({ [TRACING]: { schema_version: 1, retention: { history_day: 1 } } })
  t.match(trace('prune'), {
    json: { error: { code: 'config_invalid' } },
    stderr: 'mean history_days?',
  })
  t.match(project.concorde(completing('prunes')).json.warnings.at(-1), 'tracing.json:4')
  project.write({ [TRACING]: '\ufeff{"schema_version": 1,\r\n"retention": {"history_days": 30}}' })
  t.same(trace('prune').json.removed, [project.path(ended)])
  t.ok(project.has('.concorde/decisions/job.md'))
})
