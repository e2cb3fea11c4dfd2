import { closeSync, constants, ftruncateSync, mkdirSync, writeSync } from 'node:fs'
import { dirname } from 'node:path'
import type { LockHolder } from '#schemas/lock-holder'
import type { ErrorCode } from '../errors/codes.ts'
import { Refusal } from '../errors/refusal.ts'
import { ignoreFullDisk } from '../files/disk-space.ts'
import { readIfPresent } from '../files/files.ts'
import { requireRegularFile } from '../files/stored.ts'
import { forgetAnswers } from '../memory/answers.ts'
import type { Project } from '../project/project.ts'
import { stateFolder } from '../project/state-folders.ts'
import { describeHolder, lockFile, readHolderLine } from './holders.ts'
import { lockExisting } from './lock-existing.ts'
import { openLocked } from './open-locked.ts'

export interface LockRequest {
  /** The command that will hold the lock, for whoever finds it taken. */
  holder: string
  task?: string
  waitSeconds: number
  /** The error code to use when the wait runs out. */
  busy: ErrorCode
  signal?: AbortSignal
  /** `context.locks`. If the lock is among them, it is taken over without waiting. */
  locks?: OpenLock[]
}

export interface OpenLock {
  file: string
  descriptor: number
}

export interface HeldLock extends OpenLock, Disposable {
  /** Call when a child has inherited the lock. Disposing of it then leaves the child's holder line. */
  handOver(): void
}

const APPEND = constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND

/** Takes a lock until it is disposed of. The kernel frees it if this process ends first. */
export async function lock(
  project: Project,
  name: string,
  request: LockRequest,
): Promise<HeldLock> {
  const file = lockFile(project, name)
  stateFolder(project, 'locks')
  mkdirSync(dirname(file), { recursive: true })
  requireRegularFile(file, 'lock_unavailable')
  const inherited = request.locks?.find((each) => each.file === file)?.descriptor
  const descriptor = inherited ?? (await openLocked(file, APPEND, request))
  if (descriptor === undefined) throw busy(file, request)
  // What was read before the lock has to be read again under it.
  forgetAnswers()
  const callersLine = inherited === undefined ? undefined : readIfPresent(file)
  const { holder, task } = request
  const session = process.env.CLAUDE_CODE_SESSION_ID
  const line: LockHolder = {
    holder,
    pid: process.pid,
    since: new Date().toISOString(),
    session,
    task,
  }
  ftruncateSync(descriptor)
  ignoreFullDisk(() => writeSync(descriptor, `${JSON.stringify(line)}\n`))
  let isHandedOver = false
  return {
    file,
    descriptor,
    handOver() {
      isHandedOver = true
    },
    [Symbol.dispose]() {
      if (!isHandedOver) ftruncateSync(descriptor)
      if (callersLine) ignoreFullDisk(() => writeSync(descriptor, callersLine))
      // The caller's lock stays held until the caller lets go of it, or this process ends.
      if (inherited === undefined) closeSync(descriptor)
    },
  }
}

/** Waits until the holder has let go of the lock or has been killed. */
export async function waitUntilFree(project: Project, name: string, signal: AbortSignal) {
  const file = lockFile(project, name)
  requireRegularFile(file, 'lock_unavailable')
  using _free = await lockExisting(file, { shared: true, signal })
  forgetAnswers()
}

function busy(file: string, request: LockRequest): Refusal {
  const line = readHolderLine(file)
  const who = line ? describeHolder(line) : 'another process'
  return new Refusal({
    code: request.busy,
    reason: 'environment',
    explanation: 'other work holds the lock, and is never interrupted',
    detail: `${who} holds ${file}; waited ${request.waitSeconds} s`,
    remedy:
      'Run the command again when that has ended, or with a longer --wait where it takes one.',
  })
}
