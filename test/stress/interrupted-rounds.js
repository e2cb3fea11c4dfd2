import '../support/isolated.js'
import { DISTURBANCES, DisturbedRound } from '../support/interrupted-rounds.js'
import t from '../support/tap.js'

for (const [name, disturb] of Object.entries(DISTURBANCES)) {
  t.test(`${name} at every step of applying a round loses nothing`, async (t) => {
    const round = new DisturbedRound(t)
    let step = 0
    do {
      step += 1
      t.doesNotThrow(() => disturb(round.reset(), step), `step ${step}`)
    } while (round.wasDisturbed)
    t.ok(step > 20, 'the steps are counted')
  })
}
