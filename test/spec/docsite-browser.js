import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { extname, join } from 'node:path'

const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
}

/** Serves `folder` under `base` as a static host does, with no rewriting. Gives its address. */
export async function serve(t, folder, base) {
  const server = createServer(({ url }, response) => {
    const path = decodeURIComponent(new URL(url, 'http://localhost').pathname)
    // The browser asks for it when it shows a diagram alone.
    if (path === '/favicon.ico') return response.writeHead(204).end()
    const file = join(folder, path.slice(base.length), path.endsWith('/') ? 'index.html' : '')
    if (!path.startsWith(base) || !existsSync(file)) return response.writeHead(404).end()
    response.writeHead(200, { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream' })
    response.end(readFileSync(file))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.teardown(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}${base}`
}

/** Starts the site's own server on a free port, and gives the address that it prints. */
export async function startServer(t, project, ...args) {
  const words = ['docsite/scripts/main.mjs', ...args, '--port', '0']
  const child = spawn(process.execPath, words, {
    cwd: project.root,
    env: { PATH: process.env.PATH },
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  t.teardown(() => child.kill())
  for await (const line of child.stdout) return new URL(/http\S+/.exec(line)[0])
  throw new Error('the server ended')
}

/** The addresses at which something listens on `port`, as the kernel writes them. */
export function listenersOn(port) {
  const ending = `:${Number(port).toString(16).toUpperCase().padStart(4, '0')}`
  return ['/proc/net/tcp', '/proc/net/tcp6']
    .filter(existsSync)
    .flatMap((file) => readFileSync(file, 'utf8').split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter(([, local, , state]) => state === '0A' && local.endsWith(ending))
    .map(([, local]) => local.split(':')[0])
}
