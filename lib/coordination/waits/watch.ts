import { existsSync, type FSWatcher, watch } from 'node:fs'
import { dirname } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { unlessMissing } from '../../base/files/files.ts'

/** Either the awaited value, or the folders to watch for a change before checking again. */
export type WatchResult<Value> = { found: Value } | { folders: string[] }

/**
 * Runs `check` again whenever a folder changes. It sleeps only if all the folders were already
 * watched during the last check, so that no change is missed.
 */
export async function watchUntil<Value>(
  check: () => Promise<WatchResult<Value>>,
  signal: AbortSignal,
): Promise<Value> {
  for (let watched = new Set<string>(); ; ) {
    using change = watchForChange(watched, signal)
    const result = await check()
    if ('found' in result) return result.found
    const folders = new Set(result.folders.map(findNearestExisting))
    if ([...folders].every((folder) => watched.has(folder))) await change.happened
    signal.throwIfAborted()
    watched = folders
  }
}

/** `happened` also resolves on an abort, and at once if a folder no longer exists. */
function watchForChange(folders: Set<string>, signal: AbortSignal) {
  const watchers: FSWatcher[] = []
  let wake = () => {}
  const happened = new Promise<void>((resolve) => {
    wake = resolve
  })
  const stop = () => {
    signal.removeEventListener('abort', wake)
    for (const watcher of watchers) watcher.close()
  }
  signal.addEventListener('abort', wake)
  if (signal.aborted) wake()
  try {
    for (const folder of folders) {
      const watcher = unlessMissing(() => watch(folder, () => wake()).on('error', wake))
      if (watcher) watchers.push(watcher)
      else wake()
    }
  } catch (error) {
    stop()
    throw unwatchable(error as Error)
  }
  return { happened, [Symbol.dispose]: stop }
}

/** A missing folder cannot be watched, but creating it changes its parent. */
function findNearestExisting(folder: string): string {
  return existsSync(folder) ? folder : findNearestExisting(dirname(folder))
}

function unwatchable({ message }: Error): Refusal {
  return new Refusal({
    code: 'wait_failed',
    reason: 'environment',
    detail: `the task's files cannot be watched: ${message}`,
    remedy:
      'Raise fs.inotify.max_user_instances and fs.inotify.max_user_watches, or end other watchers.',
  })
}
