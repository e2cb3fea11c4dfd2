/** What `commitPaths` is about to write, so that after a kill the next command can undo it. */

import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import intentShape, { type CommitIntent } from '#schemas/commit-intent'
import { asRefusal, passedOn } from '../../base/errors/refusal.ts'
import { digest } from '../../base/files/digest.ts'
import { readIfPresent, replaceJson } from '../../base/files/files.ts'
import { readRecord } from '../../base/files/stored.ts'
import { checkOutMissingFiles } from '../../base/git/checkout.ts'
import { listTrackedFiles } from '../../base/git/list-files.ts'
import { resetIndex } from '../../base/git/staging.ts'
import { readStatus } from '../../base/git/status.ts'
import type { Project } from '../../base/project/project.ts'
import { gitStatePath } from '../../base/project/subfolder.ts'
import { listed } from '../../base/text/text.ts'

export interface Undone {
  path: string
  action: 'restored' | 'removed'
}

export function recordIntent(project: Project, changes: [string, string | null][]): void {
  const intent: CommitIntent = {
    files: changes.map(([path, text]) => ({ path, digest: text === null ? null : digest(text) })),
  }
  replaceJson(intentFile(project), intent)
}

export function forgetIntent(project: Project): void {
  rmSync(intentFile(project), { force: true })
}

/** Undoes what a killed commit left uncommitted. A file that someone has edited since stays. */
export async function undoInterruptedCommit(project: Project): Promise<Undone[]> {
  const [root, file] = [project.primary, intentFile(project)]
  const files = readRecord(file, intentShape, 'recovery_failed')?.files
  if (!files) return []
  const untouched = files
    .filter(({ path, digest: written }) => {
      const content = readIfPresent(join(root, path))
      return content === undefined || digest(content) === written
    })
    .map(({ path }) => path)
  const paths = await listUncommittedPaths(root, untouched)
  await restoreToHead(root, paths)
  forgetIntent(project)
  return paths.map((path) => ({
    path,
    action: existsSync(join(root, path)) ? 'restored' : 'removed',
  }))
}

/** The files at or below `paths` that are staged, changed or untracked, including ignored ones. */
export async function listUncommittedPaths(root: string, paths: string[]): Promise<string[]> {
  const entries = await readStatus(root, { paths, withIgnored: true })
  return [...new Set(entries.map(({ path }) => path))]
}

/** Makes `paths` what HEAD has, in the index and on disk. */
export async function restoreToHead(root: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return
  try {
    await resetIndex(root, paths)
    for (const path of paths) rmSync(join(root, path), { force: true })
    await checkOutMissingFiles(root, await listTrackedFiles(root, paths))
  } catch (error) {
    const detail = `${listed(paths)} could not be put back after an unfinished commit`
    throw passedOn(asRefusal(error), detail, 'recovery_failed')
  }
}

export function intentFile(project: Project): string {
  return gitStatePath(project, 'commit-intent.json')
}
