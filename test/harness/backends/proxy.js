/**
 * usage: proxy.js FOLDER PROGRAM [ARGUMENT...]
 *
 * A company's proxy, for PROGRAM: it wants a login, and opens TLS itself with FOLDER's key.pem and
 * cert.pem. Every tunnel ends at the scripted model, whose own address PROGRAM does not get:
 * its ANTHROPIC_BASE_URL is PROXIED_URL, or unset. With PROXY_PORT, PROGRAM is not told of the proxy.
 * With PROXY_WANTS_CERTIFICATE, a client has to show cert.pem too.
 */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { createServer as createTlsServer } from 'node:tls'

const [folder, program, ...args] = process.argv.slice(2)
const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(folder, name)))
const { ANTHROPIC_BASE_URL, PROXY_LOGIN, PROXY_PORT, PROXY_WANTS_CERTIFICATE } = process.env
const model = new URL(ANTHROPIC_BASE_URL)

const front = createTlsServer(
  { key, cert, ca: cert, requestCert: !!PROXY_WANTS_CERTIFICATE },
  (socket) => {
    pipeline(socket, connect(model.port, model.hostname), socket, () => {})
  },
)
const proxy = createServer().on('connect', ({ headers }, socket) => {
  if (headers['proxy-authorization'] !== `Basic ${btoa(PROXY_LOGIN)}`) {
    return socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n')
  }
  socket.write('HTTP/1.1 200 OK\r\n\r\n')
  front.emit('connection', socket)
})
await once(proxy.listen(Number(PROXY_PORT ?? 0), '127.0.0.1'), 'listening')

const env = {
  ...process.env,
  ANTHROPIC_BASE_URL: process.env.PROXIED_URL,
  ...(!PROXY_PORT && { HTTPS_PROXY: `http://${PROXY_LOGIN}@127.0.0.1:${proxy.address().port}` }),
}
const [status] = await once(spawn(program, args, { stdio: 'inherit', env }), 'exit')
process.exit(status ?? 1)
