import { closeSync, openSync } from 'node:fs'
import { unlessMissing } from '../files/files.ts'
import { type FlockOptions, flock } from './flock.ts'

/**
 * Locks a folder itself, which needs no file and no right to write. Returns undefined if the wait
 * runs out. A folder that does not exist has nothing to protect, and counts as locked.
 */
export async function lockFolder(
  folder: string,
  options: FlockOptions,
): Promise<Disposable | undefined> {
  const descriptor = unlessMissing(() => openSync(folder, 'r'))
  if (descriptor === undefined) return { [Symbol.dispose]() {} }
  let isLocked = false
  try {
    isLocked = await flock(descriptor, options)
    return isLocked ? { [Symbol.dispose]: () => closeSync(descriptor) } : undefined
  } finally {
    if (!isLocked) closeSync(descriptor)
  }
}
