import type { Binding } from '#schemas/binding'
import { findLastSharedCommit } from '../../base/git/revisions.ts'
import type { Project } from '../../base/project/project.ts'
import { findTargetHead } from '../../kernel/primary/target.ts'

/**
 * Finds the commit where the task's own change begins, leaving out what it merged in from the
 * branch that it will be merged into.
 */
export async function findTaskBase(
  project: Project,
  { workspace, base_commit }: Pick<Binding, 'workspace' | 'base_commit'>,
): Promise<string> {
  const target = await findTargetHead(project, workspace)
  return findLastSharedCommit(project.root, 'HEAD', [base_commit, target])
}
