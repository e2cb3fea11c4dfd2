import { setImmediate } from 'node:timers/promises'
import { importTypeScript } from '../support/source.js'
import t from '../support/tap.js'

const { Budget } = await importTypeScript('lib/execution/runs/budget.ts')

/** Starts one round for each of `count` workers. Each runs until its `end` is called with a cost. */
async function startWorkers(total, count) {
  const budget = new Budget(total)
  const rounds = []
  const spend = () =>
    budget.spendOn(
      (share) =>
        new Promise((resolve) => {
          const end = (cost_usd) => setImmediate(resolve({ usage: { cost_usd } }))
          rounds.push({ share, end })
        }),
    )
  const results = Array.from({ length: count }, () =>
    budget.sideBySide(() => setImmediate().then(spend)).catch(({ code }) => code),
  )
  await setImmediate().then(setImmediate)
  return { rounds, results, spend, shares: () => rounds.map(({ share }) => share) }
}

t.test('workers run side by side, and one that needs more gets what the others left', async (t) => {
  const { rounds, spend, shares } = await startWorkers(9, 3)
  t.same(shares(), [3, 3, 3])
  await rounds[0].end(3)
  spend()
  await setImmediate()
  t.same(shares(), [3, 3, 3], 'the others hold the rest')
  await rounds[1].end(0.5)
  t.same(shares(), [3, 3, 3, 2.5])
})

t.test('on a small budget they take turns, and none starts once it is spent', async (t) => {
  const { rounds, results, shares } = await startWorkers(0.5, 3)
  await rounds[0].end(0.2)
  t.same(shares(), [0.5, 0.3])
  await rounds[1].end(0.3)
  t.equal(await results[2], 'budget_spent')
})
