/**
 * Import this first. It runs the test file again in namespaces of its own, where any user may mount
 * a disk and only the test's processes show. The kernel takes both away when the file ends.
 */
import { spawnSync } from 'node:child_process'

const NAMESPACES = ['--user', '--map-root-user', '--mount', '--pid', '--mount-proc']
/** A shell as process 1 reaps orphans. */
const FIRST_PROCESS = ['sh', '-c', '"$@"; exit', 'sh']

if (!process.env.TEST_ISOLATED) {
  const again = [...NAMESPACES, '--fork', '--kill-child', ...FIRST_PROCESS, ...process.argv]
  const { status } = spawnSync('unshare', again, {
    stdio: 'inherit',
    env: { ...process.env, TEST_ISOLATED: '1' },
  })
  process.exit(status ?? 1)
}
