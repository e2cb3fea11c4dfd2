import { join, relative } from 'node:path'
import type { Binding } from '#schemas/binding'
import type { CheckResult } from '#schemas/check-report'
import type { Readiness, ReadinessCheck } from '#schemas/readiness'
import { asRefusal, evidence, type Link, passedOn, Refusal } from '../../base/errors/refusal.ts'
import { replaceJson } from '../../base/files/files.ts'
import { readBlobs } from '../../base/git/objects.ts'
import { redact } from '../../base/secrets/known.ts'
import { looksSecret } from '../../base/secrets/secret-paths.ts'
import { count } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import type { Run } from '../../execution/runs/run.ts'
import {
  findUnfinishedMerge,
  type Measurement,
  measureForDelivery,
} from '../../kernel/delivery/commit.ts'
import { measureWorkspace, requireSameInputs } from '../../kernel/delivery/measure.ts'
import { describeProof } from '../proof/text.ts'
import { listProblems } from '../proof/verdict.ts'
import { proveTask } from '../steps/checks.ts'
import { findTaskBase } from '../steps/task-base.ts'
import { validateSpecs } from '../steps/validate-specs.ts'
import { type AcceptRequest, applyAcceptances } from './accept.ts'
import {
  type Assessment,
  failedCheckBlockers,
  invalidCheckBlocker,
  proofBlocker,
  proofWarnings,
  specBlocker,
  toBlocker,
  unboundPathBlocker,
  withoutCause,
} from './blockers.ts'
import { findReviewBlockers } from './code-review.ts'
import { findImportBlockers } from './import-rules.ts'
import { findOtherModuleBlockers } from './other-modules.ts'
import { findOutsideBlockers } from './outside-project.ts'
import { findUnverifiedScenarios, nothingToDeliver } from './verdicts.ts'

/**
 * These errors in a checks file block delivery, and the task can fix them. Any other error fails
 * the run.
 */
const CHECKS_FILE_ERRORS = new Set([
  'invalid_check',
  'invalid_encoding',
  'check_input_missing',
  'project_python_missing',
])

/**
 * Finds everything that blocks delivery. It goes on after the first blocker, so that all are
 * reported at once. A delivery gives its own measurement as `toCommit`.
 */
export async function assessReadiness(
  run: Run,
  binding: Binding,
  { adoption, ...request }: { adoption: boolean } & AcceptRequest,
  toCommit?: Measurement,
): Promise<Assessment> {
  const { root, workspace } = binding
  const { inputs, mismatch } = toCommit ?? (await measureForDelivery(binding))
  const { errors, warnings, loads } = await validateSpecs(run)
  const paths = await findChangedPaths(root, inputs.base, errors.length > 0)
  const existing = new Set(inputs.changed.flatMap(({ path, mode }) => (mode ? path : [])))
  const unowned = (paths ?? [])
    .filter(({ path, kind }) => kind === 'unbound' && existing.has(path))
    .map(({ path }) => path)
  const unbound = await withoutAcceptedSecrets(binding, inputs.base, unowned)
  const structural = errors
    .filter(({ rule_id, source }) => rule_id !== 'CHK.binds.unbound' || !unbound.includes(source))
    .map((finding) => specBlocker(finding, loads ? 'structural' : 'load'))

  const base = paths && (await findTaskBase(run.project, binding))
  const checked = base ? await runReadinessChecks(run, base) : undefined
  const unverified = base && !adoption ? await findUnverifiedScenarios(run, base, paths) : undefined
  // A delivery looks for an unfinished merge itself, before this and again when it commits.
  const unfinished = toCommit ? undefined : await findUnfinishedMerge(root)
  const uncommittable =
    mismatch ?? (inputs.changed.length === 0 ? nothingToDeliver(inputs.base) : undefined)
  const found = [
    ...(unfinished ? [toBlocker('structural', unfinished)] : []),
    ...structural,
    ...unbound.map(unboundPathBlocker),
    ...(checked?.blockers ?? []),
    ...(base ? await findOtherModuleBlockers(binding, base, adoption) : []),
    ...(base ? await findImportBlockers(root, base) : []),
    ...(base ? await findOutsideBlockers(root, base, inputs) : []),
    ...findReviewBlockers(binding),
    ...(unverified ? [toBlocker('scenario', unverified)] : []),
    ...(uncommittable && !unfinished ? [toBlocker('commit', uncommittable)] : []),
  ]
  const { blockers, accepted, added } = applyAcceptances(binding, found, request)
  // A blocker may come from a change made meanwhile. Without one, the commit measures again anyway.
  if (!toCommit || blockers.length > 0) requireSameInputs(inputs, await measureWorkspace(binding))
  const readiness: Readiness = {
    workspace,
    ready: blockers.length === 0,
    inputs,
    modules: checked?.modules ?? [],
    blocking: blockers.map(withoutCause),
    ...(accepted.length > 0 && { accepted }),
    warnings: [
      ...warnings.map((finding) => withoutCause(specBlocker(finding, 'structural'))),
      ...proofWarnings(checked?.proof),
    ],
    checks: checked?.checks.map((result) => toReadinessCheck(run, result)) ?? [],
  }
  const file = join(run.folder, 'readiness.json')
  replaceJson(file, redact(readiness))
  run.evidence.push(
    evidence('readiness', file, count(blockers.length, 'blocker')),
    ...blockers.map(({ kind, ref, detail }) => evidence('blocking', ref, `${kind}: ${detail}`)),
  )
  return { readiness, blockers, added, notes: checked?.proof ? describeProof(checked.proof) : [] }
}

/** A file that looks secret needs no Module if the base has it, or if the user allowed it by name. */
async function withoutAcceptedSecrets({ root, allow }: Binding, base: string, paths: string[]) {
  const secrets = paths.filter(looksSecret)
  if (secrets.length === 0) return paths
  const before = await readBlobs(
    root,
    secrets.map((path) => `${base}:${path}`),
  )
  const accepted = secrets.filter((path, index) => before[index] || allow?.includes(path))
  return paths.filter((path) => !accepted.includes(path))
}

async function findChangedPaths(root: string, base: string, isInvalid: boolean) {
  try {
    return (await callCommand({ root }, 'impact', { base, 'no-dependents': true })).result.paths
  } catch (error) {
    if (isInvalid) return undefined
    throw passedOn(
      asRefusal(error),
      `the Modules of the changed files cannot be found: ${asRefusal(error).message}`,
      'measurement_failed',
    )
  }
}

async function runReadinessChecks(run: Run, base: string) {
  const report = await proveTask(run, run.folder, { readiness: true, base }).catch(asRefusal)
  if (!(report instanceof Refusal)) {
    const blockers = [
      ...failedCheckBlockers(report.checks),
      ...listProblems(report).map(proofBlocker),
    ]
    return { ...report.checks, blockers, proof: report }
  }
  const [cause] = (report.fields.causes ?? []) as Link[]
  if (cause && CHECKS_FILE_ERRORS.has(cause.code)) {
    return { modules: [], checks: [], blockers: [invalidCheckBlocker(cause)], proof: undefined }
  }
  if (cause?.code !== 'stale_evidence') throw report
  throw passedOn(cause, 'the workspace changed while it was checked', 'inputs_changed')
}

function toReadinessCheck({ folder }: Run, result: CheckResult): ReadinessCheck {
  const { check_id, module, status, exit_code, confinement, source_digest, log } = result
  return {
    check: check_id,
    module,
    status,
    exit_code: status === 'timeout' ? null : exit_code,
    confinement,
    measured_digest: source_digest,
    log: relative(folder, log),
  }
}
