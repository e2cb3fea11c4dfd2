import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, ftruncateSync, mkdirSync, openSync, writeSync } from 'node:fs'
import { dirname } from 'node:path'
import type { LockHolder } from '#schemas/lock-holder'
import { Refusal } from '../errors/refusal.ts'
import { ifRoom } from '../files/disk-space.ts'
import { readIfPresent, unlessMissing } from '../files/files.ts'
import { cancelled } from '../process/cancellation.ts'
import type { Project } from '../project/project.ts'
import { stateFolder } from '../project/state-folders.ts'
import { BUSY, describeHolder, holderLine, lockFile } from './holders.ts'
import { type HeldLock, lentDescriptor } from './lent.ts'

export interface LockRequest {
  /** The command that will hold the lock, for whoever finds it taken. */
  holder: string
  task?: string
  waitSeconds: number
  /** The code that refuses when the wait runs out. */
  busy: string
  signal?: AbortSignal
}

/**
 * Takes a lock until it is disposed of. `flock` locks a descriptor that it inherits from us, so the
 * lock outlives it, and the kernel frees it when this process ends, however that happens.
 */
export async function lock(
  project: Project,
  name: string,
  request: LockRequest,
): Promise<HeldLock> {
  const file = lockFile(project, name)
  stateFolder(project, 'locks')
  mkdirSync(dirname(file), { recursive: true })
  const lent = lentDescriptor(file)
  const descriptor = lent ?? openSync(file, 'a')
  // A lent lock stays held until its lender, or this process, ends.
  const release = () => lent === undefined && closeSync(descriptor)
  try {
    const timeout = ['--timeout', `${request.waitSeconds}`]
    if (!(await flock(descriptor, timeout, request.signal))) throw busy(file, request)
  } catch (error) {
    release()
    throw error
  }
  const lendersLine = lent === undefined ? undefined : readIfPresent(file)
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
  ifRoom(() => writeSync(descriptor, `${JSON.stringify(line)}\n`))
  let isHandedOver = false
  return {
    file,
    descriptor,
    handOver() {
      isHandedOver = true
    },
    [Symbol.dispose]() {
      if (!isHandedOver) ftruncateSync(descriptor)
      if (lendersLine) ifRoom(() => writeSync(descriptor, lendersLine))
      release()
    },
  }
}

/** Sleeps in the kernel until nobody holds the lock, be it let go or its holder killed. */
export async function untilFree(project: Project, name: string, signal: AbortSignal) {
  const descriptor = unlessMissing(() => openSync(lockFile(project, name), 'r'))
  if (descriptor === undefined) return
  const taken = flock(descriptor, ['--shared'], signal)
  // Only the child has it now, so the lock is not held a moment longer than the child lives.
  closeSync(descriptor)
  await taken
}

async function flock(descriptor: number, flags: string[], signal?: AbortSignal): Promise<boolean> {
  const args = [...flags, '-E', `${BUSY}`, '3']
  const child = spawn('flock', args, { stdio: ['ignore', 'ignore', 'ignore', descriptor], signal })
  const [outcome] = await once(child, 'exit').catch((error: Error) => [error.message])
  if (signal?.aborted) throw cancelled(signal)
  if (outcome === 0 || outcome === BUSY) return outcome === 0
  throw new Refusal({
    code: 'lock_unavailable',
    reason: 'environment',
    detail: `flock could not take a lock: ${outcome}`,
    remedy: 'Install util-linux, and keep the project on a file system that has locks.',
  })
}

function busy(file: string, request: LockRequest): Refusal {
  const line = holderLine(file)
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
