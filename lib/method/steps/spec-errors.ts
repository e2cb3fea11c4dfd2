/** Tells the Spec errors that a worker introduced from those that were there before. */

import type { Finding } from '#schemas/envelope'
import type { ValidationItem } from '#schemas/specify-output'
import { Refusal } from '../../base/errors/refusal.ts'
import { count, listed } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import type { Run } from '../../execution/runs/run.ts'
import { bullets } from '../brief/markdown.ts'
import { findLoosenedSince, hasRules, RULE_LOOSENED } from './import-rules.ts'
import { findTaskBase } from './task-base.ts'
import { toSpecRefusal, validateSpecs } from './validate-specs.ts'

export interface SpecErrors {
  newErrors: Finding[]
  oldErrors: Finding[]
  warnings: Finding[]
}

/**
 * Remembers the Specs' current errors. Returns a function that updates the registry, validates
 * again and sorts the errors into new and old. Those in `stillNew` count as new, although they exist.
 */
export async function trackSpecErrors(
  run: Run,
  stillNew: ValidationItem[] = [],
): Promise<() => Promise<SpecErrors>> {
  const findLoosened = await trackImportRules(run, stillNew)
  const before = run.isDryRun
    ? []
    : [...(await validateSpecs(run)).errors, ...(await findLoosened())]
  const newKeys = new Set(stillNew.map(errorKey))
  const keyOf = (error: Finding) => errorKey(toValidationItem(error))
  return async () => {
    // If the metadata is too broken to update the registry, the validation below reports it.
    await callCommand(run.project, 'registry', { write: true }).catch(() => {})
    const { errors: invalid, warnings } = await validateSpecs(run)
    const errors = [...invalid, ...(await findLoosened())]
    const unmatched = before.map(keyOf).filter((key) => !newKeys.has(key))
    const oldErrors = errors.filter((error) => {
      const index = unmatched.indexOf(keyOf(error))
      return index >= 0 && unmatched.splice(index, 1)
    })
    return { newErrors: errors.filter((error) => !oldErrors.includes(error)), oldErrors, warnings }
  }
}

/** A worker may not loosen a rule on imports. It may have removed the last one in an earlier run. */
async function trackImportRules({ project, binding }: Run, stillNew: ValidationItem[]) {
  const matters =
    stillNew.some(({ rule_id }) => rule_id === RULE_LOOSENED) || (await hasRules(project.root))
  const base = matters && binding ? await findTaskBase(project, binding) : undefined
  return async () => (base ? findLoosenedSince(project.root, base) : [])
}

export function errorsText(errors: Finding[]): string {
  const lines = errors.map(
    ({ source, line, message, remediation }) =>
      `${source}:${line ?? 1}: ${message}. ${remediation}`,
  )
  return bullets(lines, '')
}

export function toValidationItem({ rule_id, source, message }: Finding): ValidationItem {
  return { rule_id, path: source, message }
}

export function specsStillInvalid(errors: Finding[], rounds: number): Refusal {
  return new Refusal({
    code: 'new_structural_errors',
    reason: 'exhausted',
    detail: `after ${count(rounds, 'round')}, the Specs have ${count(errors.length, 'new error')}, in ${listed([...new Set(errors.map(({ source }) => source))])}`,
    remedy:
      "The worker's changes are in the worktree. Fix or undo them. To list the errors: concorde spec-validation",
    causes: errors.map((error) => toSpecRefusal(error)),
  })
}

/** Ignores line numbers, so that an error is still recognized after lines above it have moved. */
function errorKey({ rule_id, path, message }: ValidationItem): string {
  return [rule_id, path, message.replace(/(?<=:|line )\d+/g, '')].join('\0')
}
