import { join } from 'node:path'
import { findBranchCommit } from '../../base/git/refs.ts'
import { requireCommit } from '../../base/git/revisions.ts'
import type { Project } from '../../base/project/project.ts'
import { statePath } from '../../base/project/state-folders.ts'
import { readUncheckedRecord } from './lock.ts'

/** The head of the branch that a task will be merged into. Without one on record, the primary checkout's. */
export async function findTargetHead(project: Project, task: string): Promise<string> {
  const branch = readUncheckedRecord(join(statePath(project, 'tasks'), task))?.target_branch
  const head = branch && (await findBranchCommit(project.primary, branch))
  return head || requireCommit(project.primary, 'HEAD')
}
