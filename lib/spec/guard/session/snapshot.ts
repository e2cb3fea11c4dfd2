/** The uncommitted files of a worktree at one moment. Two snapshots show what a shell command wrote. */
import { readlinkSync } from 'node:fs'
import { join } from 'node:path'
import type { FileVersion, Snapshot } from '#schemas/guard-session'
import { digest, digestOfFile } from '../../../base/files/digest.ts'
import { statIfPresent, unlessUnreadable } from '../../../base/files/files.ts'
import { isDirectoryEntry } from '../../../base/files/paths.ts'
import { MIB } from '../../../base/files/sizes.ts'
import { readReflog } from '../../../base/git/log.ts'
import { findCommit } from '../../../base/git/revisions.ts'
import { readStatus } from '../../../base/git/status.ts'
import { isPlaceholder } from '../../../base/ownership/placeholders.ts'
import { hasToolOutputName } from '../../../base/ownership/tool-output.ts'
import { isSource, removeCopy, saveCopy } from './files.ts'

/** Past these, a file is known only by its stamp, and the guard does not look into it. */
const LARGEST_READ = 16 * MIB
const MOST_READ = 2000

const MOST_STASHES = 20
export const MISSING = 'missing'

/** Reads only the files that have changed since `former`. */
export async function takeSnapshot(root: string, former?: Snapshot) {
  const taken_at = Date.now()
  const [status, head, stashes] = await Promise.all([
    readStatus(root, { withoutSubmodules: true }),
    findCommit(root, 'HEAD'),
    readReflog(root, 'refs/stash', MOST_STASHES),
  ])
  const dirty: Snapshot['dirty'] = Object.create(null)
  let read = 0
  for (const { path, isUntracked } of status) {
    const isNoWork = isDirectoryEntry(path) || hasToolOutputName(path) || isPlaceholder(root, path)
    if (isUntracked && isNoWork) continue
    const known = former?.dirty[path]
    dirty[path] = readVersion(join(root, path), known, read < MOST_READ)
    if (dirty[path] !== known) read++
  }
  const snapshot: Snapshot = { head, stashes: stashes.map(({ commit }) => commit), taken_at, dirty }
  return {
    snapshot,
    staged: new Set(status.flatMap(({ path, isStaged }) => (isStaged ? path : []))),
  }
}

/** Gives `known` itself if the file still has its stamp. */
export function readVersion(file: string, known?: FileVersion, mayRead = true): FileVersion {
  const stats = unlessUnreadable(() => statIfPresent(file))
  if (!stats || stats.isDirectory()) return { stamp: MISSING, digest: MISSING }
  const stamp = [stats.ctimeMs, stats.mtimeMs, stats.size, stats.ino].join()
  if (stamp === known?.stamp) return known
  if (stats.isSymbolicLink()) return { stamp, digest: digest(readlinkSync(file)) }
  const isRead = mayRead && stats.isFile() && stats.size <= LARGEST_READ
  return { stamp, digest: isRead ? unlessUnreadable(() => digestOfFile(file)) : undefined }
}

export function isSameVersion(one: FileVersion | undefined, other: FileVersion): boolean {
  return one?.stamp === other.stamp || (other.digest !== undefined && one?.digest === other.digest)
}

/** Keeps a copy of each uncommitted source file, to which the agent's next change is compared. */
export function updateCopies(folder: string, root: string, now: Snapshot, former?: Snapshot): void {
  for (const path of Object.keys({ ...former?.dirty, ...now.dirty }).filter(isSource)) {
    const version = now.dirty[path]
    if (version && isSameVersion(former?.dirty[path], version)) continue
    if (version?.digest) saveCopy(folder, 'seen', join(root, path))
    else removeCopy(folder, 'seen', join(root, path))
  }
}
