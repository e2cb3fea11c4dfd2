import type { Network } from '#schemas/network'
import type { InnerProgram } from '../../base/installation/installation.ts'

/** Offers Concorde's proxy on the loopback of a sandbox that has a list of hosts. */
export const FORWARDER: InnerProgram = {
  source: 'lib/kernel/network/forwarder.ts',
  bundle: 'dist/lib/forwarder.cjs',
}

/** Where such a sandbox has the proxy's sockets. An agent's shell must not see this folder. */
export const GATEWAY_FOLDER = '/run/concorde/network'

const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NO_PROXY']

/** Each of these names a file or folder of certificates. */
export const CERTIFICATE_VARIABLES = [
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'NODE_EXTRA_CA_CERTS',
]

/** What a program needs from the user's environment to reach the network as the user does. */
export const NETWORK_VARIABLES = [
  ...PROXY_VARIABLES.flatMap((name) => [name, name.toLowerCase()]),
  ...CERTIFICATE_VARIABLES,
]

/** These tell Node, Yarn and Java of Concorde's proxy. */
export const GATEWAY_VARIABLES = [
  'NODE_USE_ENV_PROXY',
  'YARN_HTTP_PROXY',
  'YARN_HTTPS_PROXY',
  'JAVA_TOOL_OPTIONS',
]

/** The value to write for `network`, so that it also allows `hosts`. */
export function withHosts(current: Network | undefined, hosts: string[]): string[] {
  return [...new Set([...(Array.isArray(current) ? current : []), ...hosts])]
}
