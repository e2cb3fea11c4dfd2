import { join } from 'node:path'
import { isWithin } from '../../base/files/paths.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import type { Project } from '../../base/project/project.ts'
import { type Mount, readOnly } from '../sandbox/mounts.ts'
import { holdsPackages, nodeModulesMounts } from './node-modules.ts'
import type { RuntimePath } from './paths.ts'

/** Mounts each runtime path into the worktree. Its mount point must be there already. */
export function runtimeMounts(project: Project, runtime: RuntimePath[], scratch: Scratch): Mount[] {
  return runtime.flatMap((each) =>
    holdsPackages(each)
      ? nodeModulesMounts(project, each, scratch)
      : [readOnly(each.source, join(project.root, each.path))],
  )
}

/**
 * Stands in for the primary checkout with links into the worktree. What was installed there names
 * it by absolute path (a script's first line, an editable install) and must find the code under test.
 */
export function primaryCheckoutLinks({ root, primary }: Project, topLevelNames: string[]): Mount[] {
  if (isWithin(primary, root)) return []
  return topLevelNames
    .filter((name) => name !== '.git')
    .map((name) => ({ kind: 'link', at: join(primary, name), target: join(root, name) }))
}
