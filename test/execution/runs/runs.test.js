import { randomUUID } from 'node:crypto'
import { chmodSync, existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { checkedProject, openWorkspace } from '../../support/checked-project.js'
import { codesOf, SYSTEM_PATH } from '../../support/concorde.js'
import { processesWith } from '../../support/processes.js'
import t from '../../support/tap.js'
import { useScript } from '../../support/workers.js'

const project = checkedProject(t)
const IMPLEMENT = ['run', 'implement']
const MARK = `worker-of-${process.pid}`
const shown = ({ task }) => project.concorde(['task', 'show', task]).json

async function until(isSo) {
  while (!isSo()) await sleep(20)
}

/** Starts a run whose worker has changed a file, and then waits for `release()`. */
async function startHeld(t) {
  const gate = `../gate-${randomUUID()}`
  const script = `: ${MARK}; echo right > src/a/a.txt; echo waiting
    until [ -e ${project.path(gate)}/open ]; do sleep 0.05; done`
  project.write({ [`${gate}/shut`]: '' })
  const workspace = openWorkspace(
    useScript(project, script, { command: { read: [project.path(gate)] } }),
  )
  const runs = project.path(`.concorde/tasks/${workspace.task}/workspace/runs`)
  const find = (name) =>
    existsSync(runs) && readdirSync(runs, { recursive: true }).find((path) => path.endsWith(name))
  const running = workspace.start(IMPLEMENT)
  t.teardown(() => running.child.kill())
  await until(() => find('transcript.jsonl'))
  const release = () => project.write({ [`${gate}/open`]: '' })
  return {
    ...running,
    workspace,
    release,
    recorded: (name) => find(name) && join(runs, find(name)),
  }
}

// verifies: scenario.execution.refused
t.test('a run that is refused is still a result, with the real code as its cause', async (t) => {
  const workspace = openWorkspace(useScript(project, 'true'))
  for (const [place, flags, code, stderr] of [
    [project, [], 'binding_required', /concorde task open/],
    [workspace, ['--modules', 'module.usr'], 'unknown_module', /module\.user/],
  ]) {
    const run = place.concorde([...IMPLEMENT, ...flags])
    t.match(run, { status: 1, stderr, json: { status: 'failed', output: null, worker: null } })
    t.strictSame(codesOf(run.json.error), ['refused', code])
  }
})

t.test("a run needs no setpriv, and ignores what the user's shell prints at start", async (t) => {
  const greeting = 'echo Now using node v20\n'
  project.write({ '../home/.bashrc': greeting, '../broken/setpriv': '#!/bin/sh\nexit 127\n' })
  t.teardown(() => project.write({ '../home/.bashrc': null }))
  chmodSync(project.path('../broken/setpriv'), 0o755)
  useScript(project, 'echo right > src/a/a.txt')
  for (const [name, env] of Object.entries({
    'a setpriv that fails': { PATH: `${project.path('../broken')}:${SYSTEM_PATH}` },
    BASH_ENV: { BASH_ENV: project.path('../home/.bashrc') },
    // Without SHLVL, bash reads ~/.bashrc whenever its standard input is a socket.
    '~/.bashrc': { SHLVL: undefined },
  })) {
    const { json } = openWorkspace(project).concorde(IMPLEMENT, { env })
    t.strictSame([json.status, json.output.changed_files], ['ok', ['src/a/a.txt']], name)
  }
})

t.test('a wrong command line makes no run', async (t) => {
  const workspace = openWorkspace(useScript(project, 'true'))
  for (const flags of [
    ['--rounds', '-1'],
    ['--rounds', '1.5'],
    ['--goal', ''],
    ['--goal', ' '],
  ]) {
    t.equal(workspace.concorde([...IMPLEMENT, ...flags]).status, 2, flags.join(' '))
  }
  t.strictSame(shown(workspace).runs, [])
})

// verifies: scenario.execution.busy
t.test('a workspace takes one run at a time, and --wait waits for its turn', async (t) => {
  const { workspace, ended, release } = await startHeld(t)
  t.match(shown(workspace), { busy: { holder: /run implement/ }, runs: [{ status: 'running' }] })
  const { json } = workspace.concorde(IMPLEMENT)
  t.strictSame(codesOf(json.error), ['refused', 'workspace_busy'])

  const lobby = () => readdirSync(project.path('.concorde/lobby'))
  const before = lobby().length
  const patient = workspace.start([...IMPLEMENT, '--wait', '300', '--rounds', '0'])
  await until(() => lobby().length > before)
  release()
  const [first, second] = await Promise.all([ended, patient.ended])
  t.strictSame([first.json.status, second.json.status], ['ok', 'ok'])
  t.strictSame(second.json.output.changed_files, [], 'it began on the work of the first')
})

// verifies: scenario.execution.cancelled
t.test('SIGINT leaves a result, the work as a patch, and no process', async (t) => {
  const { workspace, child, ended, recorded } = await startHeld(t)
  child.kill('SIGINT')
  const { status, json } = await ended
  t.match({ status, json }, { status: 1, json: { status: 'failed', error: { code: 'cancelled' } } })
  t.strictSame(project.readJson(recorded('result.json')), json)
  t.match(project.read(recorded('granted.patch')), '+right')
  t.strictSame([processesWith(MARK), workspace.status(), readdirSync(project.tmp)], [[], '', []])
  t.match(shown(workspace), { busy: null, runs: [{ status: 'failed' }] })
})

t.test('SIGKILL leaves a lost run, a free workspace, and no later write', async (t) => {
  const { workspace, child, ended, release, recorded } = await startHeld(t)
  child.kill('SIGKILL')
  await ended
  await until(() => recorded('audit.json'))
  t.strictSame(processesWith(MARK), [])
  release()
  t.equal(project.readJson(recorded('audit.json')).applied, false)
  t.equal(workspace.status(), '')
  t.match(shown(workspace), { busy: null, runs: [{ status: 'lost', finished_at: null }] })
  t.equal(workspace.concorde(IMPLEMENT).json.status, 'ok')
})

t.test(
  '--detach answers once the run is on record, and the result comes where it said',
  async (t) => {
    const workspace = openWorkspace(useScript(project, 'echo right > src/a/a.txt'))
    const folder = project.path(`.concorde/tasks/${workspace.task}/workspace/mine/first`)
    const id = 'r-20260101T000000-implement-0123abcd'
    const detached = [...IMPLEMENT, '--detach', '--trace-at', folder, '--run-id', id]
    const { status, json } = workspace.concorde(detached)
    t.match({ status, json }, { status: 0, json: { run_id: id, trace: folder } })
    await until(() => existsSync(json.result))
    t.match(project.readJson(json.result), { run_id: id, status: 'ok' })
    await until(() => shown(workspace).busy === null)
    t.match(JSON.parse(project.read(`${folder}/host.out`)), { run_id: id })
    t.match(shown(workspace).runs, [{ run_id: id, status: 'ok' }])

    t.equal(workspace.concorde(detached).json.error.code, 'run_exists')
    for (const place of [folder, project.tmp]) {
      const { error } = workspace.concorde([...IMPLEMENT, '--trace-at', place]).json
      t.strictSame(codesOf(error), ['refused', 'invalid_input'], place)
    }
  },
)

t.test(
  '--input takes only an ok run of the same workspace, and the worker is given it',
  async (t) => {
    useScript(project, 'cat > src/a/brief.txt; echo right > src/a/a.txt')
    const [workspace, other] = [openWorkspace(project), openWorkspace(project)]
    const first = workspace.concorde([...IMPLEMENT, '--goal', 'The first goal.']).json
    const second = workspace.concorde([...IMPLEMENT, '--input', first.run_id]).json
    t.match(workspace.read('src/a/brief.txt'), new RegExp(`${first.run_id}[^]*The first goal`))
    const { ref } = second.host_evidence.find(({ kind }) => kind === 'trace')
    t.match(project.readJson(`${ref}/trace.json`).references, [{ target: first.run_id }])

    const foreign = other.concorde([...IMPLEMENT, '--input', first.run_id]).json
    t.match(foreign.error.causes, [{ code: 'input_not_admissible', detail: workspace.task }])
    for (const [id, detail] of [
      [foreign.run_id, /is failed/],
      ['../tasks', /is not a known run/],
    ]) {
      const { error } = other.concorde([...IMPLEMENT, '--input', id]).json
      t.match(error.causes, [{ code: 'input_not_admissible', detail }])
    }
  },
)

t.test('a run that cannot be recorded says so, and starts no worker', async (t) => {
  const workspace = openWorkspace(useScript(project, 'echo right > src/a/a.txt'))
  project.write({ [`.concorde/tasks/${workspace.task}/workspace`]: 'a file in the way' })
  const { error } = workspace.concorde(IMPLEMENT).json
  t.strictSame(codesOf(error), ['refused', 'run_store_unwritable', 'system_error'])
  project.write({ '.concorde/lobby': null }).write({ '.concorde/lobby': 'a file in the way' })
  t.match(workspace.concorde(IMPLEMENT), { status: 1, json: { error: { code: 'run_unrecorded' } } })
  project.write({ '.concorde/lobby': null })
  t.equal(workspace.status(), '')
})
