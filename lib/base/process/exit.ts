import { constants } from 'node:os'
import type { Readable } from 'node:stream'
import type { ChildProcess } from './spawn.ts'

/** Node reads up to 2 MiB from a pipe in each turn of the event loop, which is more than a pipe holds. */
const TURNS_TO_EMPTY_A_PIPE = 3
const LINE_END = 0x0a

/**
 * Call when a program has exited: reads what it left in its pipes, and closes them. Waiting for the
 * pipes to end would also wait for any background job that inherited them, such as a Git hook's.
 */
export async function drainPipes(pipes: (Readable | null)[]): Promise<void> {
  const isOpen = () => pipes.some((pipe) => pipe?.readable)
  for (let turn = 0; turn < TURNS_TO_EMPTY_A_PIPE && isOpen(); turn++) {
    await new Promise(setImmediate)
  }
  for (const pipe of pipes) pipe?.destroy()
}

export interface ProgramExit {
  /** As a shell reports it: 128 plus the number of the signal, if one ended the program. */
  status: number
  stdout: Buffer
  stderr: Buffer
}

/** Collects a child's output until it exits. Rejects if the child could not be started. */
export function waitForExit(child: ChildProcess): Promise<ProgramExit> {
  const stdout: Buffer[] = []
  const stderr: Buffer[] = []
  child.stdout?.on('data', (chunk) => stdout.push(chunk))
  child.stderr?.on('data', (chunk) => stderr.push(chunk))
  return new Promise((resolve, reject) => {
    child.on('error', reject)
    child.on('exit', async (exitCode, signal) => {
      await drainPipes([child.stdout, child.stderr])
      const status = exitCode ?? statusOfSignal(signal as NodeJS.Signals)
      resolve({ status, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr) })
    })
  })
}

/** Gives the output as soon as it ends in a line end, as if the child had succeeded. */
export function waitForLine(child: ChildProcess): Promise<ProgramExit> {
  const stdout: Buffer[] = []
  return new Promise((resolve) => {
    child.stdout?.on('data', (chunk: Buffer) => {
      stdout.push(chunk)
      if (chunk.at(-1) !== LINE_END) return
      resolve({ status: 0, stdout: Buffer.concat(stdout), stderr: Buffer.alloc(0) })
    })
  })
}

/**
 * The signal that `status` stands for, if any. A shell or a wrapper such as npm reports its child's
 * death in this way, so a program that exits with such a status cannot be told from one that died.
 */
export function signalOfStatus(status: number): string | undefined {
  return Object.entries(constants.signals).find(([, number]) => 128 + number === status)?.[0]
}

export function statusOfSignal(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal]
}
