import { STOP_SIGNALS } from '../base/process/cancellation.ts'
import { startProgram } from '../base/process/run.ts'

/** Runs a program, such as a user's own `concorde-*`, as if called directly. Gives its exit status. */
export async function runExternal(program: string, argv: string[]): Promise<number> {
  const { child, result } = await startProgram([program, ...argv], {
    stdio: ['inherit', 'inherit', 'inherit'],
  })
  for (const signal of STOP_SIGNALS) process.on(signal, () => child.kill(signal))
  const { status, failure } = await result
  if (!child.pid) throw Object.assign(new Error(`${program}: ${failure}`), { syscall: 'spawn' })
  return status
}
