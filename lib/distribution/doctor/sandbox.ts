import {
  couldNotStart,
  isolation,
  nestedIsolation,
  requireBubblewrap,
  SANDBOX_USER,
} from '../../base/programs/bubblewrap.ts'
import type { Seen } from './check.ts'
import { probe } from './probe.ts'

const MOUNTS = ['--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev']
const STARTED = ['/bin/sh', '-c', 'echo started']

export function sandbox(): Seen {
  start(STARTED)
  return { summary: 'one was started' }
}

export function nestedSandbox(): Seen {
  start([requireBubblewrap(), '--dev-bind', '/', '/', ...nestedIsolation(), '--', ...STARTED])
  return { summary: 'one was started inside another' }
}

function start(argv: string[]): void {
  const flags = [...isolation({ network: false, user: SANDBOX_USER }), ...MOUNTS]
  const { output, complaint } = probe(requireBubblewrap(), [...flags, '--', ...argv], {})
  if (output !== 'started\n') throw couldNotStart(complaint ?? 'it ran no program')
}
