import { join, relative } from 'node:path'
import type { Binding } from '#schemas/binding'
import type { CheckResult, CheckRun } from '#schemas/check-report'
import type { Readiness, ReadinessCheck } from '#schemas/readiness'
import { asRefusal, evidence, type Link, passedOn, Refusal } from '../../base/errors/refusal.ts'
import { replaceJson } from '../../base/files/files.ts'
import { count } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import type { Run } from '../../execution/runs/run.ts'
import { measureForDelivery, unfinishedMerge } from '../../kernel/delivery/commit.ts'
import { measureWorkspace, requireSameInputs } from '../../kernel/delivery/measure.ts'
import { runChecks } from '../check-steps.ts'
import { validateSpecs } from '../validation-step.ts'
import {
  type Assessment,
  blockerOf,
  failedChecks,
  specFinding,
  unboundPath,
  unusableCheck,
  withoutCause,
} from './findings.ts'
import { nothingToDeliver, unverifiedScenarios } from './verdicts.ts'

/** The faults of a checks file, which the task can put right. Any other refusal is the machine's. */
const FAULTS_OF_CHECKS = new Set([
  'invalid_check',
  'invalid_encoding',
  'check_input_missing',
  'project_python_missing',
])

/** Finds all that stands between the workspace and its delivery. No blocker stops the search for the others. */
export async function assess(
  run: Run,
  binding: Binding,
  { adoption }: { adoption: boolean },
): Promise<Assessment> {
  const { root, workspace } = binding
  const { inputs, unfaithful } = await measureForDelivery(binding)
  const { errors, warnings, loads } = await validateSpecs(run)
  const paths = await impactOn(root, inputs.base, errors.length > 0)
  const existing = new Set(inputs.changed.flatMap(({ path, mode }) => (mode ? path : [])))
  const unbound = (paths ?? [])
    .filter(({ path, kind }) => kind === 'unbound' && existing.has(path))
    .map(({ path }) => path)
  const structural = errors
    .filter(({ rule_id, source }) => rule_id !== 'CHK.binds.unbound' || !unbound.includes(source))
    .map((finding) => specFinding(finding, loads ? 'structural' : 'load'))

  const checked = paths && (await check(run))
  requireSameInputs(inputs, await measureWorkspace(binding))

  const unfinished = await unfinishedMerge(root)
  const unverified = adoption ? undefined : await unverifiedScenarios(run, inputs.base, paths)
  const uncommittable = inputs.changed.length === 0 ? nothingToDeliver(inputs.base) : unfaithful
  const blockers = [
    ...(unfinished ? [blockerOf('structural', unfinished)] : []),
    ...structural,
    ...unbound.map(unboundPath),
    ...(checked?.blockers ?? []),
    ...(unverified ? [blockerOf('scenario', unverified)] : []),
    ...(uncommittable && !unfinished ? [blockerOf('commit', uncommittable)] : []),
  ]
  const readiness: Readiness = {
    workspace,
    ready: blockers.length === 0,
    inputs,
    modules: checked?.modules ?? [],
    blocking: blockers.map(withoutCause),
    warnings: warnings.map((finding) => withoutCause(specFinding(finding, 'structural'))),
    checks: checked?.checks.map((result) => checkOf(run, result)) ?? [],
  }
  const file = join(run.folder, 'readiness.json')
  replaceJson(file, readiness)
  run.evidence.push(
    evidence('readiness', file, count(blockers.length, 'blocker')),
    ...blockers.map(({ kind, ref, detail }) => evidence('blocking', ref, `${kind}: ${detail}`)),
  )
  return { readiness, blockers }
}

async function impactOn(root: string, base: string, isInvalid: boolean) {
  try {
    return (await callCommand({ root }, 'impact', { base, 'no-dependents': true })).result.paths
  } catch (error) {
    if (isInvalid) return undefined
    throw passedOn(asRefusal(error), 'the change cannot be traced to Modules', 'measurement_failed')
  }
}

async function check(run: Run) {
  const report: CheckRun | Refusal = await runChecks(run, run.folder, {
    readiness: true,
  }).catch(asRefusal)
  if (!(report instanceof Refusal)) return { ...report, blockers: failedChecks(report) }
  const [cause] = (report.fields.causes ?? []) as Link[]
  if (cause && FAULTS_OF_CHECKS.has(cause.code)) {
    return { modules: [], checks: [], blockers: [unusableCheck(cause)] }
  }
  if (cause?.code !== 'stale_evidence') throw report
  throw passedOn(cause, 'the workspace changed while it was checked', 'inputs_changed')
}

function checkOf({ folder }: Run, result: CheckResult): ReadinessCheck {
  const { check_id, module, status, exit_code, source_digest, log } = result
  return {
    check: check_id,
    module,
    status,
    exit_code: status === 'timeout' ? null : exit_code,
    measured_digest: source_digest,
    log: relative(folder, log),
  }
}
