/**
 * Reads Issues from the primary branch's last commit, so that no reader sees a half-finished write,
 * and lays the unpublished ones over them.
 */
import { basename } from 'node:path'
import { asRefusal, Refusal } from '../base/errors/refusal.ts'
import { didYouMean } from '../base/errors/suggest.ts'
import { listTree, readBlobs, readObjectSizes, type TreeEntry } from '../base/git/objects.ts'
import { findCommit } from '../base/git/revisions.ts'
import type { Project } from '../base/project/project.ts'
import { listUnpublished } from '../kernel/primary/unpublished.ts'
import { isIssueId } from './ids.ts'
import {
  ISSUES_FOLDER,
  type IssueRecord,
  issuePath,
  LARGEST_RECORD,
  parseRecord,
} from './record.ts'
import { layOver, readUnpublishedIssue } from './unpublished.ts'

export interface CommittedIssues {
  records: IssueRecord[]
  unreadable: Refusal[]
  /** Files in the Issues' folder that are not named like a record. */
  others: string[]
}

export async function readAllIssues(project: Project): Promise<CommittedIssues> {
  const issues = await readCommittedIssues(project)
  const { records, unreadable } = issues
  for (const id of listUnpublished(project, 'issues')) {
    try {
      const unpublished = readUnpublishedIssue(project, id)
      const index = records.findIndex(({ issue }) => issue.id === id)
      if (unpublished)
        records[index < 0 ? records.length : index] = layOver(records[index], unpublished)
    } catch (error) {
      unreadable.push(asRefusal(error))
    }
  }
  return issues
}

/** The records are sorted by path. */
async function readCommittedIssues({ primary }: Project): Promise<CommittedIssues> {
  const files = await listCommittedFiles(primary)
  const named = files.filter(({ path }) => isRecordPath(path))
  const blobs = await readRecordBlobs(
    primary,
    named.map(({ object }) => object),
  )
  const others = files.map(({ path }) => path).filter((path) => !isRecordPath(path))
  const issues: CommittedIssues = { records: [], unreadable: [], others }
  for (const [index, { path }] of named.entries()) {
    try {
      issues.records.push(parseRecord(blobs[index] ?? Buffer.of(), path))
    } catch (error) {
      issues.unreadable.push(asRefusal(error))
    }
  }
  return issues
}

export async function findIssue(project: Project, id: string) {
  if (!isIssueId(id)) return undefined
  // In this order, since the unpublished copy is forgotten only after the commit has it.
  const unpublished = readUnpublishedIssue(project, id)
  const committed = await findCommittedIssue(project.primary, 'HEAD', id)
  return unpublished ? layOver(committed, unpublished) : committed
}

export async function findCommittedIssue(root: string, commit: string, id: string) {
  if (!isIssueId(id)) return undefined
  const paths = (['open', 'closed'] as const).map((status) => issuePath({ id, status }))
  const blobs = await readRecordBlobs(
    root,
    paths.map((path) => `${commit}:${path}`),
  )
  const [record, duplicate] = paths.flatMap((path, index) =>
    blobs[index] ? parseRecord(blobs[index], path) : [],
  )
  if (duplicate) throw recordedTwice(id)
  return record
}

export async function requireIssue(project: Project, id: string): Promise<IssueRecord> {
  const record = await findIssue(project, id)
  if (record) return record
  const committed = await listCommittedFiles(project.primary)
  const known = [
    ...committed.map(({ path }) => basename(path, '.md')),
    ...listUnpublished(project, 'issues'),
  ]
  throw new Refusal({
    code: 'unknown_issue',
    detail: `there is no Issue "${id}"`,
    remedy: `${didYouMean(id, known)}List the Issues with: concorde issues list --format text`,
  })
}

export function recordedTwice(id: string): Refusal {
  return new Refusal({
    code: 'invalid_issue',
    detail: `the Issue ${id} has a record both in ${ISSUES_FOLDER}/ and in closed/`,
    remedy: 'Keep the one with the later history, delete the other, and commit.',
  })
}

/** An oversized record is not fetched from Git. */
async function readRecordBlobs(root: string, names: string[]) {
  const sizes = await readObjectSizes(root, names)
  const isOversized = (index: number) => (sizes[index] ?? 0) > LARGEST_RECORD
  const blobs = (
    await readBlobs(
      root,
      names.filter((_, index) => !isOversized(index)),
    )
  ).values()
  return names.map((_, index) => (isOversized(index) ? ('oversized' as const) : blobs.next().value))
}

function isRecordPath(path: string): boolean {
  const [, id = ''] = /^(?:closed\/)?(.*)\.md$/.exec(path.slice(ISSUES_FOLDER.length + 1)) ?? []
  return isIssueId(id)
}

/** Returns an empty list in a repository without commits. */
function listCommittedFiles(root: string): Promise<TreeEntry[]> {
  return listTree(root, 'HEAD', { below: ISSUES_FOLDER }).catch(async (error) =>
    (await findCommit(root, 'HEAD')) ? Promise.reject(error) : [],
  )
}
