import { chmodSync, lstatSync, readdirSync, type Stats } from 'node:fs'
import { statIfPresent } from '../../base/files.ts'
import { matchingIgnoreRules } from '../../base/git-queries.ts'
import { isLitter } from '../../base/litter.ts'
import { compareBytes, foldersAbove, sortedByBytes, withoutSlash } from '../../base/paths.ts'
import { type Item, isMisnamed, isSameItem, MISNAMED, readItem } from '../view/items.ts'
import type { View } from '../view/view.ts'
import type { Change } from './judge.ts'
import { isLeaving, isNamedByGrant } from './leavings.ts'

/** A changed file is held in memory until it is applied. */
const LARGEST_CHANGE = 256 * 2 ** 20

export interface ViewChange extends Change {
  before?: Item
  after?: Item
}

/** Compares the stage with what was laid out. Nothing may be running in it any more. */
export async function viewChanges(
  view: View,
): Promise<{ changes: ViewChange[]; dropped: string[] }> {
  const { stage, levels } = view
  const { found, skipped } = walkStage(view)
  const fresh = [...found].filter(([path]) => !stage.items.has(path))
  const leavings = fresh
    .filter(([path, stats]) => isLeaving(path, stats, levels))
    .map(([path]) => path)
  const dropped = new Set([...skipped, ...leavings])
  const undecided = fresh
    .map(([path]) => path)
    .filter((path) => !dropped.has(path) && !isNamedByGrant(path, levels))
  for (const path of await ignoredInWorktree(view.project.root, undecided)) dropped.add(path)

  const changes: ViewChange[] = []
  for (const [path, before] of stage.items) {
    if (!found.has(path)) changes.push({ path, change: 'deleted', before })
  }
  for (const [path, stats] of found) {
    if (dropped.has(path)) continue
    const before = stage.items.get(path)
    const limit = Math.max(LARGEST_CHANGE, before?.kind === 'file' ? before.content.length : 0)
    const after = readStaged(`${stage.path}/${path}`, stats, limit)
    if (!before || !isSameItem(before, after)) changes.push(changeTo(path, before, after))
  }
  changes.sort((left, right) => compareBytes(left.path, right.path))
  return { changes, dropped: sortedByBytes(dropped) }
}

function walkStage({ stage, grant }: View) {
  const writable = grant.entries.filter(({ level }) => level === 'rw').map(({ path }) => path)
  const mustEnter = new Set(
    [...stage.items.keys(), ...writable].filter(isLitter).flatMap(foldersAbove),
  )
  const found = new Map<string, Stats | undefined>()
  const skipped: string[] = []
  const pending = ['']
  for (const folder of pending) {
    // The program may have locked a folder, and an audit must see into all of them.
    chmodSync(`${stage.path}/${folder}`, 0o700)
    const names = readdirSync(`${stage.path}/${folder}`)
    if (isLitter(folder) && !mustEnter.has(folder)) {
      if (names.length > 0) skipped.push(folder)
      continue
    }
    for (const name of names) {
      const file = `${stage.path}/${folder}${name}`
      const stats = isMisnamed(file) ? undefined : lstatSync(file)
      if (stats?.isDirectory()) pending.push(`${folder}${name}/`)
      else found.set(folder + name, stats)
    }
  }
  return { found, skipped }
}

function readStaged(file: string, stats: Stats | undefined, limit: number): Item {
  if (!stats) return { kind: 'special', description: MISNAMED }
  const isLocked = stats.isFile() && (stats.mode & 0o400) === 0
  if (isLocked) chmodSync(file, stats.mode | 0o400)
  const item = readItem(file, limit)
  return item.kind === 'file' ? { ...item, mode: stats.mode & 0o777 } : item
}

function changeTo(path: string, before: Item | undefined, after: Item): ViewChange {
  const change: ViewChange = { path, change: before ? 'modified' : 'added', before, after }
  if (after.kind === 'file') return change
  return { ...change, oddity: after.kind === 'link' ? 'a symbolic link' : after.description }
}

/** By the worktree's own rules, so that a program cannot hide a file by editing its copy of them. */
function ignoredInWorktree(root: string, paths: string[]): Promise<Set<string>> {
  // Git refuses to say anything about a path that leads through a link.
  const isLink = (folder: string) =>
    statIfPresent(`${root}/${withoutSlash(folder)}`)?.isSymbolicLink()
  const links = new Set([...new Set(paths.flatMap(foldersAbove))].filter(isLink))
  const askable = paths.filter((path) => !foldersAbove(path).some((folder) => links.has(folder)))
  return matchingIgnoreRules(root, askable)
}
