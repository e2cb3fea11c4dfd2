import { setMaxListeners } from 'node:events'
import { $ } from 'zx/core'
import type { ErrorRecord } from '#schemas/envelope'
import { fromErrorRecord } from '../base/errors/error-record.ts'
import { type Link, passedOn, Refusal } from '../base/errors/refusal.ts'
import { bundlePath, installedFile } from '../base/installation/installation.ts'
import { isObject, jsonOrUndefined } from '../base/json/json.ts'
import { cancelled } from '../base/process/cancellation.ts'
import { refusalIn } from '../cli/call.ts'
import type { Run } from '../execution/runs/run.ts'

/**
 * Runs another executable of the toolbox in the run's worktree, as a user could, and gives what it
 * printed. If it refuses, so does this, with the same code.
 */
export async function call<Output>(run: Run, name: string, parameters: object): Promise<Output> {
  if (run.cancel.aborted) throw cancelled(run.cancel)
  const shell = $({
    cwd: run.project.root,
    input: JSON.stringify(parameters),
    nothrow: true,
    quiet: true,
  })
  // Should this run be killed, the step is cancelled too, and does not write into a workspace that is free again.
  const step = shell`exec setpriv --pdeathsig TERM ${process.execPath} ${installedFile(bundlePath(name))} --stdin`
  // A panel has many steps under way, and past ten listeners Node would warn of a leak.
  setMaxListeners(0, run.cancel)
  const passOn = () => step.child?.kill('SIGTERM')
  run.cancel.addEventListener('abort', passOn)
  const { stdout, stderr } = await step
  run.cancel.removeEventListener('abort', passOn)

  const output = jsonOrUndefined(stdout)
  const cause = isObject(output) ? errorIn(output) : crashed(name, stderr)
  if (!cause) return output as Output
  if (run.cancel.aborted) throw cancelled(run.cancel)
  throw passedOn(cause, `concorde ${name} refused (${cause.code})`)
}

function errorIn(output: Record<string, unknown>): Link | Refusal | undefined {
  const isEnvelope = 'tool' in output
  return isEnvelope && output.error
    ? fromErrorRecord(output.error as ErrorRecord)
    : refusalIn(output)
}

function crashed(name: string, stderr: string): Refusal {
  return new Refusal({
    code: 'host_error',
    reason: 'environment',
    detail: `concorde ${name} ended without a result: ${stderr.trim().slice(-1000) || 'it was killed'}`,
    remedy: 'Check that the machine has memory and disk to spare, then run the command again.',
  })
}
