import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { TaskRecord } from '#schemas/task'
import { statIfPresent } from '../../base/files/files.ts'
import { diffTrees } from '../../base/git/diff.ts'
import { findMergeHead } from '../../base/git/merge.ts'
import { readStatus } from '../../base/git/status.ts'
import { isPlaceholder } from '../../base/ownership/placeholders.ts'
import { WORKERS_FILE } from '../../base/project/file-names.ts'
import { findTop } from '../../base/project/subfolder.ts'
import { BINDING } from '../../kernel/records/binding.ts'

export interface WorktreeChanges {
  /** How many files differ from the task's base, committed or not. */
  files: number
  /** When the last of them was changed, in milliseconds. */
  changedAt: number
  /** A `git merge` in the worktree has stopped and is not committed yet. */
  isMerging: boolean
}

export const NO_CHANGES: WorktreeChanges = { files: 0, changedAt: 0, isMerging: false }

export function hasWorktree({ worktree }: TaskRecord): boolean {
  return existsSync(join(findTop(worktree), '.git'))
}

export async function readChanges({ worktree, base_commit }: TaskRecord): Promise<WorktreeChanges> {
  const [uncommitted, committed, mergeHead] = await Promise.all([
    readStatus(worktree, { except: BINDING, withOutside: true }),
    diffTrees(worktree, base_commit, 'HEAD'),
    findMergeHead(worktree),
  ])
  const edited = uncommitted.filter(
    ({ path, isUntracked }) => !(isUntracked && isPlaceholder(worktree, path)),
  )
  const paths = new Set([...edited, ...committed].map(({ path }) => path))
  // Choosing a model prepares the task's work, and is not that work.
  paths.delete(WORKERS_FILE)
  const times = [...paths].map((path) => readChangeTime(join(worktree, path)))
  const changedAt = times.reduce((latest, time) => Math.max(latest, time), 0)
  return { files: paths.size, changedAt, isMerging: mergeHead !== undefined }
}

/** Deleting a file changes the time of its folder. */
function readChangeTime(file: string): number {
  return Math.floor(statIfPresent(file)?.mtimeMs ?? readChangeTime(dirname(file)))
}
