import { readFileSync } from 'node:fs'
import { Refusal, usageError } from '../base/errors/refusal.ts'

let stdinIsTaken = false

/** The content of a file that the caller named, where `-` is standard input, and its name for messages. */
export async function readNamedFile(file: string): Promise<{ bytes: Buffer; name: string }> {
  if (file === '-') return { bytes: await readStdin(), name: '(standard input)' }
  try {
    return { bytes: readFileSync(file), name: file }
  } catch (error) {
    throw new Refusal({
      code: 'unreadable_file',
      detail: `the file cannot be read: ${(error as Error).message}`,
      remedy: 'Name a file that exists, from the current folder, or "-" for standard input.',
      location: { path: file },
    })
  }
}

async function readStdin(): Promise<Buffer> {
  if (stdinIsTaken) {
    throw usageError('standard input was named twice', 'Put one of the two inputs in a file.')
  }
  stdinIsTaken = true
  return Buffer.concat(await process.stdin.toArray())
}
