import { requireCommit } from '../base/git/queries.ts'
import { git } from '../base/git/run.ts'
import type { Project } from '../base/project/project.ts'

/** Where a task's own change begins. What it has merged in from the primary branch is not its own. */
export async function ownBase({ root, primary }: Project, baseCommit: string): Promise<string> {
  // Given three commits, Git finds the last that the first shares with either of the others.
  return git(root, ['merge-base', 'HEAD', baseCommit, await requireCommit(primary, 'HEAD')])
}
