/** The guard with each real agent. `npm run test:agents` runs this, and `npm test` only a part for Claude Code. */
import { CLAUDE, write } from '../support/agents.js'
import { assertGuardedSession, guardedProject } from '../support/guarded-session.js'
import { CODEX, GEMINI, OPENCODE, runAgent } from '../support/other-agents.js'
import t from '../support/tap.js'

const DISPATCHER = '.concorde/framework/node_modules/concorde/dist/bin/concorde.cjs'

/** Returns what the agent's program printed. */
function assertNotBlocked(t, project, agent, options) {
  const script = [write(project.path('src/ledger/new.js'), 'x\n'), { text: 'Done.' }]
  const { status, stdout, stderr } = runAgent(project, agent, script, options)
  t.same([status, project.has('src/ledger/new.js')], [0, true])
  return stdout + stderr
}

for (const agent of [CLAUDE, CODEX, GEMINI, OPENCODE]) {
  // Gemini CLI reads no settings from a folder above the one in which it starts.
  const cwd = agent === GEMINI ? '.' : 'src'

  t.test(`${agent.name} hears from the guard at each event, and has the Spec server`, async (t) => {
    const project = guardedProject(t, agent)
    const { received } = assertGuardedSession(t, project, agent, { cwd })
    t.match(received, /concorde[-_]spec/)
    t.equal(project.status(), ' M src/ledger/ledger.js\n M src/pay/pay.js')
  })

  t.test(`${agent.name} goes on without Concorde, and with a broken one`, async (t) => {
    const project = guardedProject(t, agent)
    project.write({ [DISPATCHER]: 'console.error("it broke"); process.exit(2)' })
    const whenBroken = assertNotBlocked(t, project, agent)
    project.write({ '.concorde/framework': null, 'src/ledger/new.js': null })
    const whenAbsent = assertNotBlocked(t, project, agent)
    // `codex exec` prints nothing about hooks.
    if (agent === CODEX) return
    t.match(whenBroken, 'it broke')
    t.match(whenAbsent, 'stays off until you install Concorde')
  })
}

t.test("a task session's settings keep the guard's hooks from running", async (t) => {
  const project = guardedProject(t, CLAUDE)
  project.concorde(['task', 'open', 'job', '--goal', 'Work', '--modules', 'module.pay'])
  const session = ['task', 'session', 'job', '--main', 'main', '--dry-run']
  const { settings, cwd } = project.concorde(session).json
  const argv = [...CLAUDE.launch().argv, '--settings', settings]
  const started = runAgent(project.at(cwd), CLAUDE, [{ text: 'Done.' }], { argv })
  t.equal(started.requests.length > 0, true, started.stderr)
  t.notMatch(started.received, 'stop after three attempts')
  t.match(runAgent(project.at(cwd), CLAUDE, []).received, 'stop after three attempts')
})
