import { chmodSync, lstatSync, readdirSync } from 'node:fs'
import type { RefusalFields } from '../../base/errors/refusal.ts'
import { statIfPresent } from '../../base/files/files.ts'
import {
  compareBytes,
  foldersAbove,
  nameOf,
  sortedByBytes,
  withoutSlash,
} from '../../base/files/paths.ts'
import { matchIgnoreRules, matchIgnoreRulesOfCopy } from '../../base/git/ignore-rules.ts'
import { isLitter } from '../../base/ownership/tool-output.ts'
import { packageFolderOf } from '../../kernel/runtime/fixtures.ts'
import { type Item, isMisnamed, isSameItem, MISNAMED, readItem } from '../view/items.ts'
import type { View } from '../view/view.ts'
import { isNewCache } from './caches.ts'
import { excessOf, type Growth, MOST_SEEN } from './excess.ts'
import type { Change } from './judge.ts'
import {
  isFixturePath,
  isLeaving,
  isNamedByGrant,
  isRegular,
  type JudgedFolder,
  type Staged,
} from './leavings.ts'

export interface ViewChange extends Change {
  before?: Item
  after?: Item
}

/** Compares the stage with what was laid out. Nothing may be running in it any more. */
export async function viewChanges(
  view: View,
): Promise<{ changes: ViewChange[]; dropped: string[]; excess?: RefusalFields }> {
  const { stage, levels, fixtures } = view
  const place = { root: stage.path, levels, fixtures }
  const { found, skipped, unseen } = walkStage(view, place)
  // Git ignores generated code, so nothing that a program does to it is a change.
  for (const { path } of view.generated) found.delete(path)
  const fresh = [...found].filter(([path]) => !stage.items.has(path))
  const leavings = fresh
    .filter(([path, stats]) => isLeaving(path, stats, place))
    .map(([path]) => path)
  const dropped = new Set([...skipped, ...leavings])
  const undecided = fresh
    .map(([path]) => path)
    .filter((path) => !dropped.has(path) && !isNamedByGrant(path, levels))
  for (const path of await ignoredInWorktree(view.project.root, undecided)) dropped.add(path)
  for (const path of await ignoredByNewRules(
    view,
    found,
    undecided.filter((each) => !dropped.has(each)),
  ))
    dropped.add(path)
  for (const path of dropped) found.delete(path)
  const growths = [...found].map(([path, stats]) => growthOf(path, stage.items.get(path), stats))
  const excess = excessOf(growths, unseen)

  const changes: ViewChange[] = []
  for (const [path, before] of stage.items) {
    if (!found.has(path)) changes.push({ path, change: 'deleted', before })
  }
  for (const [path, stats] of found) {
    if (excess?.leftOut.has(path)) continue
    const before = stage.items.get(path)
    const after = readStaged(`${stage.path}/${path}`, stats)
    if (!before || !isSameItem(before, after)) changes.push(changeTo(path, before, after))
  }
  changes.sort((left, right) => compareBytes(left.path, right.path))
  return { changes, dropped: excess ? [] : sortedByBytes(dropped), excess: excess?.refusal }
}

function growthOf(path: string, before: Item | undefined, stats: Staged | undefined): Growth {
  const had = before?.kind === 'file' ? before.content.length : 0
  return { path, isNew: !before, bytes: Math.max(0, (stats?.size ?? 0) - had) }
}

function walkStage(view: View, place: JudgedFolder) {
  const { stage } = view
  const isSkipped = skippedFolders(view, place)
  const found = new Map<string, Staged | undefined>()
  const skipped: string[] = []
  const folders = new Set([...stage.items.keys()].flatMap(foldersAbove))
  const isLaidOut = (path: string) => stage.items.has(path) || folders.has(`${path}/`)
  let seen = 0
  let unseen: string | undefined
  const pending = ['']
  for (const folder of pending) {
    // The program may have locked a folder, and an audit must see into all of them.
    chmodSync(`${stage.path}/${folder}`, 0o700)
    const names = readdirSync(`${stage.path}/${folder}`)
    if (isSkipped(folder)) {
      if (names.length > 0) skipped.push(folder)
      continue
    }
    const known = names.filter((name) => isLaidOut(folder + name))
    seen += names.length - known.length
    if (seen > MOST_SEEN) unseen ??= folder
    for (const name of unseen === undefined ? names : known) {
      const file = `${stage.path}/${folder}${name}`
      const stats = isMisnamed(file) ? undefined : lstatSync(file)
      if (stats?.isDirectory()) pending.push(`${folder}${name}/`)
      else found.set(folder + name, stats && { mode: stats.mode, size: stats.size })
    }
  }
  return { found, skipped, unseen }
}

/** Tells the folders that are dropped whole. None holds a file that was laid out or that the grant names. */
function skippedFolders({ stage, levels, project }: View, place: JudgedFolder) {
  const granted = [...stage.items.keys(), ...levels.writablePlaces()]
  const mustEnter = new Set(['', ...granted, ...granted.flatMap(foldersAbove)])
  const mayHoldFixture = (folder: string) =>
    isFixturePath(folder, place) &&
    (levels.takesNewFiles(folder) || place.fixtures.has(packageFolderOf(folder) ?? ''))
  return (folder: string) =>
    !mustEnter.has(folder) &&
    ((isLitter(folder) && !mayHoldFixture(folder)) || isNewCache(stage.path, project.root, folder))
}

function readStaged(file: string, stats: Staged | undefined): Item {
  if (!stats) return { kind: 'special', description: MISNAMED }
  const isLocked = isRegular(stats) && (stats.mode & 0o400) === 0
  if (isLocked) chmodSync(file, stats.mode | 0o400)
  const item = readItem(file)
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
  return matchIgnoreRules(root, askable)
}

/**
 * The new files that the round's own edits to a .gitignore would keep out of the commit. Applied, they
 * would let a check pass on files that the merge then lacks.
 */
async function ignoredByNewRules(
  { project, stage, levels }: View,
  found: Map<string, Staged | undefined>,
  fresh: string[],
): Promise<Set<string>> {
  const isWritable = (path: string) => levels.of(path) === 'rw'
  const hasNewRules = [...found].some(([path, stats]) => {
    if (nameOf(path) !== '.gitignore' || !stats || !isRegular(stats) || !isWritable(path))
      return false
    const before = stage.items.get(path)
    return !before || !isSameItem(before, readStaged(`${stage.path}/${path}`, stats))
  })
  // Git would wait for ever on a FIFO in a .gitignore's place, and such a round is refused anyway.
  const hasOddity = [...found].some(
    ([path, stats]) => nameOf(path) === '.gitignore' && !(stats && isRegular(stats)),
  )
  if (!hasNewRules || hasOddity) return new Set()
  return matchIgnoreRulesOfCopy(project.gitFolder, stage.path, fresh.filter(isWritable))
}
