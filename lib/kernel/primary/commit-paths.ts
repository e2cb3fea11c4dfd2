/** Concorde's own commits on the primary branch, which must not disturb the user's own edits there. */

import { rmSync } from 'node:fs'
import { join } from 'node:path'
import type { ErrorCode } from '../../base/errors/codes.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { replaceFile } from '../../base/files/files.ts'
import { commitOnly } from '../../base/git/commit.ts'
import { diffWithParent } from '../../base/git/diff.ts'
import { findLastCommitOf } from '../../base/git/log.ts'
import { readBlobs } from '../../base/git/objects.ts'
import { describeHowToEnd, findOperationInProgress } from '../../base/git/operations.ts'
import { moveRef, readCurrentBranch } from '../../base/git/refs.ts'
import { resetIndex, trackFiles } from '../../base/git/staging.ts'
import type { Project } from '../../base/project/project.ts'
import { listed } from '../../base/text/text.ts'
import { forgetIntent, listUncommittedPaths, recordIntent, restoreToHead } from './commit-intent.ts'

export interface PathCommit {
  /** The new text of each project path; null deletes it. */
  files: Record<string, string | null>
  message: string
  /** The error code to use when Git does not make the commit. */
  failed?: ErrorCode
}

type Change = [path: string, content: string | null]

/**
 * Commits `files` and nothing else, through the repository's hooks and signing, and gives the commit,
 * or undefined when HEAD has them already. A failure leaves the index and the files as they were.
 * The caller holds `lockPrimary`, which has undone what a killed call left, so a call can be repeated.
 */
export async function commitPaths(
  project: Project,
  { files, message, failed = 'commit_failed' }: PathCommit,
): Promise<string | undefined> {
  const root = project.primary
  const changes = await missingFromHead(root, Object.entries(files))
  const paths = changes.map(([path]) => path)
  if (paths.length === 0) return undefined
  await requireNoOperation(root)
  await requireUnchanged(root, paths)
  const refuse = (cause: unknown) => Promise.reject(notCommitted(failed, paths, cause))
  // Resetting changes nothing yet. If the index is locked, it fails before any file is written.
  await requireBranch(root)
    .then(() => resetIndex(root, paths))
    .catch(refuse)

  recordIntent(project, changes)
  try {
    return await writeAndCommit(root, changes, message).catch(refuse)
  } finally {
    // Also after a success: Git leaves the index behind when a hook reformats our files.
    await restoreToHead(root, await listUncommittedPaths(root, paths))
    forgetIntent(project)
  }
}

async function missingFromHead(root: string, changes: Change[]): Promise<Change[]> {
  const blobs = await readBlobs(
    root,
    changes.map(([path]) => `HEAD:${path}`),
  )
  const plain = (text?: Buffer | string | null) => text?.toString().replaceAll('\r\n', '\n')
  return changes.filter(([, content], index) => plain(content) !== plain(blobs[index]))
}

async function requireUnchanged(root: string, paths: string[]): Promise<void> {
  const changed = await listUncommittedPaths(root, paths)
  if (changed.length === 0) return
  throw new Refusal({
    code: 'uncommitted_change',
    reason: 'decision',
    detail: `writing would overwrite the uncommitted change to ${listed(changed)} in ${root}`,
    remedy: 'Commit that change or take it back, then run the command again.',
  })
}

/** A commit would end a revert or a cherry-pick, and aborting a rebase or an `am` would drop it. */
export async function requireNoOperation(root: string): Promise<void> {
  const operation = await findOperationInProgress(root)
  if (!operation) return
  throw new Refusal({
    code: 'operation_in_progress',
    reason: 'environment',
    detail: `a git ${operation} is in progress in ${root}, and this command would commit there`,
    remedy: `${describeHowToEnd(operation)}. Then run this command again.`,
  })
}

async function requireBranch(root: string): Promise<void> {
  if (await readCurrentBranch(root)) return
  throw new Refusal({
    code: 'detached_head',
    detail: `${root} is on no branch, so a commit there would be lost`,
    remedy: 'Switch to the primary branch there, then run this command again.',
  })
}

async function writeAndCommit(root: string, changes: Change[], message: string): Promise<string> {
  for (const [path, content] of changes) {
    if (content === null) rmSync(join(root, path), { force: true })
    else replaceFile(join(root, path), content)
  }
  const paths = changes.map(([path]) => path)
  const written = changes.filter(([, content]) => content !== null).map(([path]) => path)
  await trackFiles(root, written)
  await commitOnly(root, paths, message)
  return verifyCommit(root, paths)
}

/** The commit just made. It is undone if a hook added other files to it. */
async function verifyCommit(root: string, paths: string[]): Promise<string> {
  const commit = await findLastCommitOf(root, paths)
  const changed = (await diffWithParent(root, commit)).map(({ path }) => path)
  const others = changed.filter((path) => !paths.includes(path))
  if (others.length === 0) return commit
  await moveRef(root, 'HEAD', { from: commit, to: `${commit}^`, reason: 'concorde: take back' })
  throw new Refusal({
    code: 'commit_rewritten',
    detail: `a hook added ${listed(others)} to the commit, which was taken back`,
    remedy: 'Let the hook stage only files that the commit has already, then run this again.',
  })
}

function notCommitted(code: ErrorCode, paths: string[], cause: unknown): unknown {
  if (!(cause instanceof Refusal)) return cause
  const detail = `${listed(paths)} could not be committed: ${cause.message}`
  return new Refusal({ ...cause.fields, code, reason: 'environment', detail, causes: [cause] })
}
