import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmdirSync } from 'node:fs'
import { tmpdir, totalmem } from 'node:os'
import { join } from 'node:path'
import { IS_THOROUGH } from './users.js'

const LEAST_MEMORY = 6e9
const MOUNT = 'mount -t tmpfs -o mode=1777 tests "$TMPDIR" && exec "$@"'

/**
 * Runs this program again with a temporary folder that is in memory, and exits as that one does. The tests
 * make and remove very many files, which on a disk is an eighth of their time. It takes root, so for other
 * users this returns, and the tests run on the disk. So does `npm run stress`.
 */
export async function restartInMemory() {
  if (process.env.CONCORDE_TEST_IN_MEMORY || IS_THOROUGH || totalmem() < LEAST_MEMORY) return
  const folder = mkdtempSync(join(tmpdir(), 'c'))
  process.on('exit', () => rmdirSync(folder))
  const env = { ...process.env, TMPDIR: folder, CONCORDE_TEST_IN_MEMORY: '1' }
  const mounted = ['--mount', 'sh', '-c', MOUNT, 'sh']
  if (spawnSync('unshare', [...mounted, 'true'], { env }).status !== 0) return
  const child = spawn('unshare', [...mounted, ...process.argv], { env, stdio: 'inherit' })
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal))
  const [status] = await once(child, 'exit')
  process.exit(status ?? 1)
}
