/** Writes a round's changes to the worktree, all or none of them, even if the process is killed. */

import { setImmediate as nextTurn } from 'node:timers/promises'
import { asRefusal, type Refusal } from '../../base/errors/refusal.ts'
import { digest } from '../../base/files/digest.ts'
import { unlessMissing } from '../../base/files/files.ts'
import { Scratch } from '../../base/files/scratch.ts'
import { lock } from '../../base/locks/lock.ts'
import { forgetAnswers } from '../../base/memory/answers.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { applyFolderOf } from '../../base/project/apply-folder.ts'
import type { Project } from '../../base/project/project.ts'
import { print } from '../../cli/output.ts'
import { tryBackUpRunCopies } from '../../kernel/kept/backups.ts'
import type { ViewChange } from '../audit/view-changes.ts'
import { readOwnItem } from '../view/items.ts'
import type { View } from '../view/view.ts'
import { applyCommand } from './apply-command.ts'
import { findConflicts } from './conflicts.ts'
import { fingerprintOf, Journal, type RoundFiles } from './journal.ts'
import { savePatches } from './patches.ts'
import {
  type CommittedFiles,
  describeReplaced,
  keepReplacedFiles,
  listCommitted,
  type Replaced,
} from './replaced.ts'
import { removeEmptyFolders, swapFiles, unswapFiles, writeNewFiles } from './swap.ts'

export interface TransactionResult {
  applied: boolean
  conflicts: string[]
  failure?: Refusal
  replaced?: Replaced
}

export async function applyChanges(
  view: View,
  changes: ViewChange[],
  { stop, ...files }: RoundFiles & { stop: AbortSignal },
): Promise<TransactionResult> {
  const { project } = view
  const result: TransactionResult = { applied: changes.length === 0, conflicts: [] }
  if (result.applied) return result
  const existing = changes.flatMap(({ path, before }) => (before ? path : []))
  const committed = listCommitted(project.root, existing)
  try {
    using _applying = await lockWorktree(project, stop)
    print({ message: await recoverUnderLock(project) })
    const journal = Journal.plan(view, changes, files)
    try {
      journal.write()
      writeNewFiles(journal, changes)
      await throwIfStopped(stop)
      result.conflicts = findConflicts(project.root, changes)
      if (result.conflicts.length > 0) return result
      journal.enter('swapping')
      result.conflicts = swapFiles(journal)
      if (result.conflicts.length > 0) return result
      await throwIfStopped(stop)
      journal.enter('applied')
      result.applied = true
    } finally {
      if (journal.state === 'swapping') unswapFiles(journal)
      result.replaced = closeJournal(journal, await committed)
    }
  } catch (error) {
    const failure = asRefusal(error)
    if (!result.applied) result.failure = failure
    else print({ message: describeUnkept(project, failure) })
  }
  return result
}

/** Finishes or undoes a round that a killed command was applying. Returns what to tell the user. */
export async function recoverRound(project: Project): Promise<string | undefined> {
  using _applying = await lockWorktree(project)
  return await recoverUnderLock(project)
}

async function recoverUnderLock(project: Project): Promise<string | undefined> {
  const journal = Journal.open(project)
  if (!journal) return undefined
  const lines: string[] = []
  const round = `A round was interrupted while it was being applied to ${project.root}`
  if (journal.state === 'applied') lines.push(`${round}. It is now applied in full.`)
  if (journal.state === 'swapping') {
    unswapFiles(journal)
    lines.push(`${round}. It is now undone.`, ...(await saveUndoneWork(journal)))
  }
  const paths = journal.record.entries.map(({ path }) => path)
  const replaced = closeJournal(journal, await listCommitted(project.root, paths))
  tryBackUpRunCopies(project, journal.roundFolder)
  return [...lines, ...(replaced ? [describeReplaced(replaced)] : [])].join('\n')
}

function closeJournal(journal: Journal, committed: CommittedFiles): Replaced | undefined {
  if (journal.state === 'applied') {
    removeEmptyFolders(journal.project.root, journal.record.removed_folders)
  }
  forgetAnswers()
  const replaced = journal.state === 'idle' ? undefined : keepReplacedFiles(journal, committed)
  journal.remove()
  return replaced
}

/** Saves the round as patches against the worktree as it is now. Returns what to tell the user. */
async function saveUndoneWork(journal: Journal): Promise<string[]> {
  const { root } = journal.project
  const read = (file: string) => {
    const item = unlessMissing(() => readOwnItem(file))
    return item?.kind === 'special' ? undefined : item
  }
  const changes: ViewChange[] = []
  const editedSince = new Set<string>()
  let isIncomplete = false
  for (const entry of journal.record.entries) {
    const before = read(journal.inWorktree(entry))
    const after = entry.after ? read(journal.newFile(entry)) : undefined
    // Someone has edited or deleted the round's file in the worktree.
    if (entry.after && !after) isIncomplete = true
    else if (before || after) changes.push({ path: entry.path, change: 'modified', before, after })
    if ((before && fingerprintOf(before)) !== entry.before) editedSince.add(entry.path)
  }
  using scratch = new Scratch()
  const { granted, outside } = await savePatches(changes, {
    project: journal.project,
    folder: journal.roundFolder,
    scratch,
    withheld: editedSince,
    isIncomplete,
  })
  return [
    ...(granted
      ? [
          `To apply it: ${applyCommand(
            root,
            granted,
            changes.map(({ path }) => path),
          )}`,
        ]
      : []),
    ...(outside ? [`Its changes that clash with later edits are in ${outside}`] : []),
  ]
}

function lockWorktree(project: Project, signal?: AbortSignal) {
  return lock(project, `worktrees/${digest(project.root).slice(-16)}`, {
    holder: 'apply',
    waitSeconds: 300,
    busy: 'worktree_busy',
    signal,
  })
}

/** Node handles a signal only when its event loop polls, which it does between these two turns. */
async function throwIfStopped(stop: AbortSignal): Promise<void> {
  await nextTurn()
  await nextTurn()
  if (stop.aborted) throw cancelled(stop)
}

function describeUnkept({ root }: Project, failure: Refusal): string {
  return `The changes are applied, but the files that they replaced stay in ${applyFolderOf(root)} until the next command: ${failure.message}`
}
