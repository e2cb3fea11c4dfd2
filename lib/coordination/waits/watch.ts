import { existsSync, type FSWatcher, watch } from 'node:fs'
import { dirname } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { unlessMissing } from '../../base/files/files.ts'

/** What was waited for, or the folders of which one must change before it can come. */
export type WatchResult<Value> = { found: Value } | { folders: string[] }

/** Looks again whenever a folder changes. A look counts only if its folders were watched before it. */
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

/** Also ends at an abort, and at once if a folder has gone. */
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

/** A folder that is yet to be made announces itself in the one above. */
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
