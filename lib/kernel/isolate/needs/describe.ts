import type { HiddenNeeds } from '#schemas/check-report'
import type { Check } from '../../../base/project/checks-files.ts'
import { listed } from '../../../base/text/text.ts'
import { withHosts } from '../../sandbox/network.ts'

const IGNORES_PROXY =
  'A program ignored HTTPS_PROXY, so it reaches only entries of the form NAME:PORT, with a port from 1024 up.'

/** The remedy that gives the lines to add. `subject` is what failed, and `place` is where its settings are. */
export function describeNeeds(
  given: Pick<Check, 'read' | 'pass_env' | 'network'>,
  { read, pass_env, network }: HiddenNeeds,
  { subject, place }: { subject: string; place: string },
): string {
  const wanted = [
    ...(read ?? []),
    ...(pass_env ?? []).map((name) => `the variable ${name}`),
    ...(network === true ? ['the network'] : network || []),
  ]
  const lines = Object.entries({
    read: read && [...given.read, ...read],
    pass_env: pass_env && [...given.pass_env, ...pass_env],
    network: Array.isArray(network) ? withHosts(given.network, network) : network,
  }).flatMap(([key, value]) => (value ? `"${key}": ${JSON.stringify(value)}` : []))
  const why = network === true && given.network ? `${IGNORES_PROXY} ` : ''
  return `${why}The ${subject} seems to need what its sandbox hides: ${listed(wanted)}. If the code that workers write may use that, add to ${place}: ${lines.join(', ')}`
}
