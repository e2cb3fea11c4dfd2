import { readFileSync } from 'node:fs'
import type { RuleList } from '#schemas/validation-result'
import { groupBy } from '../../base/collections.ts'
import { bundlePath } from '../../base/installation/installation.ts'
import type { Command } from '../../cli/command.ts'
import { requireBuilt } from './bundler.ts'

const CHAPTER = 'protocol/checks.md'

/** The Protocol's chapter of checks: its own opening, then the validator's rules as they are now. */
export async function checksChapter(): Promise<Record<string, string>> {
  const validation = requireBuilt<{ default: Command }>(bundlePath('spec-validation')).default
  const { output } = await validation.invoke({ rules: true })
  const { rules } = (output as { result: RuleList }).result
  const [opening = ''] = readFileSync(CHAPTER, 'utf8').split(/^## /m, 1)
  const sections = [...groupBy(rules, ({ family }) => family)].map(([family, members]) => {
    const rows = members.map(({ rule_id, severity, fails_when }) => {
      return `| \`${rule_id}\`${severity === 'warning' ? ' (warning)' : ''} | ${fails_when} |`
    })
    return [`## ${family}`, '', '| Rule | Fails when |', '|---|---|', ...rows].join('\n')
  })
  return { [CHAPTER]: `${[opening.trimEnd(), ...sections].join('\n\n')}\n` }
}
