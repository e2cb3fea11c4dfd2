/** Removes old records. It never removes work that may still be running, or a current task. */

import { existsSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { TracePruned } from '#schemas/trace-pruned'
import tracingShape, { type Retention } from '#schemas/tracing'
import { asRefusal } from '../../base/errors/refusal.ts'
import { listIfPresent, unlessMissing } from '../../base/files/files.ts'
import { readSettingsFile } from '../../base/files/stored.ts'
import { findLockHolder, lockFile } from '../../base/locks/holders.ts'
import type { Project } from '../../base/project/project.ts'
import { recordFolders, statePath } from '../../base/project/state-folders.ts'
import { Trace } from '../records/trace.ts'

const TRACING = '.concorde/tracing.json'
const DEFAULTS: Required<Retention> = { unbound_days: 7, history_days: null, conversation_days: 30 }
const DAY = 24 * 60 * 60 * 1000

/** A worker's transcript and its agent's own copy of it, and a task session's transcripts. */
const CONVERSATION = /(?:^|\/)(?:transcript\.jsonl|conversation)$|^sessions\/.*\.jsonl$/

/** Marks an ended task as pruned, so that it is not searched again at every open and close. */
const PRUNED_MARK = '.conversations-pruned'
const DOOMED = '.removing-'

export function prune(project: Project, dryRun: boolean): TracePruned {
  const { unbound_days, history_days, conversation_days } = retentionOf(project)
  const result: TracePruned = { removed: [], failed: [], dry_run: dryRun }
  const remove = (path: string) => {
    if (!dryRun) removeAtomically(path)
    result.removed.push(path)
  }
  const forEach = (kind: 'unbound' | 'lobby' | 'history', visit: (folder: string) => void) => {
    if (!dryRun) finishRemovals(statePath(project, kind))
    for (const folder of recordFolders(project, kind)) {
      try {
        // Another command may be pruning too.
        unlessMissing(() => visit(folder))
      } catch (error) {
        result.failed.push({ path: folder, error: asRefusal(error).locatedDetail })
      }
    }
  }
  const pruneRun = (folder: string) => {
    const lock = `runs/${basename(folder)}`
    if (!hasExpired(folder, unbound_days) || findLockHolder(project, lock)) return
    remove(folder)
    if (!dryRun) rmSync(lockFile(project, lock), { force: true })
  }

  forEach('unbound', pruneRun)
  forEach('lobby', pruneRun)
  forEach('history', (folder) => {
    if (hasExpired(folder, history_days)) return remove(folder)
    if (existsSync(join(folder, PRUNED_MARK)) || !hasExpired(folder, conversation_days)) return
    for (const path of conversationsIn(folder)) remove(path)
    if (!dryRun) writeFileSync(join(folder, PRUNED_MARK), '')
  })
  return result
}

/** For a command whose main job is something else: a failure to prune becomes a warning. */
export function pruneWithWarnings(project: Project): string[] {
  const warning = (fault: string) => `expired traces could not be removed: ${fault}`
  try {
    return prune(project, false).failed.map(({ error }) => warning(error))
  } catch (error) {
    return [warning(asRefusal(error).locatedDetail)]
  }
}

function retentionOf({ primary }: Project): Required<Retention> {
  const tracing = readSettingsFile(primary, TRACING, tracingShape, 'config_invalid')?.value
  return { ...DEFAULTS, ...tracing?.retention }
}

/** Work that was killed has no end on record, so its folder's last change counts. */
function hasExpired(folder: string, days: number | null): boolean {
  if (days === null) return false
  const ended = Trace.read(folder)?.node.ended_at
  return Date.now() - (ended ? Date.parse(ended) : statSync(folder).mtimeMs) >= days * DAY
}

function conversationsIn(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  return paths
    .filter((path) => CONVERSATION.test(path) && !path.includes('/conversation/'))
    .map((path) => join(folder, path))
}

/** Renamed first, so that a kill cannot leave a half-deleted record. */
function removeAtomically(path: string): void {
  const doomed = join(dirname(path), DOOMED + basename(path))
  renameSync(path, doomed)
  rmSync(doomed, { recursive: true, force: true })
}

function finishRemovals(shelf: string): void {
  for (const { name } of listIfPresent(shelf)) {
    if (name.startsWith(DOOMED)) rmSync(join(shelf, name), { recursive: true, force: true })
  }
}
