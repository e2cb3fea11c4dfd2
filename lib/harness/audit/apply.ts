import { existsSync, readdirSync, renameSync, rmdirSync, rmSync, unlinkSync } from 'node:fs'
import { statIfPresent } from '../../base/files/files.ts'
import { foldersAbove, parentOf, withoutSlash } from '../../base/files/paths.ts'
import { type NewFile, prepareFiles } from '../../base/files/write-together.ts'
import { isSameItem, readItem } from '../view/items.ts'
import type { ViewChange } from './view-changes.ts'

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
    readdirSync(`${root}/${folder}`, { withFileTypes: true }).every((entry) => {
      const path = `${folder}/${entry.name}`
      return entry.isDirectory() ? willBeEmpty(path) : deleted.has(path)
    })

  const isUntouched = ({ path, before }: ViewChange) => {
    const way = wayTo(path)
    if (way === 'blocked') return false
    const stats = way === 'open' ? statOf(path) : undefined
    if (before) return stats !== undefined && isSameItem(before, readItem(`${root}/${path}`))
    return stats === undefined || (stats.isDirectory() && willBeEmpty(path))
  }
  return changes.filter((change) => !isUntouched(change)).map(({ path }) => path)
}

/**
 * Writes the changes to the worktree. A folder that they empty is removed if it is also gone from
 * `stage`.
 */
export function applyChanges(root: string, stage: string, changes: ViewChange[]): void {
  const files = changes.flatMap(({ path, after }) =>
    after?.kind === 'file' ? [{ path, ...after }] : [],
  )
  const deleted = changes.filter(({ after }) => !after).map(({ path }) => path)
  const putInPlace = deleteAndPrepare(root, deleted, files)
  for (const { path } of files) {
    const isFolder = statIfPresent(`${root}/${path}`)?.isDirectory()
    if (isFolder) rmSync(`${root}/${path}`, { recursive: true })
  }
  putInPlace()

  for (const folder of deleted.flatMap(foldersAbove)) {
    const real = `${root}/${withoutSlash(folder)}`
    const isEmpty = statIfPresent(real)?.isDirectory() && readdirSync(real).length === 0
    if (isEmpty && !existsSync(`${stage}/${folder}`)) rmdirSync(real)
  }
}

/**
 * Does every step that can fail, and rolls back on failure. Returns the function that finishes the
 * change. Deleted paths are moved aside first, so that no new file is written through a link that
 * is being deleted.
 */
function deleteAndPrepare(root: string, deleted: string[], files: NewFile[]): () => void {
  const setAside = new Map<string, string>()
  let putInPlace: () => void
  try {
    for (const [index, path] of deleted.entries()) {
      const aside = `${root}/${parentOf(path)}.concorde-deleted-${process.pid}-${index}`
      renameSync(`${root}/${path}`, aside)
      setAside.set(aside, `${root}/${path}`)
    }
    putInPlace = prepareFiles(root, files)
  } catch (error) {
    for (const [aside, file] of setAside) renameSync(aside, file)
    throw error
  }
  for (const aside of setAside.keys()) unlinkSync(aside)
  return putInPlace
}
