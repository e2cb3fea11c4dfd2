/** Concorde's own commits on the primary branch, made while the user may be at work there. */

import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { replaceFile } from '../../base/files/files.ts'
import { readBlobs } from '../../base/git/queries.ts'
import { git, gitList } from '../../base/git/run.ts'
import type { Project } from '../../base/project/project.ts'
import { listed } from '../../base/text/text.ts'
import {
  forgetIntent,
  literally,
  recordIntent,
  resetEntries,
  restoreToHead,
  uncommittedPaths,
} from './commit-intent.ts'

export interface PathCommit {
  /** The new text of each project path; null deletes it. */
  files: Record<string, string | null>
  message: string
  /** The code that refuses when Git does not make the commit. */
  failed?: string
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
  await requireUnchanged(root, paths)
  const refuse = (cause: unknown) => Promise.reject(notCommitted(failed, paths, cause))
  // Resetting changes nothing yet. If the index is locked, it fails before any file is written.
  await requireBranch(root)
    .then(() => resetEntries(root, paths))
    .catch(refuse)

  recordIntent(project, changes)
  try {
    return await writeAndCommit(root, changes, message).catch(refuse)
  } finally {
    // Also after a success: Git leaves the index behind when a hook reformats our files.
    await restoreToHead(root, await uncommittedPaths(root, paths))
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
  const changed = await uncommittedPaths(root, paths)
  if (changed.length === 0) return
  throw new Refusal({
    code: 'uncommitted_change',
    reason: 'decision',
    detail: `writing would overwrite the uncommitted change to ${listed(changed)} in ${root}`,
    remedy: 'Commit that change or take it back, then run the command again.',
  })
}

async function requireBranch(root: string): Promise<void> {
  if (await git(root, ['symbolic-ref', '--quiet', 'HEAD'], { answers: [1] })) return
  throw new Refusal({
    code: 'detached_head',
    detail: `${root} is on no branch, so a commit there would be lost`,
    remedy: 'Finish the rebase or bisection there, or switch to the primary branch.',
  })
}

async function writeAndCommit(root: string, changes: Change[], message: string): Promise<string> {
  for (const [path, content] of changes) {
    if (content === null) rmSync(join(root, path), { force: true })
    else replaceFile(join(root, path), content)
  }
  const paths = changes.map(([path]) => path)
  const written = changes.filter(([, content]) => content !== null).map(([path]) => path)
  await git(root, ['add', '--intent-to-add', '--force', ...literally(written)])
  // Our line ends are LF in a CRLF checkout too, which safecrlf would take for a mistake.
  const commit = ['-c', 'core.safecrlf=false', 'commit', '--quiet', '--cleanup=whitespace']
  await git(root, [...commit, '--file=-', '--only', ...literally(paths)], { input: message })
  return commitOfOnly(root, paths)
}

/** The commit just made. It is taken back if a hook has swept other files into it. */
async function commitOfOnly(root: string, paths: string[]): Promise<string> {
  const commit = await git(root, ['rev-list', '-1', 'HEAD', ...literally(paths)])
  const diff = ['diff-tree', '-r', '-z', '--name-only', '--no-commit-id', commit]
  const others = (await gitList(root, diff)).filter((path) => !paths.includes(path))
  if (others.length === 0) return commit
  await git(root, ['update-ref', '-m', 'concorde: take back', 'HEAD', `${commit}^`, commit])
  throw new Refusal({
    code: 'commit_rewritten',
    detail: `a hook added ${listed(others)} to the commit, which was taken back`,
    remedy: 'Let the hook stage only files that the commit has already, then run this again.',
  })
}

function notCommitted(code: string, paths: string[], cause: unknown): unknown {
  if (!(cause instanceof Refusal)) return cause
  const detail = `${listed(paths)} could not be committed: ${cause.message}`
  return new Refusal({ ...cause.fields, code, reason: 'environment', detail, causes: [cause] })
}
