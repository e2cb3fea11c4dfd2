/**
 * `npm run trial -- REPOSITORY... [--commits N]` tells how many of each repository's last commits reach
 * its main branch as tasks, with no Spec edited by hand. It exits with 1 if one misses the target.
 */
import { parseArgs } from 'node:util'
import { DISPATCHER } from '../support/concorde.js'
import { Clone } from './clone.js'
import { replay } from './replay.js'

const TARGET = 0.95

const { values, positionals: repositories } = parseArgs({
  options: { commits: { type: 'string', default: '40' } },
  allowPositionals: true,
})
const count = Number(values.commits)
if (repositories.length === 0 || !Number.isInteger(count) || count < 1) {
  console.error('Usage: npm run trial -- REPOSITORY... [--commits N], each a folder or a Git URL')
  process.exit(2)
}

for (const repository of repositories) {
  const clone = new Clone(repository, DISPATCHER)
  try {
    const head = clone.git('rev-parse', '--short', 'HEAD')
    const outcomes = []
    for (const outcome of replay(clone, count)) {
      outcomes.push(outcome)
      if (outcome.failure)
        console.error(`${outcome.commit.slice(0, 9)}: ${outcome.failure.slice(0, 300)}`)
    }
    const merged = outcomes.filter(({ failure }) => !failure).length
    const shares = outcomes.map(({ share }) => share).sort((left, right) => left - right)
    const median_writable_percent = Math.round(100 * shares[shares.length >> 1])
    console.log(
      JSON.stringify({ repository, head, merged, tried: outcomes.length, median_writable_percent }),
    )
    if (merged === 0 || merged < outcomes.length * TARGET) process.exitCode = 1
  } finally {
    clone.remove()
  }
}
