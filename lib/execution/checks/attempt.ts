import type { CheckResult } from '#schemas/check-report'
import { Scratch } from '../../base/files/scratch.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import type { Check } from '../../base/project/checks-files.ts'
import type { Project } from '../../base/project/project.ts'
import { shellCommand } from '../../base/text/text.ts'
import { readOnly } from '../../kernel/bubblewrap/mounts.ts'
import { capturedStreams } from '../../kernel/bubblewrap/pipes.ts'
import { runSandboxed } from '../../kernel/bubblewrap/run.ts'
import { Log } from './log.ts'
import { checkSandbox } from './sandbox.ts'
import type { View, Views } from './views.ts'

/** Node reports a recursive mkdir on a read-only file system as ENOENT. */
export const REFUSED_WRITE = /EROFS|Read-only file system|ENOENT.*mkdir/i

export interface AttemptSite {
  project: Project
  views: Views
  stop: AbortSignal
}

export interface Attempt extends Pick<CheckResult, 'status' | 'exit_code' | 'seconds'> {
  log: Log
}

/** Runs a check's command in a view of the project. `alter` may first change the view's folder. */
export async function attemptCheck(
  check: Check,
  site: AttemptSite,
  logFile: string,
  alter?: (folder: string) => Promise<void>,
): Promise<Attempt> {
  for (let copyAll = false; ; copyAll = true) {
    using view = await site.views.open(check, site.stop, { copyAll })
    await alter?.(view.path)
    const attempt = await runInView(check, view, site, logFile)
    // It may have tried to overwrite one of the large files that are only linked.
    const needsCopies =
      view.hasLinks && attempt.status === 'failed' && REFUSED_WRITE.test(attempt.log.quotation)
    if (!needsCopies) return attempt
  }
}

async function runInView(
  check: Check,
  view: View,
  { project, views, stop }: AttemptSite,
  logFile: string,
): Promise<Attempt> {
  const started = performance.now()
  using scratch = new Scratch()
  const log = new Log(logFile)
  // bubblewrap takes at most 9,000 arguments, and {tests} can be more. So the words go in by a file.
  const words = scratch.file('argv', `set -- ${shellCommand(check.argv)}\n`)
  const mounts = [...view.mounts, readOnly(words)]
  const sandbox = checkSandbox(project, check, views.readOnlyPaths, scratch, mounts)
  const ending = await runSandboxed(sandbox, {
    argv: ['/bin/sh', '-c', '. "$1"; exec "$@"', 'concorde', words],
    streams: capturedStreams(scratch, { onStdout: (text) => log.add(text) }),
    timeoutSeconds: check.timeout_seconds,
    stop: AbortSignal.any([stop, log.flooded]),
  })
  log.close()
  if (ending.cause === 'stopped' && (stop.aborted || !log.flooded.aborted)) throw cancelled(stop)
  const exitCode = ending.cause === 'exit' ? ending.exitCode : -1
  return {
    status: exitCode === 0 ? 'passed' : ending.cause === 'timeout' ? 'timeout' : 'failed',
    exit_code: exitCode,
    seconds: Math.round(performance.now() - started) / 1000,
    log,
  }
}
