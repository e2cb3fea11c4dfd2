/** Opens a sandbox's connections to the outside. Every one of them is judged here. */
import type { LookupAddress } from 'node:dns'
import { lookup } from 'node:dns/promises'
import { once, setMaxListeners } from 'node:events'
import { connect, type LookupFunction, type Socket } from 'node:net'
import { addAbortSignal } from 'node:stream'
import { entryFor, formatTarget, type HostList, isPrivateAddress, type Target } from './hosts.ts'
import { findUpstream, tunnelThrough } from './upstream.ts'

/** A program may try any number of hosts. */
const MOST_REPORTED = 10

/** Node's default of 250 ms gives up on each address too early over a slow line. */
const ADDRESS_ATTEMPT_MS = 2000

export interface NetworkReport {
  /** The entries that the list lacked. */
  refused: string[]
  /** Why listed hosts were not reached, as in "could not reach localhost:5432: ECONNREFUSED". */
  failures: string[]
}

export class HostRefused extends Error {}

/** The way to an allowed target: the user's proxy, or else the addresses that were judged. */
export interface Route {
  target: Target
  upstream?: URL
  addresses: LookupAddress[]
}

export class Connections implements Disposable {
  private readonly hosts: HostList
  private readonly onRefused?: (host: string) => void
  private readonly env: NodeJS.ProcessEnv
  private readonly refused = new Set<string>()
  private readonly failures = new Set<string>()
  private readonly closing = new AbortController()
  /** Aborts when the sandbox has ended. */
  readonly signal = this.closing.signal

  constructor(hosts: HostList, onRefused?: (host: string) => void, proxies?: NodeJS.ProcessEnv) {
    this.env = { ...process.env, ...proxies }
    this.onRefused = onRefused
    this.hosts = hosts
    setMaxListeners(0, this.signal)
  }

  /** A name that is not listed is never looked up, because the query itself could carry data out. */
  async findRoute(target: Target, isPlainHttp = target.port === 80): Promise<Route> {
    const match = this.hosts.match(target)
    if (!match) throw new HostRefused('it is not in the "network" list')
    const upstream = findUpstream(target, isPlainHttp, this.env)
    if (upstream && match === 'exact') return { target, upstream, addresses: [] }
    const addresses = await lookup(target.host, { all: true }).catch((error) => {
      // Behind a proxy, this machine often cannot look up outside names.
      if (upstream) return []
      throw error
    })
    const isForbidden = ({ address }: LookupAddress) =>
      isPrivateAddress(address) && !this.hosts.match({ host: address, port: target.port })
    if (match === 'wildcard' && addresses.some(isForbidden)) {
      throw new HostRefused('it has a private address, so the "network" list must name it exactly')
    }
    return { target, upstream, addresses }
  }

  async open({ target, upstream, addresses }: Route): Promise<Socket> {
    if (upstream) return this.own(await tunnelThrough(upstream, target, this.signal))
    // A second lookup could give another address than the one that was judged.
    const judged: LookupFunction = (_name, _options, answer) =>
      setImmediate(answer, null, addresses)
    const socket = connect({
      ...target,
      lookup: judged,
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: ADDRESS_ATTEMPT_MS,
      allowHalfOpen: true,
      noDelay: true,
    })
    await once(this.own(socket), 'connect')
    return socket
  }

  /** Closes the socket when the sandbox ends. Its errors only end its own connection. */
  own(socket: Socket): Socket {
    return addAbortSignal(this.signal, socket).on('error', () => {})
  }

  /** Notes why the target was not reached. Returns that as a line for the program. */
  noteFailure(target: Target, error: NodeJS.ErrnoException): string {
    const isRefused = error instanceof HostRefused
    const cause = (error.code ?? error.message).replace(/[^ -~]/g, '?')
    const line = `${isRefused ? 'refused' : 'could not reach'} ${formatTarget(target)}: ${cause}`
    const notes = isRefused ? this.refused : this.failures
    const note = isRefused ? entryFor(target) : line
    if (notes.size < MOST_REPORTED && !notes.has(note)) {
      notes.add(note)
      if (isRefused) this.onRefused?.(note)
    }
    return `Concorde ${line}`
  }

  report(): NetworkReport {
    return { refused: [...this.refused], failures: [...this.failures] }
  }

  [Symbol.dispose](): void {
    this.closing.abort()
  }
}
