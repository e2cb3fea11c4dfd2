import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import { type AddressInfo, isIP } from 'node:net'
import { join, posix } from 'node:path'
import { unescape as percentDecode } from 'node:querystring'
import sirv from 'sirv'
import { Refusal } from '../../../base/errors/refusal.ts'
import { isFile, readIfPresent } from '../../../base/files/files.ts'
import type { Address } from './arguments.ts'

const SCRIPT = 'assets/site.js'
const EVENTS = 'assets/events'

/** Serves the files of `folder` under the path `base`, on that one address. */
export async function serveFolder(
  folder: string,
  base: string,
  { host, port }: Address,
  { reloads = false } = {},
) {
  const sendFile = sirv(folder, { dev: true })
  const openPages = new Set<ServerResponse>()
  const server = createServer((request, response) => {
    const url = request.url ?? ''
    const notFound = () =>
      response
        .writeHead(404, { 'content-type': 'text/html' })
        .end(readIfPresent(join(folder, '404.html')))
    if (!isAddressedToUs(request.headers.host, host))
      response.writeHead(403).end('Unknown host name\n')
    else if (!url.startsWith(base)) response.writeHead(302, { location: base }).end()
    else if (reloads && url === base + SCRIPT) sendReloadingScript(response, folder, base)
    else if (reloads && url === base + EVENTS) keepOpen(response, openPages)
    else {
      request.url = url.slice(base.length - 1)
      // Links are relative, so a folder's page works only at an address that ends in a slash.
      const isFolder = /\/[^./?]+$/.test(request.url) && isPage(folder, `${request.url}/index.html`)
      if (isFolder) response.writeHead(302, { location: `${url.split('/').at(-1)}/` }).end()
      else sendFile(request, response, () => void notFound())
    }
  })
  await once(server.listen(port, host), 'listening').catch(({ message }: Error) => {
    throw new Refusal({
      code: 'listen_failed',
      reason: 'environment',
      detail: `the site cannot be served: ${message}`,
      remedy:
        'Choose another address or port, as in: npm --prefix docsite run start -- --port 8080',
    })
  })
  const bound = server.address() as AddressInfo
  const name = bound.family === 'IPv6' ? `[${bound.address}]` : bound.address
  console.log(`Serving http://${name}:${bound.port}${base}`)
  return {
    reloadPages() {
      for (const page of openPages) page.write('data: reload\n\n')
    },
  }
}

/** A foreign page could otherwise read the site, by pointing its own host name at this machine. */
function isAddressedToUs(header: string | undefined, host: string): boolean {
  const name = (header ?? '')
    .replace(/:\d+$/, '')
    .replace(/^\[|\]$/g, '')
    .toLowerCase()
  const isOpenToAll = host === '0.0.0.0' || host === '::'
  return isOpenToAll || isIP(name) !== 0 || name === 'localhost' || name === host.toLowerCase()
}

function isPage(folder: string, url: string): boolean {
  return isFile(join(folder, posix.normalize(percentDecode(url))))
}

function sendReloadingScript(response: ServerResponse, folder: string, base: string): void {
  const listener = `new EventSource(${JSON.stringify(base + EVENTS)}).onmessage = () => location.reload()`
  response.writeHead(200, { 'content-type': 'text/javascript', 'cache-control': 'no-store' })
  response.end(`${readIfPresent(join(folder, SCRIPT)) ?? ''}\n;${listener}\n`)
}

function keepOpen(response: ServerResponse, openPages: Set<ServerResponse>): void {
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders()
  openPages.add(response.on('close', () => openPages.delete(response)))
}
