/** Sends a worker back for an import that a ban, an interface or a limit does not allow. */
import type { Binding } from '#schemas/binding'
import type { GateFinding } from '#schemas/gate'
import type { ImplementOutput } from '#schemas/implement-output'
import importsForbidden from '../../../share/prompts/method/imports-forbidden.md'
import { Refusal } from '../../base/errors/refusal.ts'
import { count } from '../../base/text/text.ts'
import type { Run } from '../../execution/runs/run.ts'
import { fillTemplate, firstBullets } from '../brief/markdown.ts'
import { findRuleFaults, hasRules, toRuleRefusal } from '../steps/import-rules.ts'
import { findTaskBase } from '../steps/task-base.ts'

/** Leaves out what a person wrote or allowed, which the delivery judges. */
export async function findForbiddenImports(
  { project }: Run,
  binding: Binding,
  { changed_files, created_files }: ImplementOutput,
): Promise<GateFinding[]> {
  if (!(await hasRules(project.root))) return []
  const written = new Set([...changed_files, ...created_files])
  const faults = await findRuleFaults(project.root, await findTaskBase(project, binding))
  return faults.filter(({ path, approval }) => !approval && written.has(path))
}

export function buildImportsMessage(faults: GateFinding[]): string {
  // The rest of the fix is a command that only a person may run.
  const lines = faults.map(
    ({ path, line, message, fix }) =>
      `${path}:${line}: ${message}. ${fix.replace(/ If the rule .*/s, '')}`,
  )
  return fillTemplate(importsForbidden, { imports: firstBullets(lines) })
}

export function stillImports(faults: GateFinding[], rounds: number): Refusal {
  const causes = faults.map(toRuleRefusal)
  return new Refusal({
    code: 'import_forbidden',
    reason: 'exhausted',
    detail: `after ${count(rounds, 'round')}, the change has ${count(faults.length, 'import')} against the Specs' rules: ${causes[0]?.locatedDetail}`,
    remedy: `The worker's changes are in the worktree. ${faults[0]?.fix}`,
    causes,
  })
}
