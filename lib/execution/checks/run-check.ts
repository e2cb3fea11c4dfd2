import { join } from 'node:path'
import type { CheckResult } from '#schemas/check-report'
import { cancelled } from '../../base/cancellation.ts'
import type { Check } from '../../base/checks.ts'
import { digestOfFile } from '../../base/digest.ts'
import { asRefusal, evidence, type Link, Refusal } from '../../base/errors.ts'
import type { Project } from '../../base/project.ts'
import { listed, shellCommand } from '../../base/text.ts'
import { progress } from '../../cli/output.ts'
import { capturedStreams } from '../../kernel/bubblewrap/pipes.ts'
import { runSandboxed } from '../../kernel/bubblewrap/run.ts'
import { FLOODED } from '../../kernel/check-output.ts'
import { Scratch } from '../../kernel/scratch.ts'
import { Trace } from '../../kernel/trace.ts'
import { Log } from './log.ts'
import { differingPaths, measure, sourceDigest } from './measure.ts'
import { checkSandbox } from './sandbox.ts'
import type { SelectedCheck } from './selection.ts'
import type { View, Views } from './views.ts'

const LOG = 'output.log'
const QUOTED_WORDS = 30

/** Node reports a recursive mkdir on a read-only file system as ENOENT. */
const REFUSED_WRITE = /EROFS|Read-only file system|ENOENT.*mkdir/i

export interface CheckSite {
  project: Project
  views: Views
  /** Each check gets a folder in this one, named by its id. */
  folder: string
  stop: AbortSignal
}

export interface CheckOutcome {
  result: CheckResult
  /** Why the check did not pass. */
  error: Link | undefined
}

/** Runs one check and records it. Throws when its result could not be trusted. */
export async function runCheck(
  check: SelectedCheck,
  moduleFiles: string[],
  site: CheckSite,
): Promise<CheckOutcome> {
  const { id, module } = check
  const trace = Trace.start(join(site.folder, id), {
    id,
    kind: 'check',
    metadata: { check: id, module },
  })
  const linkOf = (refusal: Refusal) => refusal.toLink({ level: 'check', actor: id })
  try {
    progress(`check ${id}: ${commandText(check)}`)
    const { result, failure } = await execute(check, moduleFiles, site, join(trace.folder, LOG))
    const error = failure && linkOf(failure)
    trace.end({
      status: error ? 'failed' : 'ok',
      outcome: result.status,
      error,
      artifacts: [LOG],
      data: { ...result },
    })
    return { result, error }
  } catch (error) {
    trace.end({ status: 'failed', error: linkOf(asRefusal(error)), artifacts: [LOG] })
    throw error
  }
}

async function execute(
  check: SelectedCheck,
  moduleFiles: string[],
  site: CheckSite,
  logFile: string,
) {
  const { project, views, stop } = site
  const before = measure(project.root, check, moduleFiles)
  const attempt = async (copyAll: boolean) => {
    using view = await views.open(check, stop, { copyAll })
    return { hasLinks: view.hasLinks, ...(await runInView(check, view, site, logFile)) }
  }
  const first = await attempt(false)
  // It may have tried to overwrite one of the large files that are only linked.
  const needsCopies = first.hasLinks && first.exitCode !== 0 && REFUSED_WRITE.test(first.log.end)
  const { status, exitCode, seconds, log } = needsCopies ? await attempt(true) : first
  const moved = differingPaths(before, measure(project.root, check, moduleFiles))
  if (moved.length > 0) throw staleEvidence(check.id, moved)

  const result: CheckResult = {
    check_id: check.id,
    module: check.module,
    status,
    exit_code: exitCode,
    source_digest: sourceDigest(check, before),
    log: logFile,
    log_digest: digestOfFile(logFile),
    seconds,
  }
  return { result, failure: exitCode === 0 ? undefined : failureOf(check, result, log) }
}

async function runInView(check: Check, view: View, site: CheckSite, logFile: string) {
  const { project, views, stop } = site
  const started = performance.now()
  using scratch = new Scratch()
  const log = new Log(logFile)
  const sandbox = checkSandbox(project, check, views.readOnlyPaths, scratch, view.mounts)
  const ending = await runSandboxed(sandbox, {
    argv: check.argv,
    streams: capturedStreams(scratch, { onStdout: (text) => log.add(text) }),
    timeoutSeconds: check.timeout_seconds,
    stop: AbortSignal.any([stop, log.flooded]),
  })
  log.close()
  if (ending.cause === 'stopped' && (stop.aborted || !log.flooded.aborted)) throw cancelled(stop)
  const exitCode = ending.cause === 'exit' ? ending.exitCode : -1
  const status: CheckResult['status'] =
    exitCode === 0 ? 'passed' : ending.cause === 'timeout' ? 'timeout' : 'failed'
  return { status, exitCode, seconds: Math.round(performance.now() - started) / 1000, log }
}

export function staleEvidence(subject: string, paths: string[]): Refusal {
  return new Refusal({
    code: 'stale_evidence',
    reason: 'environment',
    explanation: 'the result would speak of files that are no longer there',
    detail: `inputs changed while ${subject} ran: ${listed(paths)}`,
    remedy: 'Run the checks again when nothing else is writing to the worktree.',
  })
}

function failureOf(check: Check, { status, exit_code, log }: CheckResult, output: Log): Refusal {
  const isTimeout = status === 'timeout'
  const isFlood = exit_code === -1 && output.flooded.aborted
  const ending = isTimeout
    ? `was stopped after ${check.timeout_seconds} s`
    : isFlood
      ? FLOODED
      : `exited with status ${exit_code}`
  return new Refusal({
    code: isTimeout ? 'check_timed_out' : 'check_failed',
    reason: isTimeout ? 'exhausted' : 'capability',
    explanation: 'a check reports, and repairs nothing',
    detail: `${commandText(check)} ${ending}. ${output.quotation}`,
    evidence: [evidence('check', log)],
    remedy: isFlood
      ? 'Find what it repeats, or make it quieter.'
      : remedyFor(check, exit_code, output.end),
  })
}

/** `{tests}` can become thousands of words, which would drown the log that is quoted after them. */
function commandText({ argv }: Check): string {
  const rest = argv.length - QUOTED_WORDS
  return shellCommand(argv.slice(0, QUOTED_WORDS)) + (rest > 0 ? ` … (${rest} more)` : '')
}

function remedyFor({ file }: Check, exitCode: number, logEnd: string): string {
  if (REFUSED_WRITE.test(logEnd)) {
    return `A check can write only its copy of the project and $TMPDIR. Point the tool at one of them. For a path in a runtime path such as node_modules, list it under "scratch" in ${file}.`
  }
  if (exitCode === -1) return `Find what hangs, or raise "timeout_seconds" in ${file}.`
  if (exitCode === 127) {
    return `Install the program, or correct "argv" in ${file}: it takes one word per item.`
  }
  return 'Put right what the log reports.'
}
