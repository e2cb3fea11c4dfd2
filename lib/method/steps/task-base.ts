import { findLastSharedCommit, requireCommit } from '../../base/git/revisions.ts'
import type { Project } from '../../base/project/project.ts'

/**
 * Finds the commit where the task's own change begins, leaving out what it merged in from the
 * primary branch.
 */
export async function findTaskBase(
  { root, primary }: Project,
  baseCommit: string,
): Promise<string> {
  return findLastSharedCommit(root, 'HEAD', [baseCommit, await requireCommit(primary, 'HEAD')])
}
