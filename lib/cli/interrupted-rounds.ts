import { existsSync } from 'node:fs'
import { asRefusal } from '../base/errors/refusal.ts'
import { listOtherWorktrees } from '../base/git/worktrees.ts'
import { applyFolderOf } from '../base/project/apply-folder.ts'
import { findProject } from '../base/project/project.ts'
import { loadCommand } from './load.ts'
import { print } from './output.ts'

/**
 * Runs before every command, so that none sees a worktree to which half of a round was applied. A
 * failure is only reported: `doctor` and `status` must still run.
 */
export async function recoverInterruptedRounds(folder: string): Promise<void> {
  for (const root of findInterruptedWorktrees(folder)) {
    try {
      const { message } = await loadCommand('sandbox').invoke({ root, recover: true })
      print({ message })
    } catch (error) {
      print({ message: `A round in ${root} is half applied: ${asRefusal(error).message}` })
    }
  }
}

function findInterruptedWorktrees(folder: string): string[] {
  try {
    const project = findProject(folder)
    if (!project) return []
    // Commands in the primary checkout report on, merge and close the tasks' worktrees.
    const others = project.root === project.primary ? listOtherWorktrees(project) : []
    return [project.root, ...others].filter((root) => existsSync(applyFolderOf(root)))
  } catch {
    // The command itself reports a repository that cannot be read.
    return []
  }
}
