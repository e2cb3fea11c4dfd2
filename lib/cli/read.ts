import { createReadStream } from 'node:fs'
import type { Readable } from 'node:stream'
import { Refusal, usageError } from '../base/errors/refusal.ts'
import { inMebibytes, LARGEST_INPUT } from '../base/files/sizes.ts'

let stdinIsTaken = false

/** The content of a file that the caller named, where `-` is standard input, and its name for messages. */
export async function readNamedFile(file: string): Promise<{ bytes: Buffer; name: string }> {
  const name = file === '-' ? '(standard input)' : file
  try {
    return {
      bytes: await readWithinLimit(file === '-' ? takeStdin() : createReadStream(file), name),
      name,
    }
  } catch (error) {
    if (error instanceof Refusal) throw error
    throw new Refusal({
      code: 'unreadable_file',
      detail: `the file cannot be read: ${(error as Error).message}`,
      remedy: 'Name a file that exists, from the current folder, or "-" for standard input.',
      location: { path: name },
    })
  }
}

function takeStdin(): Readable {
  if (stdinIsTaken) {
    throw usageError('standard input was named twice', 'Put one of the two inputs in a file.')
  }
  stdinIsTaken = true
  return process.stdin
}

/** Counts while it reads, because a pipe or a device has no size and may never end. */
async function readWithinLimit(stream: Readable, name: string): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of stream) {
    size += chunk.length
    if (size > LARGEST_INPUT) {
      throw new Refusal({
        code: 'limit_exceeded',
        detail: `the input is larger than ${inMebibytes(LARGEST_INPUT)}, which is the most that Concorde reads`,
        remedy: 'Check that this is the input you meant, and shorten it.',
        location: { path: name },
      })
    }
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}
