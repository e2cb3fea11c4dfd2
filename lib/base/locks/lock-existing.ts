import { closeSync, constants } from 'node:fs'
import { isMissing } from '../files/files.ts'
import { type LockOptions, openLocked } from './open-locked.ts'

/**
 * Locks a file or folder that is there already, which needs no right to write. Returns undefined if the
 * wait runs out. What does not exist has nothing to protect, and counts as locked.
 */
export async function lockExisting(
  path: string,
  options: LockOptions,
): Promise<Disposable | undefined> {
  try {
    const descriptor = await openLocked(path, constants.O_RDONLY, options)
    return descriptor === undefined ? undefined : { [Symbol.dispose]: () => closeSync(descriptor) }
  } catch (error) {
    if (isMissing(error)) return { [Symbol.dispose]() {} }
    throw error
  }
}
