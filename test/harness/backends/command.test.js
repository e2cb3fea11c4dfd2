import { once } from 'node:events'
import { statSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { codesOf } from '../../support/concorde.js'
import { processesWith } from '../../support/processes.js'
import t from '../../support/tap.js'
import {
  BRIEF,
  changesIn,
  FIRST_ROUND,
  grant,
  nextRound,
  recordsIn,
  restore,
  runWorker,
  say,
  useScript,
  workerProject,
} from '../../support/workers.js'

const project = workerProject(t)
const run = (script, settings, options) =>
  runWorker(useScript(project, script, settings), [], options).json

const EDIT = 'echo changed > src/a/a.txt'
const BLOCKED = { status: 'blocked', error: { code: 'spec_gap', detail: 'How often?' } }

t.afterEach(() => restore(grant(project)))

t.test('the program gets all it was told on stdin, its round, its id and the schema', async (t) => {
  const script = `cat > src/a/told; cp $CONCORDE_RESULT_SCHEMA src/a/schema.json
    echo $CONCORDE_ROUND $CONCORDE_WORKER`
  const seat = ['--operation', 'spec_panel', '--worker', 'chair']
  const first = runWorker(useScript(project, script), seat)
  t.strictSame([first.json.worker.summary, project.read('src/a/told')], ['1 chair', BRIEF])
  t.match(project.readJson('src/a/schema.json'), { required: ['status', 'summary'] })

  const second = project.concorde(nextRound(first), { input: 'It failed.' })
  t.equal(second.json.worker.summary, '2 chair')
  t.equal(project.read('src/a/told'), `${BRIEF}\n\nIt failed.`)
})

t.test('plain text is an ok claim for implement alone', async (t) => {
  t.match(run('echo Fixed it.'), { status: 'ok', worker: { summary: 'Fixed it.' } })
  grant(project, 'specify')
  t.match(run('echo Fixed it.'), { worker: null, error: { code: 'worker_result_invalid' } })
})

t.test('a script is shown however its absolute path is spelled', async (t) => {
  project.write({ '../home/tools/deep/x': '', '../home/tools/worker.sh': 'echo Found.' })
  symlinkSync('tools/deep', join(project.home, 'link'))
  for (const path of ['tools/deep/../worker.sh', 'link/../worker.sh', 'tools//./worker.sh']) {
    const command = { argv: ['sh', `${project.home}/${path}`] }
    t.match(run('', { command }), { status: 'ok', worker: { summary: 'Found.' } }, path)
  }
})

t.test('silence is a claim only when something changed', async (t) => {
  t.match(run('true').error, { code: 'worker_result_invalid', detail: /changed nothing/ })
  t.match(run(EDIT), { status: 'ok', audit: { changed: ['src/a/a.txt'], applied: true } })
})

t.test('a result is found however it is set in the output', async (t) => {
  const result = { summary: 'Stuck.', ...BLOCKED }
  const indented = JSON.stringify(result, null, 2)
  for (const [name, text] of Object.entries({
    'after a log': `Working.\n${JSON.stringify(result)}`,
    'before a log': `Working.\n${JSON.stringify(result)}\nBye.\n`,
    'in a fence': `Here it is:\n\`\`\`json\n${indented}\n\`\`\`\n`,
    'with a BOM and CRLF': `\uFEFF${indented.replaceAll('\n', '\r\n')}\r\n`,
  })) {
    project.write({ 'src/a/answer': text })
    const { status, error } = run('cat src/a/answer')
    t.strictSame([status, codesOf(error)], ['blocked', ['worker_blocked', 'spec_gap']], name)
  }
})

t.test('an invalid result fails, and says what is wrong with it', async (t) => {
  for (const [script, detail] of [
    [say({ status: 'done' }), /status must be "ok" or/],
    [say({ status: 'blocked' }), /"error" must say why/],
    [say({ error: BLOCKED.error }), /"error" must be null/],
    [say({ note: 1 }), /unknown key "note"/],
    [`echo Working.; ${say({ ...BLOCKED, summary: undefined })}`, /lacks the key "summary"/],
    [`echo '{"status": "ok", "summ'`, /without a result/],
  ]) {
    t.match(run(script), { worker: null, error: { code: 'worker_result_invalid', detail } }, script)
  }
})

t.test('a non-zero exit fails whatever was printed, and its changes are applied', async (t) => {
  const { error, worker } = run(`${EDIT}; ${say()}; echo broken > /dev/stderr; exit 3`)
  t.match(error, {
    code: 'command_failed',
    detail: /status 3/,
    evidence: [{ kind: 'stderr', detail: 'broken' }, { kind: 'transcript' }],
  })
  t.equal(worker, null)
  t.equal(changesIn(project), ' M src/a/a.txt')
})

t.test('a program that dies by a signal has its changes kept, and not applied', async (t) => {
  const { error, audit } = run(`${EDIT}; kill -SEGV $$`)
  t.match(error, { code: 'command_failed', recommendation: /git -C .*granted\.patch$/ })
  t.equal(audit.applied, false)
  t.equal(changesIn(project), '')
})

t.test('a result is kept when the program never exits, and its children end', async (t) => {
  const seconds = `900.${process.pid}`
  for (const ending of [`sleep ${seconds}`, 'exit']) {
    const round = run(`${EDIT}$$; setsid sleep ${seconds} & ${say()}; ${ending}`)
    t.match(round, { status: 'ok', worker: { summary: 'Done.' }, audit: { applied: true } })
    t.strictSame(processesWith(seconds), [])
  }
})

t.test('a flood of output is cut off, and nothing is applied', async (t) => {
  for (const flood of ['yes }', 'cat /dev/zero | tr "\\0" x >&2']) {
    const { error, folder } = run(`${EDIT}; ${flood}`)
    t.match(error, { code: 'worker_limit_reached', detail: /500000 lines|16 MiB in one line/ })
    const size = statSync(join(folder, 'transcript.jsonl'), { throwIfNoEntry: false })?.size ?? 0
    t.ok(size < 70 * 2 ** 20)
    t.equal(changesIn(project), '')
  }
})

t.test('absolute paths are taken from the worktree, and only rw files are deleted', async (t) => {
  const outside = project.path('../home/diary.txt')
  const proposed_deletions = [project.path('src/a/a.txt'), './src/b/b.txt', outside, '../brief.md']
  const { audit } = run(say({ proposed_deletions }))
  t.strictSame(audit.refused_deletions, ['src/b/b.txt', outside, '../brief.md'])
  t.equal(changesIn(project), ' D src/a/a.txt')
  restore(project)

  const evidence = [{ kind: 'file', ref: project.path('src/b/b.txt'), detail: '' }]
  const error = { ...BLOCKED.error, evidence }
  const blocked = run(say({ ...BLOCKED, error, proposed_deletions }))
  t.equal(blocked.error.causes[0].evidence[0].ref, 'src/b/b.txt')
  t.equal(changesIn(project), '', 'and nothing for a worker that has not finished')
})

t.test('"read" and "env" add just what they name, and no value reaches a record', async (t) => {
  project.write({ '../home/agent/config': 'configured\n' })
  const script = `cat ${project.home}/agent/config ${project.home}/diary.txt 2> /dev/null
    touch ${project.home}/agent/new 2> /dev/null; echo "[$TOKEN] [$OTHER]"; echo "$TOKEN" >&2`
  const env = { TOKEN: 'dummy-first-line\ndummy-second-line', OTHER: 'other' }
  t.equal(run(script, {}, { env }).worker.summary, '[] []')

  const { worker, folder } = run(
    script,
    { command: { read: ['~/agent'], env: ['TOKEN'] } },
    { env },
  )
  t.equal(worker.summary, 'configured\n[[redacted]\n[redacted]] []')
  t.notMatch(recordsIn(folder), 'dummy-')
  t.notOk(project.has('../home/agent/new'))
})

t.test('there is a network only when "network" asks for it', async (t) => {
  const server = createServer((_, response) => response.end('reached')).listen(0, '127.0.0.1')
  t.teardown(() => server.close())
  await once(server, 'listening')
  const script = `curl -s http://127.0.0.1:${server.address().port} || echo cut off`
  for (const [network, summary] of [
    [undefined, 'cut off'],
    [true, 'reached'],
  ]) {
    const { ended } = useScript(project, script, { command: { network } }).start(FIRST_ROUND)
    t.equal((await ended).json.worker.summary, summary)
  }
})
