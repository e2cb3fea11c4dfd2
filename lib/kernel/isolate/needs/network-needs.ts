/** Finds the hosts for want of which a check failed. */
import type { Network } from '#schemas/network'
import { readIfPresent } from '../../../base/files/files.ts'
import type { NetworkReport } from '../../network/connections.ts'
import { HostList } from '../../network/hosts.ts'

const NO_NETWORK =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|Connection refused|Failed to connect to|Network is unreachable|failure in name resolution|Could not resolve host|Name or service not known|UnknownHost|no such host|server misbehaving/i

/** How Node, curl, Go, Java and Python's requests name the host that they could not look up. */
const HOST =
  /(?:ENOTFOUND |EAI_AGAIN |resolve host: |lookup |UnknownHostException: |host=')([a-z][\w-]*(?:\.[\w-]+)+)/gi

/** Port 53 is left out, since that is Go's own name lookup. */
const LOOPBACK_PORT = /(?:localhost|127\.0\.0\.1|::1)\W{1,5}(?:port[ =])?(?!53\b)(\d{2,5})\b/g

const SAYS_REFUSED = /\b403\b|Forbidden|tunnel|proxy|fetch failed/i

/** The entries to add to `network`, or true if no list would help. */
export function findNetworkNeeds(
  network: Network,
  log: string[],
  { refused, failures }: NetworkReport = { refused: [], failures: [] },
): string[] | true | undefined {
  if (network === true) return undefined
  const blamed = blameRefusals(refused, log)
  if (blamed.length > 0) return blamed
  // A listed host was down, which looks the same in the log.
  if (failures.length > 0) return undefined

  const offline = log.filter((line) => NO_NETWORK.test(line))
  const findAll = (pattern: RegExp) => [
    ...new Set(offline.flatMap((line) => [...line.matchAll(pattern)].map(([, text = '']) => text))),
  ]
  const [hosts, ports] = [findAll(HOST), findAll(LOOPBACK_PORT).map(Number)]
  const list = new HostList(network || [])
  // If the machine has no such service either, the check's own server did not start.
  const served = ports.filter(isServedOnMachine)
  const wanted = [
    ...hosts.filter((host) => !list.match({ host: host.toLowerCase() })),
    ...served
      .filter((port) => !list.match({ host: 'localhost', port }))
      .map((port) => `localhost:${port}`),
  ]
  if (wanted.length > 0) return wanted
  // It went around the proxy for a listed host, or does not say where it went.
  const isBeyondList = hosts.length + served.length > 0
  return isBeyondList || (!network && offline.length > 0 && ports.length === 0) || undefined
}

/** Many tools look for updates on the side and go on without, so the log must bear a refusal out. */
function blameRefusals(refused: string[], log: string[]): string[] {
  if (refused.length === 0) return []
  const text = log.join('\n').toLowerCase()
  const named = refused.filter((entry) => text.includes(entry.replace(/:\d+$/, '')))
  if (named.length > 0) return named
  return text.trim() === '' || SAYS_REFUSED.test(text) ? refused : []
}

function isServedOnMachine(port: number): boolean {
  const hex = port.toString(16).padStart(4, '0')
  // The local address, the remote one, and the state, which is 0A for a socket that listens.
  const listening = new RegExp(`:${hex} \\S+ 0A `, 'i')
  return ['tcp', 'tcp6'].some((table) => listening.test(`${readIfPresent(`/proc/net/${table}`)}`))
}
