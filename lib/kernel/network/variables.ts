import type { Environment } from '../../base/process/environment.ts'
import { type HostRule, isLoopback } from './hosts.ts'

/** Points programs to Concorde's proxy. `proxied` are the hosts to which the sandbox has no other way. */
export function withProxyVariables(
  env: Environment,
  port: number,
  proxied: HostRule[],
): Environment {
  const url = `http://127.0.0.1:${port}`
  // The sandbox's own servers must not go through the proxy, but a low port of the machine has no other way.
  const direct = proxied.some(({ host }) => isLoopback(host)) ? '' : 'localhost,127.0.0.1,::1,[::1]'
  const usual = Object.entries({ HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: direct })
  const java = [
    ...['http', 'https'].map((kind) => `-D${kind}.proxyHost=127.0.0.1 -D${kind}.proxyPort=${port}`),
    // Maven 3.9 and Maven 4 ignore those without these.
    '-Daether.connector.http.useSystemProperties=true',
    '-Daether.transport.apache.useSystemProperties=true',
  ]
  return {
    ...env,
    ...Object.fromEntries(usual),
    ...Object.fromEntries(usual.map(([name, value]) => [name.toLowerCase(), value])),
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
    // Java and Node 22 announce these on stderr, so they are set only where they are needed.
    ...(proxied.length > 0 && {
      NODE_USE_ENV_PROXY: env.NODE_USE_ENV_PROXY ?? '1',
      JAVA_TOOL_OPTIONS: [env.JAVA_TOOL_OPTIONS ?? [], java].flat().join(' '),
    }),
  }
}
