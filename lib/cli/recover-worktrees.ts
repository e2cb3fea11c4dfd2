import { existsSync } from 'node:fs'
import { asRefusal } from '../base/errors/refusal.ts'
import { listOtherWorktrees } from '../base/git/worktrees.ts'
import { forgetAnswers } from '../base/memory/answers.ts'
import { applyFolderOf } from '../base/project/apply-folder.ts'
import { editJournalOf } from '../base/project/edit-journal.ts'
import { sparsePatternsFile } from '../base/project/git-folders.ts'
import { findProject, type Project } from '../base/project/project.ts'
import { loadCommand } from './load.ts'
import { print } from './output.ts'

/**
 * Runs before every command, so that none sees a worktree that a sparse checkout has deleted, or to
 * which half of a round or of an edit to the Specs was applied.
 * A failure is only reported: `doctor` and `status` must still run.
 */
export async function recoverWorktrees(folder: string): Promise<void> {
  const { project, interrupted = [] } = findInterruptedWorktrees(folder)
  try {
    if (project && existsSync(sparsePatternsFile(project.primary))) {
      const { recoverSparseWorktrees } = await import('../base/recovery/sparse-worktrees.ts')
      const message = await recoverSparseWorktrees(project)
      if (message) print({ message })
    }
  } catch (error) {
    print({ message: `The task worktrees could not be restored: ${asRefusal(error).message}` })
  }
  try {
    if (project && existsSync(editJournalOf(project.root))) {
      const { recoverInterruptedEdit } = await import('../base/recovery/interrupted-edit.ts')
      const message = await recoverInterruptedEdit(project)
      if (message) print({ message })
    }
  } catch (error) {
    const { locatedDetail, fields } = asRefusal(error)
    print({
      message: `An edit of the Specs may be half written: ${locatedDetail}. ${fields.remedy}`,
    })
  }
  for (const root of interrupted) {
    try {
      const { message } = await loadCommand('sandbox').invoke({ root, recover: true })
      forgetAnswers()
      print({ message })
    } catch (error) {
      print({ message: `A round in ${root} is half applied: ${asRefusal(error).message}` })
    }
  }
}

function findInterruptedWorktrees(folder: string): { project?: Project; interrupted?: string[] } {
  try {
    const project = findProject(folder)
    if (!project) return {}
    // Commands in the primary checkout report on, merge and close the tasks' worktrees.
    const others = project.root === project.primary ? listOtherWorktrees(project) : []
    const interrupted = [project.root, ...others].filter((root) => existsSync(applyFolderOf(root)))
    return { project, interrupted }
  } catch {
    // The command itself reports a repository that cannot be read.
    return {}
  }
}
