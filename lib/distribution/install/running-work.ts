import { basename, dirname } from 'node:path'
import type { TaskRecord } from '#schemas/task'
import { evidence, Refusal } from '../../base/errors/refusal.ts'
import { listIfPresent } from '../../base/files/files.ts'
import { findLockHolder, lockFile } from '../../base/locks/holders.ts'
import type { Project } from '../../base/project/project.ts'
import { recordFolders } from '../../base/project/state-folders.ts'
import { listed } from '../../base/text/text.ts'
import { lockPrimary, readUncheckedRecord } from '../../kernel/primary/lock.ts'
import type { Installed } from './receipt.ts'

const MERGE_WAIT_SECONDS = 10

/** Refuses if a run is in progress. Otherwise holds the merge lock until the result is disposed of. */
export async function lockOutMerges(project: Project, { parts }: Installed, holder: string) {
  // The Spec tools alone run no workers, and merge nothing.
  if (!parts.includes('kernel')) return undefined
  requireNoRuns(project)
  return lockPrimary(project, { holder, waitSeconds: MERGE_WAIT_SECONDS })
}

/** A run loads each step's code as it gets there, so it must not see that code replaced. */
export function requireNoRuns(project: Project): void {
  const runs = listIfPresent(dirname(lockFile(project, 'runs/any')))
    .map(({ name }) => basename(name, '.lock'))
    .flatMap((id) => {
      const holder = findLockHolder(project, `runs/${id}`)
      return holder ? evidence('run', id, holder.holder) : []
    })
  if (runs.length === 0) return
  throw new Refusal({
    code: 'concorde_busy',
    reason: 'environment',
    explanation: 'running work is never interrupted',
    detail: `these runs are in progress: ${listed(runs.map(({ ref, detail }) => `${ref} (${detail})`))}`,
    evidence: runs,
    remedy: 'Run the command again when they have ended.',
  })
}

export function listOpenTasks(project: Project): TaskRecord[] {
  return recordFolders(project, 'tasks').flatMap((folder) => readUncheckedRecord(folder) ?? [])
}
