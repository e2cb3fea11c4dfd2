import { setMaxListeners } from 'node:events'
import { join } from 'node:path'
import pLimit from 'p-limit'
import type { CheckResult, CheckRun } from '#schemas/check-report'
import { asRefusal, Refusal, type Reporter } from '../../base/errors/refusal.ts'
import { lock } from '../../base/locks/lock.ts'
import { requireBubblewrap, SANDBOX_UNAVAILABLE } from '../../base/programs/bubblewrap.ts'
import type { Project } from '../../base/project/project.ts'
import { newRunId, stateFolder } from '../../base/project/state-folders.ts'
import { count, listed } from '../../base/text/text.ts'
import type { CheckOutcome } from '../../kernel/checks/record.ts'
import { Trace } from '../../kernel/records/trace.ts'
import { CheckCopies } from './copies.ts'
import { digestInputs, requirePlainPaths } from './measure.ts'
import { type CheckSite, runCheck, staleEvidence } from './run-check.ts'
import { measuredModules, type Selection } from './selection.ts'

const REPORTER: Reporter = { level: 'command', actor: 'concorde check' }

export interface RunOptions {
  /** How many run at a time. */
  jobs: number
  /** Where the logs go. Without it, the checks are recorded as an unbound run. */
  folder?: string
  /** Each failing check is also run on the merge base with this revision. */
  base?: string
  /** Where those outcomes are kept; by default beside the logs. */
  baseFolder?: string
  /** Another worktree, whose path must lead to the checked files too. */
  copyOf?: string
  signal: AbortSignal
}

export async function runChecks(
  project: Project,
  selection: Selection,
  { jobs, folder, base, baseFolder, copyOf, signal }: RunOptions,
): Promise<CheckRun> {
  if (selection.checks.length === 0) return reportOf(selection, [])
  let trace: Trace | undefined
  try {
    using copies = await CheckCopies.of(project, copyOf)
    for (const check of selection.checks) {
      requirePlainPaths(project.root, check, copies.readOnlyPaths)
    }
    requireBubblewrap()
    const id = newRunId('check')
    // Without this lock, other commands would report the run as lost.
    const request = { holder: REPORTER.actor, waitSeconds: 0, busy: 'run_exists' } as const
    using _running = folder === undefined ? await lock(project, `runs/${id}`, request) : undefined
    if (folder === undefined) {
      trace = startUnboundTrace(project, id, selection)
      folder = join(trace.folder, 'checks')
    }
    // No check's id can begin with an underscore.
    const comparison = base
      ? { revision: base, folder: baseFolder ?? join(folder, '_base') }
      : undefined
    const site = { project, copies, folder, comparison, stop: signal }
    const report = reportOf(selection, await runAll(selection, jobs, site))
    await requireSameFiles(selection)
    trace?.end({ status: report.passed ? 'ok' : 'failed', error: report.error })
    return report
  } catch (error) {
    const { code, fields } = asRefusal(error)
    const refusal = new Refusal({
      ...fields,
      code: code === SANDBOX_UNAVAILABLE ? `check_${code}` : code,
    })
    trace?.end({ status: 'failed', error: refusal.toLink(REPORTER) })
    throw refusal
  }
}

function startUnboundTrace(project: Project, id: string, { modules }: Selection): Trace {
  const metadata = { command: 'check', modules }
  return Trace.start(join(stateFolder(project, 'unbound'), id), { id, kind: 'run', metadata })
}

/** A failing check does not stop the others. A check that throws, as when its inputs changed, stops them all. */
async function runAll({ checks, files }: Selection, jobs: number, site: CheckSite) {
  const giveUp = new AbortController()
  const stop = AbortSignal.any([site.stop, giveUp.signal])
  // Each running check listens, and past ten Node would warn of a leak.
  setMaxListeners(jobs, stop)
  // All are measured before the worktree is copied, so a later edit cannot pass for what was checked.
  const measured = checks.map((check) => {
    const moduleFiles = measuredModules(check).flatMap((module) => files.get(module) ?? [])
    const digestAgain = () => digestInputs(site.project.root, check, moduleFiles)
    return { check, before: digestAgain(), digestAgain }
  })
  const outcomes = await pLimit(jobs).map(measured, async (each) => {
    if (giveUp.signal.aborted) return []
    return runCheck(each, { ...site, stop }).catch((error) => {
      giveUp.abort(error)
      return []
    })
  })
  giveUp.signal.throwIfAborted()
  return outcomes.flat()
}

/** Each check measured the files that its Module had at the start. This finds those added since. */
async function requireSameFiles({ checks, files, listFiles }: Selection): Promise<void> {
  const now = await listFiles()
  const added = [...new Set(checks.flatMap(measuredModules))].flatMap((module) => {
    const known = new Set(files.get(module))
    return (now.get(module) ?? []).filter((path) => !known.has(path))
  })
  if (added.length > 0) throw staleEvidence('the checks', added)
}

function reportOf(
  { modules, skipped }: Selection,
  outcomes: CheckOutcome<CheckResult>[],
): CheckRun {
  const causes = outcomes.flatMap(({ error }) => error ?? [])
  const names = outcomes.flatMap(({ result, error }) => (error ? nameOfFailed(result) : []))
  const failure = new Refusal({
    code: 'checks_failed',
    reason: 'capability',
    explanation: 'a check only reports problems and does not fix them',
    detail: `${causes.length} of ${count(outcomes.length, 'check')} did not pass: ${listed(names)}`,
    remedy: causes[0]?.recommendation ?? '',
    causes,
  })
  const passed = causes.length === 0
  return {
    passed,
    checks: outcomes.map(({ result }) => result),
    skipped,
    modules,
    error: passed ? null : failure.toLink(REPORTER),
  }
}

function nameOfFailed({ check_id, base }: CheckResult): string {
  if (!base || base.status === 'passed') return check_id
  return `${check_id} (${base.same_failure ? 'already fails on the base commit' : 'fails on the base commit too'})`
}
