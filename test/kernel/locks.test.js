import { hook, withoutSandbox } from '../support/git-hook.js'
import { meetingPoint } from '../support/meeting-point.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { opening } from '../support/tasks.js'

const project = smallProject(t)
const LOCK = '.concorde/locks/merge.lock'

/** Starts a `task open` that holds the merge lock until `response` is ended. */
async function holding(t, name) {
  const { visit, arrival } = await meetingPoint(t)
  withoutSandbox(project)
  hook(t, project, 'post-checkout', `case $PWD in */${name}) ${visit} ;; esac`)
  const holder = project.start(opening(name), { env: { CLAUDE_CODE_SESSION_ID: 'dummy-id' } })
  const [response] = await arrival()
  return { ...holder, response }
}

// verifies: scenario.kernel.busy
t.test('a held lock names its holder, and is emptied when that is done', async (t) => {
  const { child, ended, response } = await holding(t, 'first')
  t.has(project.readJson(LOCK), { pid: child.pid, task: 'first', session: 'dummy-id' })
  for (const seconds of ['0', '0.1']) {
    t.match(project.concorde(opening('second', '--wait', seconds)).json.error, {
      code: 'merge_busy',
      detail: RegExp(
        `^concorde task open \\(pid ${child.pid}, since \\S+, task first, session dummy-id\\)`,
      ),
      unhandled: { reason: 'environment' },
    })
  }
  const waiting = project.start(opening('second'))
  response.end()
  t.same([(await ended).status, (await waiting.ended).status], [0, 0])
  t.equal(project.read(LOCK), '')
})

// verifies: scenario.kernel.killed-holder
t.test("a killed holder's lock is free, though its children and its pid live on", async (t) => {
  const { child, ended, response } = await holding(t, 'killed')
  child.kill('SIGKILL')
  await ended
  project.editJson(LOCK, (line) => Object.assign(line, { pid: process.pid }))
  t.equal(project.concorde(opening('after', '--wait', '0')).status, 0)
  response.end()
})
