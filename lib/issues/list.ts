import type { Issue } from '#schemas/issue'
import type { ListedIssue } from '#schemas/issue-list'
import { compareBytes } from '../base/files/paths.ts'
import { type IssueRecord, latestReport } from './record.ts'

/** Both lists are ordered most urgent first. */
export const SEVERITIES = ['critical', 'high', 'medium', 'low'] as const
export const TIERS = ['decision-needed', 'preferred-fix', 'obvious-fix', 'suggestion'] as const

export interface IssueQuery {
  status?: Issue['status']
  module?: string
  operation?: string
  tier: string[]
  severity: string[]
  sort?: 'id' | 'severity'
}

/** `successors` has the present id of each former Module. */
export function listIssues(
  records: IssueRecord[],
  query: IssueQuery,
  successors = new Map<string, string>(),
): ListedIssue[] {
  const follow = (id: string) => successors.get(id) ?? id
  const order = query.sort === 'severity' ? byUrgency : () => 0
  return records
    .filter(({ issue }) => matchesQuery(issue, query, follow))
    .sort(
      ({ issue: left }, { issue: right }) => order(left, right) || compareBytes(left.id, right.id),
    )
    .map(issueSummary)
    .map((row) => ({
      ...row,
      target_id: follow(row.target_id),
      owner_target_id: row.owner_target_id && follow(row.owner_target_id),
    }))
}

function matchesQuery(
  issue: Issue,
  { status, module, operation, tier, severity }: IssueQuery,
  follow: (id: string) => string,
): boolean {
  const { report, source } = latestReport(issue)
  const isAmong = (wanted: string[], value = '') => wanted.length === 0 || wanted.includes(value)
  return (
    (!status || status === issue.status) &&
    (!module || follow(module) === follow(report.owner_target_id ?? source.target_id)) &&
    (!operation || issue.reports.some((each) => each.source.operation === operation)) &&
    isAmong(tier, report.tier) &&
    isAmong(severity, report.severity)
  )
}

function byUrgency(left: Issue, right: Issue): number {
  const rank = (scale: readonly string[], value?: string) =>
    value ? scale.indexOf(value) : scale.length
  const firstSeen = ({ reports: [first] }: Issue) => Date.parse(first?.created_at ?? '')
  const [one, other] = [latestReport(left).report, latestReport(right).report]
  return (
    rank(SEVERITIES, one.severity) - rank(SEVERITIES, other.severity) ||
    rank(TIERS, one.tier) - rank(TIERS, other.tier) ||
    firstSeen(left) - firstSeen(right)
  )
}

function issueSummary({ issue, revision }: IssueRecord): ListedIssue {
  const { id, status } = issue
  const { report, source } = latestReport(issue)
  const { severity = null, tier = null, type, subtype, title, owner_target_id } = report
  const { target_id } = source
  return { id, severity, tier, type, subtype, title, status, target_id, owner_target_id, revision }
}
