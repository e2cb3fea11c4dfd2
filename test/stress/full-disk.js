import '../support/isolated.js'
import { KIB } from '../support/disk.js'
import { fillAndFinish, onDisk, repeatUntilDone, VICTIMS } from '../support/full-disk.js'
import t from '../support/tap.js'

const inKibibytes = (...levels) => levels.map((level) => ({ bytes: level * KIB }))

/** From no room at all to nearly enough. */
const ROOMS = {
  bytes: inKibibytes(0, 40, 1200, 2500, 4200),
  inodes: [0, 12, 70, 100].map((files) => ({ files })),
}

/** The Git commands that write. With 200 KiB left, a merge fails in the middle of its files. */
const WRITES = {
  delivery: [['add'], ['commit'], ['reset']],
  'task merge': [['merge'], ['add'], ['commit'], ['--ff-only'], ['--ff-only', 200]],
}

for (const [name, victim] of Object.entries(VICTIMS)) {
  t.test(`${name}: refused on a full disk, and done once there is room`, async (t) => {
    const command = onDisk(t, victim)
    for (const [unit, rooms] of Object.entries(ROOMS)) {
      command.reset()
      t.doesNotThrow(() => repeatUntilDone(command, rooms), `short of ${unit}`)
    }
    for (const point of WRITES[name] ?? []) {
      command.reset()
      t.doesNotThrow(() => fillAndFinish(command, ...point), `filled at git ${point}`)
    }
  })
}

t.test('sandbox: its temporary folder is on the full disk too', async (t) => {
  const command = onDisk(t, VICTIMS.sandbox)
  const { project } = command
  project.run(['mkdir', '.git/t'])
  project.tmp = project.env.TMPDIR = project.path('.git/t')
  t.doesNotThrow(() => repeatUntilDone(command, inKibibytes(0, 3500, 5500)))
})
