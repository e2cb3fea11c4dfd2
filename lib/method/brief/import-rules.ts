import importRules from '../../../share/prompts/method/common/import-rules.md'
import { describeImportRules } from '../../spec/drift/rules/describe.ts'
import type { Specs } from '../../spec/load/model.ts'
import { fillTemplate, firstBullets } from './markdown.ts'

const MOST_RULES = 60

/** The section of a brief that lists the rules on these Modules' imports. Empty if they have none. */
export function buildImportRulesSection(specs: Specs | undefined, ids: string[]): string {
  const rules = ids.flatMap((id) => {
    const module = specs?.modules.get(id)
    return specs && module ? describeImportRules(specs, module) : []
  })
  if (rules.length === 0) return ''
  return `${fillTemplate(importRules, { rules: firstBullets(rules, MOST_RULES) })}\n`
}
