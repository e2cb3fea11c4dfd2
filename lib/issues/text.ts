/** The `--format text` output of the Issue commands. */
import type { Disposition, Filing, Issue } from '#schemas/issue'
import type { ListedIssue } from '#schemas/issue-list'
import { chainText } from '../base/errors/text.ts'
import { asText, linesOf, section, table } from '../cli/text/layout.ts'
import { latestReport } from './record.ts'

export function listText(issues: ListedIssue[]): string {
  if (issues.length === 0) return 'No Issues.\n'
  const rows = issues.map(({ id, status, severity, tier, owner_target_id, title }) =>
    [id, status, severity, tier, owner_target_id, title].map((cell) => cell ?? '-'),
  )
  return asText(table([['ISSUE', 'STATUS', 'SEVERITY', 'TIER', 'OWNER', 'TITLE'], ...rows]))
}

export function issueText(issue: Issue): string {
  const { title, severity, tier, type, subtype, owner_target_id } = latestReport(issue).report
  const facts = [issue.status, severity, tier, subtype ?? type, owner_target_id].filter(Boolean)
  const history = [...issue.reports, ...issue.dispositions]
    .sort((left, right) => Date.parse(left.created_at) - Date.parse(right.created_at))
    .flatMap((event) => ('report' in event ? filingLines(event) : dispositionLines(event)))
  return asText([title, `${issue.id}: ${facts.join(', ')}`, ...history])
}

function filingLines({ created_at, report, source }: Filing): string[] {
  const task = source.change_id ? ` in the task ${source.change_id}` : ''
  const paragraphs = [
    report.description,
    `Impact: ${report.impact}`,
    `Basis: ${report.basis}`,
    ...report.evidence.map(({ path, description }) => `${path}: ${description}`),
    ...(report.error_chain ? [chainText(report.error_chain)] : []),
  ]
  const reporter = source.agent === 'operation' ? source.operation : source.agent
  return section(`Reported by ${reporter}${task}, ${created_at}`, paragraphs.flatMap(linesOf))
}

function dispositionLines({ reason, created_at, note, evidence, duplicate_of }: Disposition) {
  const event = reason === 'reopened' ? 'Reopened' : `Closed as ${reason}`
  const heading = `${event}${duplicate_of ? ` of ${duplicate_of}` : ''}, ${created_at}`
  return section(heading, [...linesOf(note), `Evidence: ${evidence.join(', ')}`])
}
