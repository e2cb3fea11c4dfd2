/** Follows the guides of man/ as a reader would. The later ones go on in the project of the first. */

import { DISPATCHER, SYSTEM_PATH } from './support/concorde.js'
import { assertSteps, scriptOf, stepsOf } from './support/guides.js'
import { Project } from './support/project.js'
import t from './support/tap.js'

const outside = new Project(t).write({ '.git': null }).link('../bin/concorde', DISPATCHER)
const shop = outside.at(outside.path('shop'))
const env = { PATH: `${outside.path('../bin')}:${SYSTEM_PATH}` }

function follow(t, guide, place) {
  const steps = stepsOf(`man/concorde-${guide}.md`)
  assertSteps(t, steps, place.run(['bash', '-c', scriptOf(steps)], { env }))
}

t.test('the first change is merged, and its last line switches to a real agent', async (t) => {
  follow(t, 'first-change', outside)
  t.equal(shop.read('src/payments/charge.mjs'), 'export const ATTEMPTS = 3\n')
  t.match(shop.read('.concorde/decisions/retry.md'), 'The gateway blocks a fourth attempt.')
  t.equal(shop.status(), '')
  const { json } = shop.concorde(['models'], {
    env: { CONCORDE_MODEL_MAP: outside.path('models.json') },
  })
  t.match(json.workers[0], { backend: 'claude', id: 'sonnet', problem: null })
})

t.test("the main agent's task can be played by hand", async (t) => {
  follow(t, 'main-agent', shop)
  t.match(shop.read('.concorde/decisions/refunds.md'), /Leave charges.*or five\?.*Three\./s)
})

t.test("the commands of one's own work, and the one that oversteps changes nothing", async (t) => {
  follow(t, 'extending', shop)
  t.equal(shop.status(), '')
})
