import { chmodSync, lstatSync, readdirSync } from 'node:fs'
import { groupBy } from '../../base/collections.ts'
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
import { hasToolOutputName } from '../../base/ownership/tool-output.ts'
import { packageFolderOf } from '../../kernel/runtime/fixtures.ts'
import {
  contentOf,
  hasNonUtf8Name,
  type Item,
  isSameItem,
  NON_UTF8_NAME,
  readItem,
} from '../view/items.ts'
import type { View } from '../view/view.ts'
import { isNewCache } from './caches.ts'
import { checkSizeLimits, type Growth, MAX_SCANNED } from './size-limits.ts'
import {
  type AuditedFolder,
  type FileStats,
  isFixturePath,
  isNamedByGrant,
  isRegular,
  isToolOutput,
} from './tool-output.ts'
import type { Change } from './violations.ts'

export interface ViewChange extends Change {
  before?: Item
  after?: Item
}

export interface ViewChanges {
  changes: ViewChange[]
  dropped: string[]
  /** The dropped files that are as large as a deleted one, and so may be that file under a new name. */
  droppedCopies: string[]
  sizeRefusal?: RefusalFields
}

/**
 * Compares the stage with its state before the program ran. Call it only after the program has
 * ended.
 */
export async function findViewChanges(view: View): Promise<ViewChanges> {
  const { stage, levels, fixtures } = view
  const audited = { root: stage.path, levels, fixtures }
  const { found, skipped, stoppedIn } = walkStage(view, audited)
  // Git ignores generated code, so nothing that a program does to it is a change.
  for (const { path } of view.generated) found.delete(path)
  const added = [...found].filter(([path]) => !stage.items.has(path))
  const toolOutput = added
    .filter(([path, stats]) => isToolOutput(path, stats, audited))
    .map(([path]) => path)
  const dropped = new Set([...skipped, ...toolOutput])
  const undecided = added
    .map(([path]) => path)
    .filter((path) => !dropped.has(path) && !isNamedByGrant(path, levels))
  for (const path of await findIgnoredInWorktree(view.project.root, undecided)) dropped.add(path)
  for (const path of await findIgnoredByNewRules(
    view,
    found,
    undecided.filter((each) => !dropped.has(each)),
  ))
    dropped.add(path)
  for (const path of dropped) found.delete(path)
  const changes: ViewChange[] = []
  for (const [path, before] of stage.items) {
    if (!found.has(path)) changes.push({ path, change: 'deleted', before })
  }
  const deletedBySize = groupBy(changes, ({ before }) => before && contentOf(before).length)
  const droppedCopies = added
    .filter(([path, stats]) => dropped.has(path) && stats && deletedBySize.has(stats.size))
    .map(([path]) => path)
  const growths = [...found].map(([path, stats]) => {
    // A new file as large as a deleted one counts as that file, so that a move adds nothing.
    const before = stage.items.get(path) ?? (stats && deletedBySize.get(stats.size)?.pop()?.before)
    return growthOf(path, before, stats)
  })
  const exceeded = checkSizeLimits(growths, stoppedIn)

  for (const [path, stats] of found) {
    if (exceeded?.leftOut.has(path)) continue
    const before = stage.items.get(path)
    const after = readStaged(`${stage.path}/${path}`, stats)
    if (!before || !isSameItem(before, after)) changes.push(changeTo(path, before, after))
  }
  changes.sort((left, right) => compareBytes(left.path, right.path))
  return {
    changes,
    dropped: exceeded ? [] : sortedByBytes(dropped),
    droppedCopies,
    sizeRefusal: exceeded?.refusal,
  }
}

function growthOf(path: string, before: Item | undefined, stats: FileStats | undefined): Growth {
  const had = before?.kind === 'file' ? before.content.length : 0
  return { path, isNew: !before, bytes: Math.max(0, (stats?.size ?? 0) - had) }
}

function walkStage(view: View, audited: AuditedFolder) {
  const { stage } = view
  const isSkipped = createSkipTest(view, audited)
  const found = new Map<string, FileStats | undefined>()
  const skipped: string[] = []
  const folders = new Set([...stage.items.keys()].flatMap(foldersAbove))
  const isLaidOut = (path: string) => stage.items.has(path) || folders.has(`${path}/`)
  let seen = 0
  let stoppedIn: string | undefined
  const pending = ['']
  for (const folder of pending) {
    // The program may have removed a folder's permissions, and the audit must read every folder.
    chmodSync(`${stage.path}/${folder}`, 0o700)
    const names = readdirSync(`${stage.path}/${folder}`)
    if (isSkipped(folder)) {
      if (names.length > 0) skipped.push(folder)
      continue
    }
    const known = names.filter((name) => isLaidOut(folder + name))
    seen += names.length - known.length
    if (seen > MAX_SCANNED) stoppedIn ??= folder
    for (const name of stoppedIn === undefined ? names : known) {
      const file = `${stage.path}/${folder}${name}`
      const stats = hasNonUtf8Name(file) ? undefined : lstatSync(file)
      if (stats?.isDirectory()) pending.push(`${folder}${name}/`)
      else found.set(folder + name, stats && { mode: stats.mode, size: stats.size })
    }
  }
  return { found, skipped, stoppedIn }
}

/**
 * Returns a test for folders that are dropped unread. A folder with a copied or granted file is
 * never skipped.
 */
function createSkipTest({ stage, levels, project }: View, audited: AuditedFolder) {
  const granted = [...stage.items.keys(), ...levels.writablePlaces()]
  const mustEnter = new Set(['', ...granted, ...granted.flatMap(foldersAbove)])
  const mayHoldFixture = (folder: string) =>
    isFixturePath(folder, audited) &&
    (levels.takesNewFiles(folder) || audited.fixtures.has(packageFolderOf(folder) ?? ''))
  return (folder: string) =>
    !mustEnter.has(folder) &&
    ((hasToolOutputName(folder) && !mayHoldFixture(folder)) ||
      isNewCache(stage.path, project.root, folder))
}

function readStaged(file: string, stats: FileStats | undefined): Item {
  if (!stats) return { kind: 'special', description: NON_UTF8_NAME }
  const isLocked = isRegular(stats) && (stats.mode & 0o400) === 0
  if (isLocked) chmodSync(file, stats.mode | 0o400)
  const item = readItem(file)
  return item.kind === 'file' ? { ...item, mode: stats.mode & 0o777 } : item
}

function changeTo(path: string, before: Item | undefined, after: Item): ViewChange {
  const change: ViewChange = { path, change: before ? 'modified' : 'added', before, after }
  if (after.kind === 'file') return change
  return { ...change, specialKind: after.kind === 'link' ? 'a symbolic link' : after.description }
}

/**
 * Uses the worktree's .gitignore files, so that a program cannot hide a file by editing its own
 * copies.
 */
function findIgnoredInWorktree(root: string, paths: string[]): Promise<Set<string>> {
  // Git refuses to say anything about a path that leads through a link.
  const isLink = (folder: string) =>
    statIfPresent(`${root}/${withoutSlash(folder)}`)?.isSymbolicLink()
  const links = new Set([...new Set(paths.flatMap(foldersAbove))].filter(isLink))
  const askable = paths.filter((path) => !foldersAbove(path).some((folder) => links.has(folder)))
  return matchIgnoreRules(root, askable)
}

/**
 * The new files that are ignored only because the round edited a .gitignore. They are dropped, or a
 * check could pass with files that never get committed.
 */
async function findIgnoredByNewRules(
  { project, stage, levels }: View,
  found: Map<string, FileStats | undefined>,
  added: string[],
): Promise<Set<string>> {
  const isWritable = (path: string) => levels.of(path) === 'rw'
  const hasNewRules = [...found].some(([path, stats]) => {
    if (nameOf(path) !== '.gitignore' || !stats || !isRegular(stats) || !isWritable(path))
      return false
    const before = stage.items.get(path)
    return !before || !isSameItem(before, readStaged(`${stage.path}/${path}`, stats))
  })
  // Git would block on a .gitignore that is a FIFO, and such a round is refused anyway.
  const hasSpecialFile = [...found].some(
    ([path, stats]) => nameOf(path) === '.gitignore' && !(stats && isRegular(stats)),
  )
  if (!hasNewRules || hasSpecialFile) return new Set()
  return matchIgnoreRulesOfCopy(project.gitFolder, stage.path, added.filter(isWritable))
}
