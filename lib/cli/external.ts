import { once } from 'node:events'

/** Runs a program, such as a user's own `concorde-*`, as if called directly. Gives its exit status. */
export async function runExternal(program: string, argv: string[]): Promise<number> {
  // Loaded here so that built-in commands do not pay for it at start-up.
  const { spawn } = await import('node:child_process')
  const { constants } = await import('node:os')

  const child = spawn(program, argv, { stdio: 'inherit' })
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => child.kill(signal))
  }
  const [exitCode, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals]
  return exitCode ?? 128 + constants.signals[signal]
}
