import { once } from 'node:events'
import { closeSync, constants, openSync } from 'node:fs'
import { Socket } from 'node:net'
import { join } from 'node:path'
import type { Scratch } from '../../base/files/scratch.ts'
import { drainPipes } from '../../base/process/exit.ts'
import { spawnAndBlock } from '../../base/process/spawn.ts'

export type Listener = (text: string) => void

export interface Captured {
  input?: string
  onStdout: Listener
  /** Without it, both streams go to `onStdout` in the order in which they were written. */
  onStderr?: Listener
}

export interface Streams {
  descriptors: [stdin: number, stdout: number, stderr: number]
  /** Call when the program has ended. Resolves once all its output has been passed on. */
  close(): Promise<unknown>
}

export const OUR_STREAMS: Streams = { descriptors: [0, 1, 2], close: async () => {} }

/** Node's own pipes are sockets, on which a script's `> /dev/stderr` fails. These are real ones. */
export function capturedStreams(
  scratch: Scratch,
  { input = '', onStdout, onStderr }: Captured,
): Streams {
  const stdin = openSync(scratch.file('input', input), 'r')
  const folder = scratch.folder('pipes')
  const [outFile, errorFile] = [join(folder, 'out'), join(folder, 'error')]
  const made = spawnAndBlock('mkfifo', [outFile, errorFile])
  if (made.status !== 0) throw Object.assign(new Error(made.stderr), { syscall: 'mkfifo' })
  const stdout = openPipe(outFile, onStdout)
  const stderr = onStderr ? openPipe(errorFile, onStderr) : stdout
  const descriptors: Streams['descriptors'] = [stdin, stdout.writeEnd, stderr.writeEnd]
  return {
    descriptors,
    async close() {
      for (const descriptor of new Set(descriptors)) closeSync(descriptor)
      await drainPipes([stdout.reader, stderr.reader])
      await Promise.all([stdout.closed, stderr.closed])
    },
  }
}

function openPipe(path: string, listener: Listener) {
  const readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)
  const writeEnd = openSync(path, 'w')
  const reader = new Socket({ fd: readEnd, writable: false }).setEncoding('utf8')
  // A listener that throws, as on a full disk, fails the run instead of crashing the process.
  reader.on('data', (text: string) => {
    try {
      listener(text)
    } catch (error) {
      reader.destroy(error as Error)
    }
  })
  const closed = once(reader, 'close')
  closed.catch(() => {})
  return { writeEnd, reader, closed }
}
