import { findLastSharedCommit, requireCommit } from '../../base/git/revisions.ts'
import type { Project } from '../../base/project/project.ts'

/** Where a task's own change begins. What it has merged in from the primary branch is not its own. */
export async function findTaskBase(
  { root, primary }: Project,
  baseCommit: string,
): Promise<string> {
  return findLastSharedCommit(root, 'HEAD', [baseCommit, await requireCommit(primary, 'HEAD')])
}
