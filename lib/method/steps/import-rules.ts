/** Holds a task to the bans, interfaces and limits of the Specs, exactly as the gate would. */
import type { Finding } from '#schemas/envelope'
import type { GateFinding } from '#schemas/gate'
import { Refusal } from '../../base/errors/refusal.ts'
import { hasImportRules } from '../../spec/drift/rules/judge.ts'
import { findLoosenedRules } from '../../spec/drift/rules/loosened.ts'
import type { Specs } from '../../spec/load/model.ts'
import { openSpecs } from '../../spec/load/specs.ts'
import { findImportFaults } from '../gate/imports.ts'
import { editsSpecs, listUnloadedModules, openPullRequest } from '../gate/pull-request.ts'

export const RULE_LOOSENED = 'gate.rule-loosened'

/** An undeclared import is not among these, since `fix --uses` may declare it. */
const BLOCKING = [
  ...['drift.forbidden-import', 'drift.unexposed-import', 'drift.limited-import'],
  ...[RULE_LOOSENED, 'gate.baseline-grown'],
]

/** Whether the worktree, or its commit `at`, has any such rule. Most projects have none, and read no import. */
export async function hasRules(root: string, at?: string): Promise<boolean> {
  const specs = await openReadableSpecs(root, at)
  return specs !== undefined && hasImportRules(specs)
}

/** The rules that the worktree has broken or loosened since `base`. A person can accept one that has an `approval`. */
export async function findRuleFaults(root: string, base: string): Promise<GateFinding[]> {
  const change = await openPullRequest(root, { base, checks: false })
  const head = await change.readHead()
  // Validation reports Specs that cannot be read.
  if (head instanceof Refusal || listUnloadedModules(head.specs).length > 0) return []
  const isEdited = editsSpecs(change, head.specs)
  const findings = await findImportFaults(change, { specs: head.specs, isEdited })
  return findings.filter(({ rule, severity }) => severity === 'error' && BLOCKING.includes(rule))
}

/** The rules that are weaker than at `base`, as errors for a worker that edits the Specs. */
export async function findLoosenedSince(root: string, base: string): Promise<Finding[]> {
  const [before, after] = [await openReadableSpecs(root, base), await openReadableSpecs(root)]
  if (!before || !after || listUnloadedModules(after).length > 0) return []
  return (await findLoosenedRules(before, after)).map(({ message, location }) => ({
    rule_id: RULE_LOOSENED,
    severity: 'error',
    source: location.path ?? '',
    line: location.line,
    message,
    remediation: 'Only a person may loosen a rule on imports. Restore it as it was.',
  }))
}

export function toRuleRefusal({ rule, path, line, message, fix }: GateFinding): Refusal {
  return new Refusal({
    code: rule.startsWith('drift.') ? 'import_forbidden' : 'rule_loosened',
    reason: 'decision',
    detail: message,
    remedy: fix,
    location: { path, line },
  })
}

export async function openReadableSpecs(root: string, at?: string): Promise<Specs | undefined> {
  try {
    return await openSpecs(root, { at })
  } catch (error) {
    if (error instanceof Refusal && error.fields.reason !== 'environment') return undefined
    throw error
  }
}
