import t from 'tap'
import { killAndFinish, VICTIMS } from '../support/kills.js'

for (const [name, victim] of Object.entries(VICTIMS)) {
  t.test(`${name}: killed before and after each Git call`, async (t) => killAndFinish(t, victim))
}
