import type { Issue } from '#schemas/issue'
import { Refusal } from '../base/errors/refusal.ts'
import { formatCommitMessage } from '../base/git/message.ts'
import type { Project } from '../base/project/project.ts'
import { readPullRequestSettings } from '../base/project/pull-request-settings.ts'
import { commitPaths } from '../kernel/primary/commit-paths.ts'
import { findCommittedIssue, requireIssue } from './read.ts'
import { type IssueRecord, issuePath, LARGEST_RECORD, recordText } from './record.ts'
import { forgetUnpublishedIssue, writeUnpublishedIssue } from './unpublished.ts'

/**
 * Commits the Issue, and removes its former file if its path has changed. With pull requests, it keeps
 * the Issue for the next `task publish` instead. Call it with the merge lock held.
 */
export async function saveIssue(
  project: Project,
  issue: Issue,
  subject: string,
): Promise<IssueRecord> {
  const text = recordText(issue)
  if (Buffer.byteLength(text) > LARGEST_RECORD) {
    throw new Refusal({
      code: 'invalid_issue',
      detail: `the record of ${issue.id} would grow past 16 MiB`,
      remedy: 'Report a new Issue that names this one.',
    })
  }
  if (readPullRequestSettings(project.primary)) writeUnpublishedIssue(project, issue)
  else {
    const former = await findCommittedIssue(project.primary, 'HEAD', issue.id)
    const files = { ...(former && { [former.path]: null }), [issuePath(issue)]: text }
    await commitPaths(project, { files, message: commitMessage(project, subject, [issue.id]) })
    forgetUnpublishedIssue(project, issue.id)
  }
  // Read it back, because a Git hook may have reformatted it, and the revision is a digest of its
  // bytes.
  return requireIssue(project, issue.id)
}

export function commitMessage({ primary }: Project, subject: string, ids: string[]): string {
  const trailers = ids.map((id) => `Concorde-Issue: ${id}`)
  return formatCommitMessage(primary, { subject: `concorde: ${subject}`, trailers })
}
