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

export async function sandbox(): Promise<Seen> {
  await start(STARTED)
  return { summary: 'one was started' }
}

export async function nestedSandbox(): Promise<Seen> {
  await start([requireBubblewrap(), '--dev-bind', '/', '/', ...nestedIsolation(), '--', ...STARTED])
  return { summary: 'one was started inside another' }
}

async function start(argv: string[]): Promise<void> {
  const flags = [...isolation({ network: false, user: SANDBOX_USER }), ...MOUNTS]
  const { output, failure } = await probe(requireBubblewrap(), [...flags, '--', ...argv], {})
  if (output !== 'started\n') throw couldNotStart(failure ?? 'it ran no program')
}
