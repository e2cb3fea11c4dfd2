import '../support/isolated.js'
import { KIB } from '../support/disk.js'
import { fillAndFinish, onDisk, repeatUntilDone, VICTIMS } from '../support/full-disk.js'
import t from '../support/tap.js'

t.test(
  'a change that has no room for its folders or its patch is kept, and none of it applied',
  async (t) => {
    const rooms = [{ bytes: 1200 * KIB }, { files: 70 }]
    t.doesNotThrow(() => repeatUntilDone(onDisk(t, VICTIMS.sandbox), rooms))
  },
)

t.test(
  'a merge does not start without room, and takes back files that it half wrote',
  async (t) => {
    const command = onDisk(t, VICTIMS['task merge'])
    command.disk.leave({ bytes: 2500 * KIB })
    t.equal(command.project.concorde(command.args).json.error.code, 'disk_full')
    command.disk.makeRoom()
    t.doesNotThrow(() => fillAndFinish(command, '--ff-only', 200))
  },
)
