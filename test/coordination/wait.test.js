import { readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { checksFile } from '../support/checks.js'
import { codesOf } from '../support/concorde.js'
import { withoutSandbox } from '../support/git-hook.js'
import { meetingPoint, online } from '../support/meeting-point.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { checking, completing, deliveredTask, merging, openTask } from '../support/tasks.js'

const project = smallProject(t)
const waitNow = (...args) => project.concorde(['task', 'wait', ...args])

/** Starts a wait, and returns once it watches files or has looked at a lock. */
async function waiting(...args) {
  const started = project.start(['task', 'wait', ...args])
  const { pid } = started.child
  const isAsleep = () => {
    try {
      // It loads the addon that takes locks when it first needs it.
      if (args.some((flag) => /^--(run|lock|merge)$/.test(flag))) {
        return readFileSync(`/proc/${pid}/maps`, 'utf8').includes('/share/flock/')
      }
      const descriptors = readdirSync(`/proc/${pid}/fd`)
      return descriptors.some((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`).includes('inotify'))
    } catch {
      return false
    }
  }
  while (started.child.exitCode === null && !isAsleep()) await sleep(10)
  return { child: started.child, outcome: started.ended.then(({ json }) => json) }
}

t.test('--until wakes for a delivery once its worktree is clean, and for the end', async (t) => {
  const task = openTask(project, 'job').write({ 'src/left.txt': '' })
  const delivered = await waiting('job', '--until', 'delivered')
  const [closed, failed] = [
    await waiting('job', '--until', 'closed'),
    await waiting('job', '--until', 'failed'),
  ]
  task.git('commit', '--allow-empty', '--message', 'concorde: deliver job')
  t.equal(
    waitNow('job', '--until', 'delivered', '--timeout', '0.2').json.error.code,
    'wait_timeout',
  )
  task.write({ 'src/left.txt': null })
  t.has(await delivered.outcome, { task: 'job', state: 'delivered' })
  project.concorde(completing('job'))
  t.has(await closed.outcome, { state: 'closed' })
  t.has(await failed.outcome, { error: { code: 'wait_unreachable' } })
})

t.test('--rebound wakes when the task names another session', async (t) => {
  openTask(project, 'moved')
  project.concorde(['task', 'rebind', 'moved', '--main', 'old'])
  const [rebound, cancelled] = [
    await waiting('moved', '--rebound', 'old'),
    await waiting('moved', '--rebound', 'old'),
  ]
  cancelled.child.kill('SIGINT')
  t.has(await cancelled.outcome, { error: { code: 'cancelled' } })
  project.concorde(['task', 'rebind', 'moved', '--main', 'new'])
  t.has(await rebound.outcome, { task: 'moved', main: 'new', former: 'old' })
})

t.test('--run and --lock wake when a run ends, or is killed', async (t) => {
  const { visit, arrival } = await meetingPoint(t)
  const task = openTask(project, 'running').write(checksFile({ slow: online(visit) }))
  for (const status of ['ok', 'lost']) {
    const { run_id, host_pid } = task.concorde(['task-validation', '--detach']).json
    const [check] = await arrival()
    const [run, lock] = [
      await waiting('--run', run_id),
      await waiting('running', '--lock', 'workspace'),
    ]
    if (status === 'ok') check.end()
    else process.kill(host_pid, 'SIGKILL')
    t.has(await run.outcome, { run: run_id, status, result: status === 'ok' ? { run_id } : null })
    t.has(await lock.outcome, { released: true, held_by: { pid: host_pid } })
  }
})

t.test('--merge tells how a merge ended, and a run in the lobby finds its task gone', async (t) => {
  const { visit, arrival } = await meetingPoint(t)
  const task = deliveredTask(project, 'merged')
  withoutSandbox(project)
  const merge = project.start(merging('merged', ...checking(visit)))
  const [check] = await arrival()
  const { run_id } = task.concorde(['task-validation', '--detach', '--wait', '60']).json
  const [attempt, lock] = [await waiting('merged', '--merge'), await waiting('--lock', 'merge')]
  check.end()
  t.has(await attempt.outcome, { attempt: { number: 1, status: 'ok' } })
  t.has(await lock.outcome, { held_by: { holder: 'concorde task merge', task: 'merged' } })
  t.equal((await merge.ended).status, 0)
  t.same(codesOf(waitNow('--run', run_id).json.result.error), ['refused', 'workspace_retired'])
})

t.test('a wait is for one thing that exists', async (t) => {
  t.has(waitNow('--lock', 'merge').json, { released: true, held_by: null })
  t.equal(waitNow('--run', 'r-1').json.error.code, 'unknown_run')
  for (const args of [['moved'], ['--until', 'closed'], ['moved', '--merge', '--rebound', 'x']]) {
    t.equal(waitNow(...args).status, 2, args.join(' '))
  }
})
