import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { realPathIfPresent } from '../../../base/files/files.ts'
import { Connections } from '../../network/connections.ts'
import { HostList, type HostRule, isLoopback } from '../../network/hosts.ts'
import { createProxy } from '../../network/proxy.ts'
import { withProxyVariables } from '../../network/variables.ts'
import type { Launch, ProgramEnd } from '../../sandbox/launch.ts'
import type { Sandbox } from '../../sandbox/sandbox.ts'
import { runInPrivateFolder } from '../private-folder/run.ts'
import { profileArguments, type Reach } from './profile.ts'

/** A list of hosts is served by Concorde's proxy, on a port of the machine's loopback. */
export async function runInSeatbelt(
  program: string,
  sandbox: Sandbox,
  launch: Launch,
): Promise<ProgramEnd> {
  const { network } = sandbox
  if (!Array.isArray(network)) return runWithProfile(program, sandbox, launch, network || [])
  const hosts = new HostList(network)
  using connections = new Connections(hosts, launch.onRefusedHost, sandbox.proxies)
  const proxy = createProxy(connections).listen(0, '127.0.0.1')
  try {
    await once(proxy, 'listening')
    const { port } = proxy.address() as AddressInfo
    const isDirect = ({ host }: HostRule) => isLoopback(host)
    const ports = [port, ...hosts.rules.filter(isDirect).flatMap((rule) => rule.port ?? [])]
    const env = withProxyVariables(
      sandbox.env,
      port,
      hosts.rules.filter((rule) => !isDirect(rule)),
    )
    const end = await runWithProfile(program, { ...sandbox, env }, launch, ports)
    return { ...end, network: connections.report() }
  } finally {
    proxy.close()
  }
}

function runWithProfile(program: string, sandbox: Sandbox, launch: Launch, ports: Reach['ports']) {
  const { mounts, paths } = sandbox
  const real = (list: string[]) => list.flatMap((path) => realPathIfPresent(path) ?? [])
  // What a sandbox with mounts would cover with something else, such as a toolchain's login.
  const covered = mounts.filter(
    (mount) => mount.kind === 'empty' || (mount.kind === 'read-only' && mount.from !== mount.at),
  )
  return runInPrivateFolder(sandbox, launch, ({ linked }) => {
    const writable = real(linked.filter(({ kind }) => kind === 'writable').map(({ from }) => from))
    const shown = real(linked.map(({ from }) => from))
    const masked = real(covered.map(({ at }) => at)).filter((path) =>
      shown.some((folder) => path.startsWith(`${folder}/`)),
    )
    const hidden = [...paths.checkouts, ...masked]
    return [
      program,
      ...profileArguments({ writable: [paths.prefix, ...writable], shown, hidden, ports }),
    ]
  })
}
