/** A seeded random walk over the commands, with kills and a user's edits in between. */
import { randomInt } from 'node:crypto'
import t from '../support/tap.js'
import { Walk } from '../support/walk.js'
import { endAllTasks, takeStep } from '../support/walk-steps.js'

const seed = Number(process.env.WALK_SEED ?? randomInt(2 ** 31))
const steps = Number(process.env.WALK_STEPS ?? 150)
process.stderr.write(`To repeat the walks, set WALK_SEED=${seed}\n`)

const SHAPES = [
  { layout: 'plain', setups: ['lfs', 'git-crypt', 'submodule', 'signed'] },
  { layout: 'bare, in .bare', setups: ['lfs', 'submodule', 'sparse cone'] },
  { layout: 'separate Git folder', setups: ['git-crypt', 'signed', 'sparse patterns'] },
]

for (const shape of SHAPES.filter(({ layout }) =>
  layout.startsWith(process.env.WALK_LAYOUT ?? ''),
)) {
  t.test(`nothing is lost, and main stays checked: ${shape.layout}`, async (t) => {
    const walk = new Walk(t, `${seed} ${shape.layout}`, shape)
    const listProblems = (action) => {
      try {
        return [...action(), ...walk.findViolations()]
      } catch (error) {
        return [error.stack]
      }
    }
    let problems = []
    for (let step = 0; step < steps && problems.length === 0; step++) {
      problems = listProblems(() => void takeStep(walk) ?? [])
    }
    if (problems.length === 0) problems = listProblems(() => endAllTasks(walk))
    t.same(problems, [], `WALK_SEED=${seed}`, { history: walk.history.slice(-25) })
    process.stderr.write(`${shape.layout}: ${JSON.stringify(walk.counts)}\n`)
    if (problems.length > 0) return
    t.ok(walk.counts.killed > 0 && walk.counts['task merge: ok'] > 0, 'the walk killed and merged')
  })
}
