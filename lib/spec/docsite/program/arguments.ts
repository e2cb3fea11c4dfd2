import { parseArgs } from 'node:util'
import { usageError } from '../../../base/errors/refusal.ts'

const USAGE = 'Write: npm --prefix docsite run build|start|serve [-- --host ADDRESS --port N]'
const DEFAULT_PORTS: Record<string, number> = { build: 0, start: 5173, serve: 4173 }

const LOOPBACK = '127.0.0.1'

export interface Address {
  host: string
  port: number
}

export function parseArguments(args: string[]): { action: string; address: Address } {
  const { positionals, values } = parseFlags(args)
  const action = positionals.join(' ')
  if (!Object.hasOwn(DEFAULT_PORTS, action)) throw usageError(`"${action}" is no action`, USAGE)
  const { host = LOOPBACK, port = String(DEFAULT_PORTS[action]) } = values
  // Node would take an empty host for every address of the machine, and so would it take "0".
  if (/^\s*\d*\s*$/.test(host))
    throw usageError(`--host needs an address, and got "${host}"`, USAGE)
  if (!/^\d+$/.test(port) || Number(port) > 65_535) {
    throw usageError(`--port needs a number up to 65535, and got "${port}"`, USAGE)
  }
  return { action, address: { host, port: Number(port) } }
}

function parseFlags(args: string[]) {
  const options = { host: { type: 'string' }, port: { type: 'string' } } as const
  try {
    return parseArgs({ args, options, allowPositionals: true })
  } catch (error) {
    throw usageError((error as Error).message.replace(/\.\s.*/s, ''), USAGE)
  }
}
