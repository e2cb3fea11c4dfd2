import type { Environment } from '../../../../base/process/environment.ts'
import { CERTIFICATE_VARIABLES, NETWORK_VARIABLES } from '../../../../kernel/sandbox/network.ts'
import type { Routing } from './routing.ts'
import { resolveUserPath } from './sources.ts'

/** The proxies and certificate authorities that Claude Code's settings name in place of the shell's. */
export function findNetworkSettings({ env }: Routing) {
  // Claude Code does not use ALL_PROXY.
  const names = NETWORK_VARIABLES.filter((name) => name.toUpperCase() !== 'ALL_PROXY')
  const proxies: Environment = {}
  const certificates: Environment = {}
  for (const name of names.filter((each) => env[each] !== (process.env[each] || undefined))) {
    const value = env[name] ?? ''
    if (CERTIFICATE_VARIABLES.includes(name)) certificates[name] = value && resolveUserPath(value)
    else proxies[name] = value
  }
  return { proxies, certificates }
}
