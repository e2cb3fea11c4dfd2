import type { Finding } from '#schemas/envelope'
import type { Validation } from '#schemas/validation-result'
import { toErrorRecord } from '../../base/errors/error-record.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { filesOf, type Specs } from '../load/model.ts'
import { loadSpecs, requireModule } from '../load/specs.ts'
import { WorktreeTree } from '../load/worktree-tree.ts'
import { SpecIndex } from './model/spec-index.ts'
import { revalidate } from './revalidate.ts'
import { UNREADABLE_PROJECT } from './rules.ts'
import { findingOf, inReportOrder } from './run-rules.ts'
import { resolvePendingUpdate } from './update-mark.ts'

export { runRules } from './run-rules.ts'

export interface ValidationOutcome {
  findings: Finding[]
  result: Validation
  /** Absent after an early stop. */
  specIndex?: SpecIndex
}

/** Checks a worktree's Specs against every rule. With `target`, reports only on that Module. */
export async function validate(root: string, target?: string): Promise<ValidationOutcome> {
  const outcome = await checkSpecs(root, target)
  const update =
    target === undefined && resolvePendingUpdate(root, outcome.result.summary.errors > 0)
  if (!update) return outcome
  const findings = [...outcome.findings, findingOf(...update)].sort(inReportOrder)
  return { ...outcome, findings, result: { ...outcome.result, summary: summaryOf(findings) } }
}

async function checkSpecs(root: string, target?: string): Promise<ValidationOutcome> {
  let specs: Specs
  try {
    const tree = new WorktreeTree(root)
    // Git looks for changed tests on another core, while the Specs are loaded.
    tree.watch().catch(() => {})
    specs = await loadSpecs(tree.prefetchListing())
  } catch (error) {
    if (error instanceof Refusal && error.fields.reason !== 'environment')
      return unreadableOutcome(error)
    throw error
  }
  const isWanted = target === undefined ? () => true : isAboutModule(specs, target)
  const specIndex = new SpecIndex(root, specs)
  const { findings: all, sourceDigest } = await revalidate(specIndex)
  const findings = all.filter(isWanted)
  return {
    findings,
    result: { summary: summaryOf(findings), source_digest: sourceDigest },
    specIndex,
  }
}

export function unreadableOutcome(refusal: Refusal): ValidationOutcome {
  const causes = (refusal.fields.causes ?? []).filter((cause) => cause instanceof Refusal)
  const findings = [refusal, ...causes]
    .map(({ fields }) => findingOf(UNREADABLE_PROJECT, { location: {}, ...fields }))
    .sort(inReportOrder)
  return {
    findings,
    result: {
      summary: summaryOf(findings),
      source_digest: null,
      load_error: toErrorRecord(refusal),
    },
  }
}

function isAboutModule(specs: Specs, target: string): (finding: Finding) => boolean {
  // A Module with a broken entry is not loaded, but its faults are exactly what the caller asked for.
  const entry = specs.registry.value.modules.find(({ id }) => id === target)?.entry
  const module = entry === undefined ? requireModule(specs, target) : specs.modules.get(target)
  const files = new Set(
    (module?.block.owns ?? []).concat(entry ?? []).flatMap((path) => filesOf({ path })),
  )
  const subjects = new Set([
    target,
    ...(specs.glossary?.conceptsByOwner.get(target) ?? []).map(({ id }) => id),
  ])
  return ({ source, subject_id = '' }) => files.has(source) || subjects.has(subject_id)
}

function summaryOf(findings: Finding[]): Validation['summary'] {
  const errors = findings.filter(({ severity }) => severity === 'error').length
  return { errors, warnings: findings.length - errors }
}
