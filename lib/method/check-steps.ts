import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { CheckList, CheckResult, CheckRun } from '#schemas/check-report'
import type { CheckOutcome } from '#schemas/implement-output'
import { cancelled } from '../base/cancellation.ts'
import { asRefusal, evidence, Refusal } from '../base/errors.ts'
import { count, shellCommand } from '../base/text.ts'
import type { Given } from '../cli/arguments.ts'
import { ask } from '../cli/call.ts'
import type { Run } from '../execution/runs/run.ts'
import { bullets, fenced } from './prompt.ts'

const QUOTED_END = 8000

/** The checks that will judge the work, for a brief. A broken checks file stops the run before a model is paid. */
export async function describeChecks(run: Run): Promise<string> {
  const { checks } = await check<CheckList>(run, { modules: run.modules, list: true })
  const lines = checks.map(({ check_id, argv }) => `${check_id}: \`${shellCommand(argv)}\``)
  return bullets(lines, 'The project has no checks for these Modules, so take the more care.')
}

/** Runs the checks of the run's Modules and of those that use them, with their logs in `folder`. */
export async function runChecks(
  run: Run,
  folder: string,
  selection: { modules?: string[]; readiness?: boolean } = {},
): Promise<CheckRun> {
  if (run.rehearsal) return { passed: true, checks: [], skipped: [], error: null }
  run.step('running the checks')
  const parameters = { modules: run.modules, ...selection, 'trace-at': join(folder, 'checks') }
  const report = await check<CheckRun>(run, parameters)
  for (const { check_id, status, exit_code, log } of report.checks) {
    run.evidence.push(evidence('check', log, `${check_id}: ${status}, exit status ${exit_code}`))
  }
  return report
}

/** In this process: starting another for each round would cost more than a quick check does. */
async function check<Output>({ project, cancel }: Run, parameters: Given): Promise<Output> {
  try {
    cancel.throwIfAborted()
    return await ask<Output>(project.root, 'check', parameters)
  } catch (error) {
    if (cancel.aborted) throw cancelled(cancel)
    const { code, fields } = asRefusal(error)
    const detail = `concorde check refused (${code})`
    throw new Refusal({ ...fields, code: 'checks_unavailable', detail })
  }
}

/** The checks that did not pass, for a worker, which cannot read their logs itself. */
export function failuresOf({ checks }: CheckRun): string {
  const sections = checks
    .filter(({ status }) => status !== 'passed')
    .map(({ check_id, status, exit_code, log }) => {
      const ending =
        status === 'timeout' ? 'It ran out of time.' : `It exited with status ${exit_code}.`
      return `## ${check_id}\n\n${ending} Its log:\n\n${fenced(bothEnds(readFileSync(log, 'utf8').trimEnd()))}`
    })
  return sections.join('\n\n')
}

/** Some tools tell of a failure where it happens, and others sum up at the end. */
function bothEnds(log: string): string {
  if (log.length <= 2 * QUOTED_END) return log
  return `${log.slice(0, QUOTED_END)}\n[... the middle is left out ...]\n${log.slice(-QUOTED_END)}`
}

export function outcomeOf({ check_id, module, status, exit_code, log }: CheckResult): CheckOutcome {
  if (status === 'timeout') {
    return { check: check_id, module, outcome: 'timed_out', exit_code: null, log }
  }
  return { check: check_id, module, outcome: status, exit_code, log }
}

export function allPassed({ length }: unknown[]): string {
  return length === 0 ? 'no check applies' : `${count(length, 'check')} passed`
}

/** How the checks ended, for a worker that judges them. */
export function checksText({ rehearsal }: Run, report: CheckRun): string {
  if (rehearsal) return '[The results of the checks go here. A dry run runs none.]'
  const lines = report.checks.map(
    ({ check_id, module, status }) => `${check_id} (${module}): ${status}`,
  )
  return `${bullets(lines, 'No check applies to these Modules.')}\n\n${failuresOf(report)}`
}
