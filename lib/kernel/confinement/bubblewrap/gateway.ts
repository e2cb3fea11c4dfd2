/**
 * Gives a sandbox that has only a loopback a way to the hosts of a list. A proxy in this process
 * listens on Unix sockets, and a forwarder in the sandbox offers them as ports.
 */

import { once } from 'node:events'
import { closeSync, openSync, readFileSync } from 'node:fs'
import { isIP, type Server } from 'node:net'
import { Scratch } from '../../../base/files/scratch.ts'
import { installedFile } from '../../../base/installation/installation.ts'
import { findNode } from '../../../base/process/search-path.ts'
import { shellCommand } from '../../../base/text/text.ts'
import { Connections, type NetworkReport } from '../../network/connections.ts'
import type { Forward } from '../../network/forwarder.ts'
import {
  formatTarget,
  HostList,
  type HostRule,
  isLoopback,
  type Target,
} from '../../network/hosts.ts'
import { createPortRelay, createProxy } from '../../network/proxy.ts'
import { withProxyVariables } from '../../network/variables.ts'
import { type Mount, readOnly } from '../../sandbox/mounts.ts'
import { FORWARDER, GATEWAY_FOLDER } from '../../sandbox/network.ts'
import type { Sandbox } from '../../sandbox/sandbox.ts'

/** Above the ports that Linux hands out, and none that a test's own server is likely to want. */
const PROXY_PORT = 61080

/** Nothing in a sandbox may listen on a lower port. */
const LOWEST_PORT = 1024

const FORWARDER_IN_SANDBOX = `${GATEWAY_FOLDER}/forwarder.cjs`

export interface Gateway extends Disposable {
  /** The sandbox, with what leads to the gateway. */
  sandbox: Sandbox
  /** Shell commands that start the forwarder and wait until it listens. */
  prelude: string
  report(): NetworkReport
}

export async function openGateway(
  sandbox: Sandbox,
  entries: string[],
  onRefused?: (host: string) => void,
): Promise<Gateway> {
  const hosts = new HostList(entries)
  const relayed = [
    ...new Map(hosts.rules.filter(isRelayed).map((each) => [formatTarget(each), each])).values(),
  ]
  const names = [...new Set(relayed.map(({ host }) => host).filter((host) => !isLoopback(host)))]
  const addressOfName = (name: string) => `127.61.0.${names.indexOf(name) + 1}`
  const addressesOf = (host: string) =>
    host === 'localhost' ? ['127.0.0.1', '::1'] : [isIP(host) ? host : addressOfName(host)]
  let proxyPort = PROXY_PORT
  while (relayed.some(({ port }) => port === proxyPort)) proxyPort++

  const connections = new Connections(hosts, onRefused, sandbox.proxies)
  const scratch = new Scratch()
  const sockets = scratch.folder('sockets')
  // A socket's path holds only 108 bytes, and TMPDIR may be longer.
  const descriptor = openSync(sockets, 'r')
  const servers: Server[] = []
  const forwards = new Map<string, Forward>()
  const serve = async (server: Server, addresses: string[], port: number) => {
    const name = `${servers.push(server)}`
    await once(server.listen(`/proc/self/fd/${descriptor}/${name}`), 'listening')
    const socket = `${GATEWAY_FOLDER}/sockets/${name}`
    for (const address of addresses) forwards.set(`${address} ${port}`, { address, port, socket })
  }
  const close = () => {
    connections[Symbol.dispose]()
    for (const server of servers) server.close()
    closeSync(descriptor)
    scratch[Symbol.dispose]()
  }

  try {
    await serve(createProxy(connections), ['127.0.0.1'], proxyPort)
    for (const target of relayed) {
      await serve(createPortRelay(connections, target), addressesOf(target.host), target.port)
    }
    const hostLines = names.map((name) => `${addressOfName(name)} ${name}\n`)
    const mounts = [
      ...sandbox.mounts,
      readOnly(sockets, `${GATEWAY_FOLDER}/sockets`),
      readOnly(installedFile(FORWARDER.bundle), FORWARDER_IN_SANDBOX),
      ...extendHostsFile(sandbox.mounts, hostLines, scratch),
    ]
    const env = withProxyVariables(
      sandbox.env,
      proxyPort,
      hosts.rules.filter((rule) => !isRelayed(rule)),
    )
    const forwarder = [findNode(), FORWARDER_IN_SANDBOX, JSON.stringify([...forwards.values()])]
    return {
      sandbox: { ...sandbox, mounts, env },
      // Variables such as NODE_OPTIONS are meant for the program.
      prelude: `[ "$(exec /usr/bin/env -i ${shellCommand(forwarder)} </dev/null 3>&- 4>&- &)" = ready ] || exit; `,
      report: () => connections.report(),
      [Symbol.dispose]: close,
    }
  } catch (error) {
    close()
    throw error
  }
}

/** Whether the entry gets a port of its own in the sandbox, which has no route to other addresses. */
function isRelayed(rule: HostRule): rule is Target {
  const { host, port = 0 } = rule
  return port >= LOWEST_PORT && !host.startsWith('*') && (isLoopback(host) || !isIP(host))
}

function extendHostsFile(mounts: Mount[], lines: string[], scratch: Scratch): Mount[] {
  const own = mounts.findLast(({ at }) => at === '/etc/hosts')
  if (lines.length === 0 || own?.kind !== 'read-only') return []
  return [readOnly(scratch.file('hosts', readFileSync(own.from) + lines.join('')), own.at)]
}
