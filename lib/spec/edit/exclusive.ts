import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { STOP_SIGNALS } from '../../base/process/cancellation.ts'
import { shellCommand } from '../../base/text/text.ts'
import { loadConfiguration } from '../load/configuration.ts'
import { WorktreeTree } from '../load/worktree-tree.ts'

const MARKER = '.concorde/specs.lock'

/**
 * Runs `edit` as the only editor of a worktree's Specs. Like Git's index.lock, the lock is a file
 * that only one process can create, which needs nothing of the kernel part or of Linux.
 */
export async function exclusively<Value>(root: string, edit: () => Promise<Value>): Promise<Value> {
  // A project without Specs is told so, and not that the marker has no folder.
  await loadConfiguration(new WorktreeTree(root))
  const marker = join(root, MARKER)
  claim(marker)
  const release = () => {
    rmSync(marker, { force: true })
    for (const signal of STOP_SIGNALS) process.off(signal, releaseAndEnd)
  }
  // A handler runs only between synchronous steps, so no signal can part the renames of an edit.
  const releaseAndEnd = (signal: NodeJS.Signals) => {
    release()
    process.kill(process.pid, signal)
  }
  for (const signal of STOP_SIGNALS) process.on(signal, releaseAndEnd)
  try {
    return await edit()
  } finally {
    release()
  }
}

function claim(marker: string): void {
  try {
    writeFileSync(marker, '', { flag: 'wx' })
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error
    throw new Refusal({
      code: 'specs_busy',
      reason: 'environment',
      detail: 'another command is editing the Specs of this worktree',
      remedy: `Try again when it has ended. If none is running: ${shellCommand(['rm', marker])}`,
      location: { path: MARKER },
    })
  }
}
