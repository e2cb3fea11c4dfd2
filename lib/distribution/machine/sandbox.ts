import {
  couldNotStart,
  isolation,
  nestedIsolation,
  requireBubblewrap,
  SANDBOX_USER,
} from '../../base/programs/bubblewrap.ts'
import { CONFINEMENT_VARIABLE, chosenConfinement } from '../../base/programs/confinement.ts'
import { requireConfinement } from '../../kernel/confinement/confinement.ts'
import { type CheckContext, type CheckResult, skipped, warning } from './check.ts'
import { probe } from './probe.ts'

const MOUNTS = ['--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev']
const ECHO_STARTED = ['/bin/sh', '-c', 'echo started']

export function checkConfinement(): CheckResult {
  const { name, stopsWrites, gaps } = chosenConfinement()
  if (stopsWrites) return { summary: `${name}. ${gaps}` }
  const detail = `workers and checks run on a private copy, with no sandbox. ${gaps}`
  const fix = `Unless this machine is disposable, unset ${CONFINEMENT_VARIABLE}.`
  return { summary: name, findings: [warning('no_sandbox', detail, fix)] }
}

export async function checkSandbox({
  project,
}: Pick<CheckContext, 'project'> = {}): Promise<CheckResult> {
  await requireConfinement(project)
  const { name } = chosenConfinement()
  if (name === 'copy') return skipped('the confinement "copy" has none')
  if (name === 'seatbelt') return { summary: 'it refused a read, a write and a connection' }
  await startSandbox(ECHO_STARTED)
  return { summary: 'one was started' }
}

export async function checkNestedSandbox(): Promise<CheckResult> {
  const { name, allowsInnerSandbox } = chosenConfinement()
  if (!allowsInnerSandbox) return skipped(`the confinement "${name}" has none`)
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
