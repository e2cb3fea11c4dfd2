/**
 * Takes the kernel's flock(2) lock on a file or folder. The lock belongs to the descriptor: a child can
 * inherit it, and the kernel frees it when the last process with that descriptor closes it or ends.
 */
import { closeSync, constants, openSync } from 'node:fs'
import { constants as os, type } from 'node:os'
import { getSystemErrorName } from 'node:util'
import { Refusal } from '../errors/refusal.ts'
import { FLOCK_ADDONS, installedFile } from '../installation/installation.ts'
import { spawnAndBlock } from '../process/spawn.ts'

/** Returns the descriptor, or undefined at once if the lock is taken. `flags` are those of open(2). */
export function tryOpenLocked(path: string, flags: number, shared = false): number | undefined {
  return type() === 'Linux' ? openThenLock(path, flags, shared) : openWithLock(path, flags, shared)
}

const [O_SHLOCK, O_EXLOCK] = [0x10, 0x20]

/** On macOS and the BSDs, open(2) itself takes the lock. */
function openWithLock(path: string, flags: number, shared: boolean): number | undefined {
  try {
    return openSync(path, flags | constants.O_NONBLOCK | (shared ? O_SHLOCK : O_EXLOCK))
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'EAGAIN') return undefined
    throw code === 'ENOTSUP' ? lockUnavailable(path, code) : error
  }
}

const [LOCK_SH, LOCK_EX, LOCK_NB] = [1, 2, 4]

function openThenLock(path: string, flags: number, shared: boolean): number | undefined {
  flock ??= loadFlock()
  const descriptor = openSync(path, flags | constants.O_NONBLOCK)
  const errno = flock(descriptor, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB)
  if (errno === 0) return descriptor
  closeSync(descriptor)
  if (errno === os.errno.EWOULDBLOCK) return undefined
  throw lockUnavailable(path, getSystemErrorName(-errno))
}

/** Returns 0, or the error's number. */
type Flock = (descriptor: number, operation: number) => number

let flock: Flock | undefined

function loadFlock(): Flock {
  const addon = { exports: {} }
  try {
    process.dlopen(addon, installedFile(FLOCK_ADDONS, `${process.arch}.node`))
    return addon.exports as Flock
  } catch {
    // There are addons only for x64 and arm64, and a statically linked Node loads none.
    return runFlockProgram
  }
}

function runFlockProgram(descriptor: number, operation: number): number {
  const args = [operation & LOCK_SH ? '-s' : '-x', '-n', '3']
  const { status } = spawnAndBlock('flock', args, { stdio: ['ignore', 'pipe', 'pipe', descriptor] })
  return status === 0 ? 0 : status === 1 ? os.errno.EWOULDBLOCK : os.errno.ENOSYS
}

function lockUnavailable(path: string, cause: string): Refusal {
  return new Refusal({
    code: 'lock_unavailable',
    reason: 'environment',
    detail: `${path} could not be locked: ${cause}`,
    remedy:
      'Keep the project on a file system that has locks. On Linux, installing util-linux may also help.',
  })
}
