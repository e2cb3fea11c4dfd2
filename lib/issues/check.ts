import type { Issue } from '#schemas/issue'
import type { IssuesChecked } from '#schemas/issues-checked'
import { groupBy } from '../base/collections.ts'
import { readKnownModules } from '../base/project/known-modules.ts'
import type { Project } from '../base/project/project.ts'
import { listUncommittedPaths } from '../kernel/primary/commit-intent.ts'
import { issueId, reportId } from './ids.ts'
import { readAllIssues, recordedTwice } from './read.ts'
import { ISSUES_FOLDER, issuePath, latestReport } from './record.ts'

/** Returns errors for damaged or misplaced records, and notes on harmless oddities. */
export async function checkIssues(project: Project): Promise<IssuesChecked> {
  const [{ records, unreadable, others }, uncommitted] = await Promise.all([
    readAllIssues(project),
    listUncommittedPaths(project.primary, [ISSUES_FOLDER]),
  ])
  const modules = readKnownModules(project.primary)
  const duplicates = [...groupBy(records, ({ issue }) => issue.id)].filter(
    ([, all]) => all.length > 1,
  )
  const errors = [
    ...unreadable.map(({ locatedDetail }) => locatedDetail),
    ...duplicates.map(([id]) => recordedTwice(id).message),
    ...records.flatMap(({ issue, path }) =>
      findInconsistencies(issue, path).map((it) => `${path}: ${it}`),
    ),
  ]
  const orphans = records.flatMap(({ issue, path }) => {
    const owner = latestReport(issue).report.owner_target_id
    const isKnown =
      !owner || !modules || modules.ids.includes(owner) || modules.successors.has(owner)
    const isOrphan = issue.status === 'open' && !isKnown
    return isOrphan ? `${path}: its owner ${owner} is no longer a Module` : []
  })
  const notes = [
    ...orphans,
    ...others.map((path) => `${path} is not named like a record, so it is not read`),
    ...uncommitted.map((path) => `${path} has an uncommitted change, which no command sees`),
  ]
  return { errors, notes }
}

function findInconsistencies(issue: Issue, path: string): string[] {
  const { id, schema_version, status, reports, dispositions } = issue
  const [first = latestReport(issue)] = reports
  const alternates = dispositions.every(
    ({ reason }, n) => (reason === 'reopened') === (n % 2 === 1),
  )
  const isGraded = ({ report }: typeof first) =>
    (report.tier || schema_version < 3) && (report.severity || schema_version < 4)
  return [
    path !== issuePath(issue) && `it belongs at ${issuePath(issue)}; run: concorde issues archive`,
    id !== issueId(first.source.invocation_id, first.report.report_key) &&
      'its id does not match its first report',
    ...reports.map((each, n) => each.id !== reportId(each) && `report ${n + 1} has been edited`),
    !reports.every(isGraded) && 'a report lacks its tier or severity',
    !alternates && 'its closings and reopenings do not alternate',
    (status === 'closed') !== (dispositions.length % 2 === 1) &&
      `its status is ${status}, which contradicts its closings and reopenings`,
  ].filter((fault) => typeof fault === 'string')
}
