import {
  couldNotStart,
  isolation,
  nestedIsolation,
  requireBubblewrap,
  SANDBOX_USER,
} from '../../base/programs/bubblewrap.ts'
import type { CheckResult } from './check.ts'
import { probe } from './probe.ts'

const MOUNTS = ['--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev']
const ECHO_STARTED = ['/bin/sh', '-c', 'echo started']

export async function checkSandbox(): Promise<CheckResult> {
  await startSandbox(ECHO_STARTED)
  return { summary: 'one was started' }
}

export async function checkNestedSandbox(): Promise<CheckResult> {
  await startSandbox([
    requireBubblewrap(),
    '--dev-bind',
    '/',
    '/',
    ...nestedIsolation(),
    '--',
    ...ECHO_STARTED,
  ])
  return { summary: 'one was started inside another' }
}

async function startSandbox(argv: string[]): Promise<void> {
  const flags = [...isolation({ network: false, user: SANDBOX_USER }), ...MOUNTS]
  const { output, failure } = await probe(requireBubblewrap(), [...flags, '--', ...argv], {})
  if (output !== 'started\n') throw couldNotStart(failure ?? 'it ran no program')
}
