import { lock } from '../../base/locks/lock.ts'
import { STOP_SIGNALS } from '../../base/process/cancellation.ts'
import { requireProject } from '../../base/project/project.ts'
import { loadConfiguration } from '../load/configuration.ts'
import { WorktreeTree } from '../load/worktree-tree.ts'

/** Runs `edit` as the only command that edits this worktree's Specs. */
export async function exclusively<Value>(root: string, edit: () => Promise<Value>): Promise<Value> {
  // A project without Specs is told so before a folder is made for the lock.
  await loadConfiguration(new WorktreeTree(root))
  using _lock = await lockSpecs(root)
  const stopTrapping = () => {
    for (const signal of STOP_SIGNALS) process.off(signal, raiseAgain)
  }
  // A handler runs only between synchronous steps, so a signal cannot stop an edit between two renames.
  const raiseAgain = (signal: NodeJS.Signals) => {
    stopTrapping()
    process.kill(process.pid, signal)
  }
  for (const signal of STOP_SIGNALS) process.on(signal, raiseAgain)
  try {
    return await edit()
  } finally {
    stopTrapping()
  }
}

function lockSpecs(root: string) {
  // Each worktree has Specs of its own, and a sandboxed shell cannot write the primary checkout.
  const worktree = { ...requireProject(root), primary: root }
  const holder = 'a command that edits the Specs'
  return lock(worktree, 'specs', { holder, waitSeconds: 0, busy: 'specs_busy' })
}
