import { join } from 'node:path'
import type { CheckResult, CheckRun } from '#schemas/check-report'
import type { Checked } from '#schemas/checked'
import type { CheckOutcome } from '#schemas/implement-output'
import type { Proof } from '#schemas/proof'
import { asRefusal, evidence, Refusal } from '../../base/errors/refusal.ts'
import { replaceJson } from '../../base/files/files.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { count } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import type { Run } from '../../execution/runs/run.ts'
import { reportActivity } from '../../kernel/activity/record.ts'
import { readExcerpt } from '../../kernel/checks/excerpt.ts'
import { commandText } from '../../kernel/checks/failure.ts'
import { findWorktreeTree } from '../../kernel/delivery/content.ts'
import { saveChecked } from '../../kernel/records/checked.ts'
import { bullets, fenced } from '../brief/markdown.ts'
import { summarizeScenarios } from '../proof/text.ts'
import { findTaskBase } from './task-base.ts'

/** In characters: what a worker is shown of one log, and of all logs together. */
const LONGEST_EXCERPT = 12_000
const ALL_EXCERPTS = 36_000
const MAX_EXCERPTS = 12

/** Lists the checks for a brief. A broken checks file fails here, before any model is paid. */
export async function describeChecks(run: Run): Promise<string> {
  const { checks } = await withTaskBase(run, (base) =>
    callCommand(run, 'check', { modules: run.modules, base, list: true }),
  )
  const lines = checks.map((each) => `${each.check_id}: \`${commandText(each.argv)}\``)
  const list = bullets(lines, 'The project has no checks for these Modules, so take extra care.')
  // A worker that copied such a command would leave the report among its changes.
  return /\{report\}|\{node-reporter\}|\.test-report\.json/.test(list)
    ? `${list}\n\nIf you run one of these yourself, leave out the arguments that write a test report.`
    : list
}

/** Runs the checks that the run's Modules and the task's own change can affect, with their logs in `folder`. */
export async function runTaskChecks(
  run: Run,
  folder: string,
  selection: { readiness?: boolean; reuse?: boolean } = {},
): Promise<CheckRun> {
  if (run.isDryRun) return { passed: true, checks: [], skipped: [], error: null }
  run.step('running the checks')
  const flags = { modules: run.modules, ...selection, 'trace-at': join(folder, 'checks') }
  const tree = run.binding && (await findWorktreeTree(run.root))
  const report = await withTaskBase(run, (base) => callCommand(run, 'check', { ...flags, base }))
  recordChecks(run, { tree, checks: report.checks, skipped: report.skipped })
  return report
}

/** Runs the same checks. If they pass, it also compares the tests and the checks with those of the task's base. */
export async function proveTask(
  run: Run,
  folder: string,
  { readiness = false, base: knownBase }: { readiness?: boolean; base?: string } = {},
): Promise<Proof> {
  run.step('running the checks')
  const flags = {
    modules: run.modules,
    affected: true,
    'fail-fast': true,
    'no-readiness': !readiness,
  }
  const tree = await findWorktreeTree(run.root)
  const proof = await withTaskBase(
    run,
    (base) => callCommand(run, 'prove', { ...flags, base, 'trace-at': join(folder, 'checks') }),
    knownBase,
  )
  const { scenarios, tests, loosened } = proof
  const { checks, skipped, passed } = proof.checks
  for (const { id, status } of scenarios.filter(({ lost }) => lost)) {
    reportActivity('note', `${id} lost its proof: it is ${status}`)
  }
  recordChecks(run, {
    tree,
    checks,
    skipped,
    ...(passed && { proof: { scenarios, tests, loosened } }),
  })
  if (scenarios.length + tests.length + loosened.length > 0) {
    const file = join(folder, 'proof.json')
    replaceJson(file, proof)
    run.evidence.push(
      evidence('proof', file, proof.error?.detail ?? summarizeScenarios(proof.scenarios)),
    )
  }
  return proof
}

function recordChecks(run: Run, checked: Checked): void {
  if (run.binding) saveChecked(run.folder, checked)
  for (const { check_id, status, exit_code, log } of checked.checks) {
    run.evidence.push(evidence('check', log, `${check_id}: ${status}, exit status ${exit_code}`))
  }
}

/**
 * Calls `check` with the commit where the task's change begins, and reports any error as
 * `checks_unavailable`.
 */
async function withTaskBase<Output>(
  { project, signal, binding }: Run,
  check: (base: string | undefined) => Promise<Output>,
  knownBase?: string,
): Promise<Output> {
  try {
    signal.throwIfAborted()
    return await check(knownBase ?? (binding && (await findTaskBase(project, binding))))
  } catch (error) {
    if (signal.aborted) throw cancelled(signal)
    const { fields, message } = asRefusal(error)
    const detail = `the checks could not be run: ${message}`
    throw new Refusal({ ...fields, code: 'checks_unavailable', detail })
  }
}

/** Includes excerpts of the logs, because the worker cannot read them itself. */
export function describeFailedChecks(checks: CheckResult[]): string {
  const failed = checks.filter(({ status }) => status !== 'passed')
  const limit = Math.min(LONGEST_EXCERPT, ALL_EXCERPTS / Math.min(failed.length, MAX_EXCERPTS))
  const sections = failed.map((result, index) => {
    const { check_id, status, exit_code, log } = result
    const exitText =
      status === 'timeout' ? 'It ran out of time.' : `It exited with status ${exit_code}.`
    const excerpt = index < MAX_EXCERPTS ? ` Its log:\n\n${fenced(readExcerpt(log, limit))}` : ''
    return `## ${check_id}\n\n${exitText}${describeBaseResult(result)}${describeNeeds(result)}${excerpt}`
  })
  return sections.join('\n\n')
}

function describeBaseResult({ base }: CheckResult): string {
  if (!base || base.status === 'passed') return ''
  return base.same_failure
    ? ' It already failed in the same way before this task.'
    : ' It failed before this task too, but perhaps for another reason.'
}

function describeNeeds({ needs }: CheckResult): string {
  if (!needs) return ''
  return ` It may have failed for want of something that its sandbox hides: ${JSON.stringify(needs)}. Only a person can give it that, so if the tests cannot do without it, end as blocked and say so.`
}

export function toCheckOutcome(result: CheckResult): CheckOutcome {
  const { check_id, module, status, exit_code, log, base } = result
  return {
    check: check_id,
    module,
    outcome: status === 'timeout' ? 'timed_out' : status,
    exit_code: status === 'timeout' ? null : exit_code,
    log,
    ...(base?.same_failure && { fails_on_base: true }),
  }
}

export function describeAllPassed({ length }: unknown[]): string {
  return length === 0 ? 'no check applies' : `${count(length, 'check')} passed`
}

export function describeCheckResults({ isDryRun }: Run, report: CheckRun): string {
  if (isDryRun) return '[The results of the checks go here. A dry run runs none.]'
  const lines = report.checks.map(
    ({ check_id, module, status }) => `${check_id} (${module}): ${status}`,
  )
  return `${bullets(lines, 'No check applies to these Modules.')}\n\n${describeFailedChecks(report.checks)}`
}
