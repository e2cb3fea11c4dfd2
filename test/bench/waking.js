import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

const TRIES = 5
const MOST_MILLISECONDS = 100

/** How long after a delivery commit `task wait` answers at worst, and the CPU that it uses meanwhile. */
export async function waking(project) {
  const task = project.at(project.path('.claude/worktrees/open-0'))
  let [slowest, ticks] = [0, 0]
  for (let turn = 0; turn < TRIES; turn++) {
    const delivery = task.git(
      'commit-tree',
      '-p',
      'HEAD',
      '-m',
      'concorde: deliver open-0',
      'HEAD:',
    )
    const { child, ended } = project.start(['task', 'wait', 'open-0', '--until', 'delivered'])
    await sleep(1000)
    const before = cpuTicksOf(child.pid)
    await sleep(2000)
    ticks += cpuTicksOf(child.pid) - before

    const began = performance.now()
    task.git('update-ref', 'HEAD', delivery)
    await once(child, 'exit')
    slowest = Math.max(slowest, performance.now() - began)
    if ((await ended).json.state !== 'delivered') throw new Error((await ended).stderr)
    task.git('update-ref', 'HEAD', 'HEAD~')
  }
  return {
    cells: [
      `${slowest.toFixed(0)} ms`,
      `asleep: ${ticks} CPU ticks`,
      '',
      `${MOST_MILLISECONDS} ms`,
    ],
    isMet: slowest <= MOST_MILLISECONDS && ticks === 0,
  }
}

function cpuTicksOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')
  return Number(fields[11]) + Number(fields[12])
}
