/**
 * Keeps a task's worktree from being removed under a command that does not take the workspace lock.
 * Any number of such commands share this lock, and the end of the task takes it alone.
 */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { lockExisting } from '../../base/locks/lock-existing.ts'
import type { LockOptions } from '../../base/locks/open-locked.ts'
import type { Project } from '../../base/project/project.ts'
import { BINDING } from '../records/binding.ts'

/** Refuses at once if the task is ending, since the command's work would have nowhere to go. */
export async function useWorktree({ root }: Project): Promise<Disposable | undefined> {
  const isTaskWorktree = () => existsSync(join(root, BINDING))
  if (!isTaskWorktree()) return undefined
  const held = await lockExisting(root, { shared: true, waitSeconds: 0 })
  if (held && isTaskWorktree()) return held
  held?.[Symbol.dispose]()
  throw new Refusal({
    code: 'workspace_busy',
    reason: 'environment',
    detail: `the task of the worktree ${root} is being merged, published, synced or closed`,
    remedy: 'If the task is still open afterwards, run the command again.',
  })
}

/** Waits for every command that `useWorktree` let in, and keeps new ones out. */
export async function lockOutWorktreeUsers(
  worktree: string,
  { waitSeconds, signal }: LockOptions,
): Promise<Disposable> {
  const held = await lockExisting(worktree, { waitSeconds, signal })
  if (held) return held
  throw new Refusal({
    code: 'workspace_busy',
    reason: 'environment',
    explanation: 'running work is never interrupted',
    detail: `concorde sandbox, check or run-worker is still running in ${worktree}; waited ${waitSeconds} s`,
    remedy: 'Run the command again when that has ended, or with a longer --wait.',
  })
}
