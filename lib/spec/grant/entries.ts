import type { GrantEntry, Level } from '#schemas/grant'
import { covers } from '../../base/coverage.ts'
import { Levels, RANK } from '../../base/levels.ts'
import { isDirectoryEntry, sortedByBytes } from '../../base/paths.ts'
import { installedFiles } from '../load/configuration.ts'
import { grantedPaths, sharesOf, WRITTEN } from './sets.ts'
import { refuseSharedFiles } from './shared-files.ts'
import type { Task } from './task.ts'

/** Each path of the task's sets at its highest level, sorted. */
export async function grantEntries(task: Task): Promise<GrantEntry[]> {
  const { specs, bound } = task
  const levels = new Map<string, Level>()
  const writable: string[] = []
  for (const share of sharesOf(task)) {
    const { modules, holding, level } = share
    const written = modules.flatMap((module) => WRITTEN[holding](module, task))
    for (const path of await grantedPaths(task, share, written)) {
      if (RANK[level] <= RANK[levels.get(path) ?? 'none']) continue
      levels.set(path, level)
      if (level === 'rw') writable.push(path)
    }
  }
  const ignored = await ignoredExactEntries(task)
  refuseSharedFiles(specs, bound, writable, ignored)

  const scope = new Levels(writable.map((path) => ({ path, level: 'rw' })))
  const guarded = installedFiles(specs.tree).owned.filter((path) => scope.of(path) === 'rw')
  for (const path of guarded) levels.set(path, 'ro')

  const entries = sortedByBytes(levels.keys()).map((path) => ({
    path,
    level: levels.get(path) as Level,
  }))
  // Only its exact entry keeps an installed file read-only inside a writable directory.
  return withoutCovered(entries, new Set([...guarded, ...ignored]))
}

/** A directory entry does not cover what Git ignores, so an exact entry for that stands alone. */
function ignoredExactEntries({ specs, bound, policy }: Task): Promise<Set<string>> {
  const modules = policy.projectCode ? [...specs.modules.values()] : bound
  const written = modules.flatMap(({ entries, externals }) => [...entries, ...externals])
  return specs.tree.ignored(written.filter((path) => !isDirectoryEntry(path)))
}

/** Drops each exact path, but those to `keep`, that a directory of at least its level covers. */
function withoutCovered(sorted: GrantEntry[], keep: Set<string>): GrantEntry[] {
  // In sorted order, all that lies in a directory follows it directly.
  let above: GrantEntry[] = []
  return sorted.filter((entry) => {
    const { path, level } = entry
    if (above.length > 0) above = above.filter((folder) => path.startsWith(folder.path))
    if (isDirectoryEntry(path)) {
      above.push(entry)
      return true
    }
    const isCovered = above.some(
      (folder) => RANK[folder.level] >= RANK[level] && covers(folder.path, path),
    )
    return !isCovered || keep.has(path)
  })
}
