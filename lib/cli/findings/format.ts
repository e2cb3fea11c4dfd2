import { posix } from 'node:path'
import type { Finding } from '#schemas/envelope'
import { prettyJson } from '../../base/json/json.ts'
import { findPrefix } from '../../base/project/subfolder.ts'
import { githubAnnotations } from './github.ts'
import { codeQualityReport } from './gitlab.ts'
import { type RuleDescription, sarifLog } from './sarif.ts'
import { findingsText } from './text.ts'

export const FINDING_FORMATS = ['json', 'text', 'sarif', 'github', 'gitlab'] as const

export interface Report {
  /** Tells one command's SARIF from another's. */
  category: string
  /** Where the lines to quote are read. */
  root?: string
  rules: RuleDescription[]
  findings: Finding[]
}

/** What `--format` prints in place of the JSON result; undefined for `json`. */
export function formatFindings(format: (typeof FINDING_FORMATS)[number], report: Report) {
  if (format === 'text') return findingsText(report.root, report.findings)
  // A code host takes paths from the top of the repository, and keeps one report of each category.
  const prefix = report.root === undefined ? '' : findPrefix(report.root)
  const { rules } = report
  const category = prefix + report.category
  const findings = prefix
    ? report.findings.map((each) => ({ ...each, source: posix.join(prefix, each.source) }))
    : report.findings
  if (format === 'sarif') return prettyJson(sarifLog(category, rules, findings))
  if (format === 'gitlab') return prettyJson(codeQualityReport(findings))
  return format === 'github' ? githubAnnotations(findings) : undefined
}
