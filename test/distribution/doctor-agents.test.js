import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { CLAUDE, CURRENT_PI, PI, useAgent, withScriptedModel } from '../support/agents.js'
import { CHECKOUT } from '../support/concorde.js'
import t from '../support/tap.js'
import { healthyProject } from './doctoring.js'

const pinned = readFileSync(join(CHECKOUT, 'test/agents/package.json'), 'utf8')

for (const agent of [CLAUDE, PI, CURRENT_PI]) {
  t.test(
    `${agent.name} tells its version, calls no model and writes nothing`,
    { skip: agent.skip },
    async (t) => {
      const project = useAgent(healthyProject(t, { parts: ['method'] }), agent)
      const listing = () => project.run(['find', '../home', '../tmp']).stdout
      const before = listing()
      // The other agent might be one of this machine's.
      const env = { [agent.backend === 'pi' ? 'CONCORDE_CLAUDE' : 'CONCORDE_PI']: 'absent' }
      const { json, requests } = withScriptedModel(project, [], ['doctor'], { env })
      const { status, summary } = json.checks.find(({ id }) => id === 'agents')
      t.strictSame([status, requests, listing()], ['ok', [], before], summary)
      t.match(pinned, `${/\d+\.\d+\.\d+/.exec(summary)}"`)
    },
  )
}
