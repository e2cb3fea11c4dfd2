import { findRuleFaults, hasRules, toRuleRefusal } from '../steps/import-rules.ts'
import type { Blocker } from './blockers.ts'

/** An import that breaks a rule has to be fixed. Only a person can accept that a rule is loosened. */
export async function findImportBlockers(root: string, base: string): Promise<Blocker[]> {
  if (!(await hasRules(root)) && !(await hasRules(root, base))) return []
  return (await findRuleFaults(root, base)).map((finding): Blocker => {
    const { path, line, message: detail, approval: id } = finding
    const blocker = { ref: line ? `${path}:${line}` : path, detail, cause: toRuleRefusal(finding) }
    return id
      ? { ...blocker, kind: 'rule', id, about: [`${path}: ${detail}`] }
      : { ...blocker, kind: 'import' }
  })
}
