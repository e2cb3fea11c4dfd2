import { CLAUDE } from '../support/agents.js'
import { assertGuardedSession, guardedProject } from '../support/guarded-session.js'
import t from '../support/tap.js'

// verifies: scenario.distribution.guarded-session
t.test('Claude Code hears from the guard at each event, and the user of its command', async (t) => {
  const { stdout } = assertGuardedSession(t, guardedProject(t, CLAUDE), CLAUDE)
  t.match(stdout, /"type":"system","subtype":"informational","content":"[^"]*outside the focus/)
})
