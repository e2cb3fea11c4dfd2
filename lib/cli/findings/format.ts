import type { Finding } from '#schemas/envelope'
import { prettyJson } from '../../base/json/json.ts'
import { githubAnnotations } from './github.ts'
import { type RuleDescription, sarifLog } from './sarif.ts'
import { findingsText } from './text.ts'

export const FINDING_FORMATS = ['json', 'text', 'sarif', 'github'] as const

export interface Report {
  root: string
  rules: RuleDescription[]
  findings: Finding[]
}

/** What `--format` prints in place of the JSON result; undefined for `json`. */
export function formatFindings(
  format: (typeof FINDING_FORMATS)[number],
  { root, rules, findings }: Report,
) {
  if (format === 'text') return findingsText(root, findings)
  if (format === 'sarif') return prettyJson(sarifLog(rules, findings))
  return format === 'github' ? githubAnnotations(findings) : undefined
}
