import { listIfPresent, statIfPresent, unlessMissing } from '../../base/files/files.ts'
import { foldersAbove, withoutSlash } from '../../base/files/paths.ts'
import type { ViewChange } from '../audit/view-changes.ts'
import { contentOf, isSameItem, readItem } from '../view/items.ts'

/** The changed paths that someone also changed in the worktree after the view was made. */
export function findConflicts(root: string, changes: ViewChange[]): string[] {
  const deleted = new Set(changes.filter(({ after }) => !after).map(({ path }) => path))
  const statOf = (path: string) => statIfPresent(`${root}/${withoutSlash(path)}`)

  /**
   * A symbolic link among a path's folders could send the write outside the grant or the project.
   */
  const wayTo = (path: string) => {
    const obstacle = foldersAbove(path).findLast((folder) => !statOf(folder)?.isDirectory())
    if (obstacle === undefined) return 'open'
    return !statOf(obstacle) || deleted.has(withoutSlash(obstacle)) ? 'new' : 'blocked'
  }
  const willBeEmpty = (folder: string): boolean =>
    listIfPresent(`${root}/${folder}`).every((entry) => {
      const path = `${folder}/${entry.name}`
      return entry.isDirectory() ? willBeEmpty(path) : deleted.has(path)
    })

  const isUntouched = ({ path, before }: ViewChange) => {
    const way = wayTo(path)
    if (way === 'blocked') return false
    const stats = way === 'open' ? statOf(path) : undefined
    if (before) {
      const now =
        stats && unlessMissing(() => readItem(`${root}/${path}`, contentOf(before).length))
      return now !== undefined && isSameItem(before, now)
    }
    return stats === undefined || (stats.isDirectory() && willBeEmpty(path))
  }
  return changes.filter((change) => !isUntouched(change)).map(({ path }) => path)
}
