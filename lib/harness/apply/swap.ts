/**
 * Moves a round's files into the worktree, and out again. No step overwrites a file: the old one is
 * moved out, and the new one is moved in only if the name is still free.
 */
import * as fs from 'node:fs'
import { dirname } from 'node:path'
import type { JournalEntry } from '#schemas/apply-journal'
import { isLinked, replaceFile, statIfPresent } from '../../base/files/files.ts'
import { sortedByBytes, withoutSlash } from '../../base/files/paths.ts'
import type { ViewChange } from '../audit/view-changes.ts'
import { type Journal, readFingerprint } from './journal.ts'
import { findOpenForWriting } from './open-files.ts'

/** How a call fails because someone has just created, removed or filled the path. */
const CHANGED_MEANWHILE = ['ENOENT', 'EEXIST', 'ENOTDIR', 'ENOTEMPTY']

/** A full disk shows here, while the worktree is still untouched. */
export function writeNewFiles(journal: Journal, changes: ViewChange[]): void {
  for (const [index, entry] of journal.record.entries.entries()) {
    const after = changes[index]?.after
    if (after?.kind === 'file') replaceFile(journal.newFile(entry), after.content, after.mode)
  }
}

/** Returns the paths that someone else was changing. If there are any, the swap must be undone. */
export function swapFiles(journal: Journal): string[] {
  const { entries } = journal.record
  // Deletions come first, so that no file is written through a link that is being deleted.
  for (const entry of entries.toSorted((a, b) => +Boolean(a.after) - +Boolean(b.after))) {
    const file = journal.inWorktree(entry)
    const isSwapped = unlessChangedMeanwhile(() => {
      if (entry.before) moveWithFolders(file, journal.oldFile(entry))
      else if (statIfPresent(file)?.isDirectory()) removeEmptyTree(file)
      return !entry.after || moveIfFree(journal.newFile(entry), file)
    })
    if (!isSwapped) return [entry.path]
  }
  const replaced = entries.filter(({ before }) => before)
  return findEdited(replaced, (entry) => journal.oldFile(entry), 'before').map(({ path }) => path)
}

/**
 * Undoes any part of `swapFiles`, and may itself be killed and run again. A file that someone has
 * saved since stays in the worktree. Its old version then stays with the journal.
 */
export function unswapFiles(journal: Journal): void {
  const { entries, new_folders } = journal.record
  const written = entries.filter(({ after }) => after)
  for (const entry of written) {
    const [file, newFile] = [journal.inWorktree(entry), journal.newFile(entry)]
    if (isSameFile(file, newFile)) fs.unlinkSync(newFile)
    const isInWorktree = !statIfPresent(newFile) && readFingerprint(file) === entry.after
    if (isInWorktree) unlessChangedMeanwhile(() => moveWithFolders(file, newFile))
  }
  const takenOut = written.filter((entry) => statIfPresent(journal.newFile(entry)))
  for (const entry of findEdited(takenOut, (each) => journal.newFile(each), 'after')) {
    moveIfFree(journal.newFile(entry), journal.inWorktree(entry))
  }
  removeEmptyFolders(journal.project.root, new_folders)
  for (const entry of entries.filter(({ before }) => before)) {
    const oldFile = journal.oldFile(entry)
    if (statIfPresent(oldFile)) moveIfFree(oldFile, journal.inWorktree(entry))
  }
}

/** Removes those of `folders` that are empty, the deepest first. */
export function removeEmptyFolders(root: string, folders: string[]): void {
  for (const path of sortedByBytes(folders).reverse()) {
    const folder = `${root}/${withoutSlash(path)}`
    try {
      if (!isLinked(folder)) fs.rmdirSync(folder)
    } catch {
      // It holds other files, or may not be removed. Git sees no empty folder either way.
    }
  }
}

/**
 * The entries whose file, now out of the worktree, was edited or still may be. Nobody can open such
 * a file by its old name any more, so every edit is either in it or comes from a file that is open.
 */
function findEdited(
  entries: JournalEntry[],
  fileOf: (entry: JournalEntry) => string,
  side: 'before' | 'after',
): JournalEntry[] {
  const open = findOpenForWriting(new Set(entries.map(fileOf)))
  return entries.filter(
    (entry) => open.has(fileOf(entry)) || readFingerprint(fileOf(entry)) !== entry[side],
  )
}

/** Moves a file unless `to` exists. A hard link tests and takes the name in one step. */
function moveIfFree(from: string, to: string): boolean {
  return unlessChangedMeanwhile(() => {
    fs.mkdirSync(dirname(to), { recursive: true })
    try {
      fs.linkSync(from, to)
    } catch {
      // Some file systems have no hard links, and Linux allows none to another user's file.
      if (!statIfPresent(to)) return fs.renameSync(from, to)
      // A killed command may have made the link already.
      if (!isSameFile(from, to)) return false
    }
    fs.unlinkSync(from)
  })
}

function moveWithFolders(from: string, to: string): void {
  fs.mkdirSync(dirname(to), { recursive: true })
  fs.renameSync(from, to)
}

/** Fails if there is a file anywhere below `folder`. */
function removeEmptyTree(folder: string): void {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) removeEmptyTree(`${folder}/${entry.name}`)
  }
  fs.rmdirSync(folder)
}

function isSameFile(left: string, right: string): boolean {
  if (!statIfPresent(left) || !statIfPresent(right)) return false
  const [a, b] = [left, right].map((file) => fs.lstatSync(file, { bigint: true }))
  return a?.ino === b?.ino && a?.dev === b?.dev
}

/** Whether `step` worked: it did not return false, and nobody changed its paths under it. */
function unlessChangedMeanwhile(step: () => unknown): boolean {
  try {
    return step() !== false
  } catch (error) {
    if (CHANGED_MEANWHILE.includes((error as NodeJS.ErrnoException).code ?? '')) return false
    throw error
  }
}
