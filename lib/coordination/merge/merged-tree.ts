/** Works out what a merge would hold. The dry run and the real merge both use this, so they agree. */

import { diffIndex, type TrackedChange } from '../../base/git/diff.ts'
import { writeTree } from '../../base/git/staging.ts'
import { TrialMerge } from '../../base/git/trial-merge.ts'
import type { Project } from '../../base/project/project.ts'
import { findTop, toProjectPath } from '../../base/project/subfolder.ts'
import { resolveAdditions } from './conflicts/resolve.ts'
import { resolveSubmodules } from './conflicts/submodules.ts'
import { borrowFromPrimary } from './ignored-files.ts'

export interface MergedTree {
  /** Absent if conflicts remain. In a dry run, the repository does not have this object. */
  tree?: string
  /** How it differs from the commit that is merged into, by paths from the top of the repository. */
  changes: TrackedChange[]
  /** The paths that a person has to resolve. */
  conflicts: string[]
  /** The paths whose conflicts were resolved by keeping what both sides added. */
  combined: string[]
}

/** `checkouts` are the worktrees that may have a clone of a submodule. */
export async function computeMergedTree(
  project: Project,
  into: string,
  commit: string,
  { isDryRun, checkouts }: { isDryRun: boolean; checkouts: string[] },
): Promise<MergedTree> {
  using trial = new TrialMerge(project, { keepsObjects: !isDryRun })
  const reported = await trial.merge(into, commit, (folder) =>
    borrowFromPrimary(project, folder + `/${trial.prefix}`.slice(0, -1)),
  )
  const found = await resolveSubmodules(trial, reported, checkouts.map(findTop))
  const inProject = (path: string) => toProjectPath(trial.prefix, path)
  const combined = (await resolveAdditions(trial, found)).map(inProject)
  const conflicts = found
    .map(({ path }) => inProject(path))
    .filter((path) => !combined.includes(path))
  if (conflicts.length > 0) return { changes: [], conflicts, combined }
  const [tree, changes] = await Promise.all([writeTree(trial.repo), diffIndex(trial.repo, into)])
  return { tree, changes, conflicts, combined }
}
