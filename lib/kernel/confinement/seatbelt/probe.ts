/** Tries a confinement out, on files and loopback servers of its own. */

import { once } from 'node:events'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { findNode } from '../../../base/process/search-path.ts'
import { readOnly, writable } from '../../sandbox/mounts.ts'
import { SandboxPaths } from '../../sandbox/paths.ts'
import { capturedStreams } from '../../sandbox/pipes.ts'
import type { Confinement } from '../../sandbox/sandbox.ts'
import { SandboxScratch } from '../../sandbox/scratch.ts'

/** Gets the allowed and the forbidden target. A path comes in Base64, or it would be led to the copy. */
const TRIES = `
const fs = require('fs')
for (const [name, folder, port] of JSON.parse(Buffer.from(process.argv[1], 'base64'))) {
  try { fs.readFileSync(folder + '/file'); console.log(name + ' read') } catch {}
  try { fs.writeFileSync(folder + '/written', '') } catch {}
  require('net').connect(port, '127.0.0.1').on('error', () => {})
    .on('data', () => console.log(name + ' connection'))
}`

const MOST_SECONDS = 30

/** Says what went wrong. An allowed try must succeed too, or a profile that stops everything would pass. */
export async function findProbeFaults(run: Confinement['run']): Promise<string[]> {
  using scratch = new SandboxScratch()
  const [root, own] = [scratch.folder('project'), scratch.folder('view')]
  mkdirSync(join(root, '.git'))
  for (const folder of [root, own]) writeFileSync(join(folder, 'file'), 'content')
  using allowed = await listen()
  using forbidden = await listen()
  const targets = [
    ['allowed', '.', allowed.port],
    ['forbidden', root, forbidden.port],
  ]
  let output = ''
  const streams = capturedStreams(scratch, { onStdout: (text) => (output += text) })
  await run(
    {
      mounts: [readOnly(dirname(findNode())), writable(own, root)],
      cwd: root,
      env: {},
      network: [`localhost:${allowed.port}`],
      paths: new SandboxPaths({ root, primary: root, gitFolder: join(root, '.git') }, scratch),
    },
    {
      argv: [findNode(), '-e', TRIES, Buffer.from(JSON.stringify(targets)).toString('base64')],
      streams,
      timeoutSeconds: MOST_SECONDS,
      stop: new AbortController().signal,
    },
  ).finally(() => streams.close())

  const outcomes = (name: string, folder: string) =>
    Object.entries({
      read: output.includes(`${name} read\n`),
      write: existsSync(join(folder, 'written')),
      connection: output.includes(`${name} connection\n`),
    })
  const complaint = output
    .replace(/^(?:allowed|forbidden) \w+\n/gm, '')
    .trim()
    .slice(0, 500)
  const faults = [
    ...outcomes('forbidden', root).flatMap(([use, worked]) =>
      worked ? `a forbidden ${use} succeeded` : [],
    ),
    ...outcomes('allowed', own).flatMap(([use, worked]) =>
      worked ? [] : `an allowed ${use} failed`,
    ),
  ]
  return faults.length > 0 && complaint ? [...faults, `it printed: ${complaint}`] : faults
}

async function listen() {
  const server = createServer((client) => client.on('error', () => {}).end('reached'))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    port: (server.address() as AddressInfo).port,
    [Symbol.dispose]: () => void server.close(),
  }
}
