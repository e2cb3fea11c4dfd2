import { realpathSync } from 'node:fs'
import { run } from './concorde.js'

export const COPY = { CONCORDE_CONFINEMENT: 'copy' }

const PROGRAMS = ['bwrap', 'flock', 'setpriv', 'socat', 'unshare']

/**
 * The options for a command that runs as in a plain container: under `copy`, and with none of the
 * programs that a sandbox needs. It runs as the user of the tests, since setpriv is gone too.
 */
export function onBareMachine({ hasProc = false, env } = {}) {
  const found = run(['sh', '-c', 'which -a "$@"', 'sh', ...PROGRAMS]).stdout.split('\n')
  const files = new Set(found.filter(Boolean).map((file) => realpathSync(file)))
  return {
    env: { ...COPY, ...env },
    through: [
      ...['bwrap', '--dev-bind', '/', '/', '--die-with-parent'],
      ...(hasProc ? [] : ['--tmpfs', '/proc']),
      ...[...files].flatMap((file) => ['--ro-bind', '/dev/null', file]),
    ],
  }
}
