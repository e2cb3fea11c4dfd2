/** Runs one check's command. A Module's checks and the `--check` commands of a task all go through here. */

import type { CheckResult } from '#schemas/check-report'
import { cancelled } from '../../base/process/cancellation.ts'
import { knownSecrets } from '../../base/secrets/known.ts'
import type { Launch, ProgramEnd } from '../sandbox/launch.ts'
import type { SandboxPaths } from '../sandbox/paths.ts'
import { capturedStreams } from '../sandbox/pipes.ts'
import { SandboxScratch } from '../sandbox/scratch.ts'
import { CheckLog } from './log.ts'

/** The `exit_code` of a check that Concorde stopped. */
export const NO_EXIT_CODE = -1

export interface ExecuteOptions {
  logFile: string
  /** Its stdin. Empty by default. */
  input?: string
  timeoutSeconds: number
  signal: AbortSignal
  /** Those of its sandbox, if it has one. */
  paths?: SandboxPaths
  /** Starts the command, in a sandbox or unconfined, and resolves when all its processes have ended. */
  start(launch: Omit<Launch, 'argv'>, scratch: SandboxScratch): Promise<ProgramEnd>
}

export interface CheckExecution extends Pick<CheckResult, 'status' | 'exit_code' | 'seconds'> {
  log: CheckLog
  network?: ProgramEnd['network']
}

/** A check that fails is a result. This throws only when it is cancelled or cannot be started. */
export async function executeCheck(options: ExecuteOptions): Promise<CheckExecution> {
  const { logFile, input, timeoutSeconds, signal, paths, start } = options
  const began = performance.now()
  using scratch = new SandboxScratch()
  const log = new CheckLog(logFile)
  const output = knownSecrets().createStream((text) => log.append(text))
  const filter = paths?.createOutputFilter(output.write)
  const streams = capturedStreams(scratch, { input, onStdout: (filter ?? output).write })
  const stop = AbortSignal.any([signal, log.overflowed])
  const end = await start({ streams, timeoutSeconds, stop }, scratch)
  filter?.end()
  output.end()
  log.close()
  const isCancelled = end.cause === 'stopped' && (signal.aborted || !log.overflowed.aborted)
  if (isCancelled) throw cancelled(signal)
  const exitCode = end.cause === 'exit' ? end.exitCode : NO_EXIT_CODE
  return {
    status: exitCode === 0 ? 'passed' : end.cause === 'timeout' ? 'timeout' : 'failed',
    exit_code: exitCode,
    seconds: Math.round(performance.now() - began) / 1000,
    log,
    network: end.network,
  }
}
