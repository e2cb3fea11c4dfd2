import { execFileSync } from 'node:child_process'

const ORDINARY = 54321

const ordinaryUser = {
  name: 'an ordinary user',
  through: ['setpriv', `--reuid=${ORDINARY}`, `--regid=${ORDINARY}`, '--clear-groups'],
  /** The test writes its files as root; the user must own them before a command runs. */
  takeOver: (folder) => execFileSync('chown', ['-hR', `${ORDINARY}:${ORDINARY}`, folder]),
}

const ourselves = (name) => ({ name, through: [], takeOver() {} })

/** Whom the boundary's tests run as. Only root can be both. */
export const USERS =
  process.getuid() === 0 ? [ourselves('root'), ordinaryUser] : [ourselves('an ordinary user')]
