/** The user's own proxy. Only Concorde talks to it, so its password never enters a sandbox. */
import { once } from 'node:events'
import { type RequestOptions, request as requestHttp } from 'node:http'
import { request as requestHttps } from 'node:https'
import { BlockList, isIP, type Socket } from 'node:net'
import { unescape as decodePercent } from 'node:querystring'
import { formatTarget, isLoopback, parseHost, type Target } from './hosts.ts'

/** The proxy for a target, unless it is reached directly. As in the agents, TLS may use HTTP_PROXY too. */
export function findUpstream(
  target: Target,
  isPlainHttp: boolean,
  env = process.env,
): URL | undefined {
  const readVariable = (name: string) => env[name.toLowerCase()] || env[name]
  const name = ['HTTPS_PROXY', 'HTTP_PROXY'].slice(Number(isPlainHttp)).find(readVariable)
  const exceptions = (readVariable('NO_PROXY') ?? '').split(/[\s,]+/)
  if (!name || isLoopback(target.host) || exceptions.some((each) => excepts(each, target))) {
    return undefined
  }
  const url = (readVariable(name) ?? '').trim().replace(/^(?!\w+:\/\/)/, 'http://')
  if (/^https?:/i.test(url) && URL.canParse(url)) return new URL(url)
  throw new Error(`${name} is not the URL of an HTTP or HTTPS proxy`)
}

/** Whether one word of NO_PROXY covers the target. */
function excepts(word: string, { host, port }: Target): boolean {
  if (word === '*' || word === host) return true
  const [, start = '', bits] = /^([\d.]+)\/([12]?\d|3[0-2])$/.exec(word) ?? []
  if (isIP(start)) {
    const range = new BlockList()
    range.addSubnet(start, Number(bits))
    return isIP(host) === 4 && range.check(host)
  }
  const rule = parseHost(word.replace(/^\*?\./, ''))
  return !!rule && (rule.port ?? port) === port && `.${host}`.endsWith(`.${rule.host}`)
}

export function requestThrough(upstream: URL, options: RequestOptions) {
  const { protocol, username, password, origin, hostname } = upstream
  const login = Buffer.from(decodePercent(`${username}:${password}`)).toString('base64')
  return (protocol === 'https:' ? requestHttps : requestHttp)(origin, {
    ...options,
    agent: false,
    // Node would check the proxy's certificate against the Host header, which names the target.
    servername: parseHost(hostname)?.host.replace(/^[\d.]+$|.*:.*/, ''),
    headers: { ...options.headers, ...(username && { 'proxy-authorization': `Basic ${login}` }) },
  })
}

export async function tunnelThrough(upstream: URL, target: Target, signal: AbortSignal) {
  const path = formatTarget(target)
  const asked = requestThrough(upstream, {
    method: 'CONNECT',
    path,
    headers: { host: path },
    signal,
  })
  const [{ statusCode }, socket, head] = (await once(asked.end(), 'connect')) as [
    { statusCode: number },
    Socket,
    Buffer,
  ]
  if (statusCode === 200) {
    socket.unshift(head)
    return socket
  }
  socket.destroy()
  throw new Error(`your proxy ${upstream.host} answered with the status ${statusCode}`)
}
