import { isUtf8 } from 'node:buffer'
import { closeSync, openSync, readSync } from 'node:fs'
import { statIfPresent } from '../../base/files/files.ts'
import { LeftOutFiles } from '../../base/git/left-out-files.ts'
import type { Tree } from '../load/tree.ts'
import { isInKnownLanguage, mayHoldTests } from '../tests/languages/languages.ts'

/** Far larger than any hand-written test file. */
const LARGEST_SOURCE = 4 * 2 ** 20

/** Git treats a file as binary if it has a NUL within this many bytes. */
const BINARY_WITHIN = 8000

/** Windows PowerShell saves files so, after a BOM. */
const KEYWORD_IN_UTF16 = Buffer.from('erifies:', 'utf16le')

const SKIPPED_ERRORS = new Set(['ENOENT', 'EACCES'])

/**
 * Returns a function that gives a file's bytes if it may declare a test. Few files do, so all are read
 * into one buffer, which the next call overwrites.
 */
export function createCandidateReader(tree: Tree): (path: string) => Buffer | undefined {
  const { root } = tree
  let buffer: Buffer | undefined
  let leftOut: LeftOutFiles | undefined
  const readFromDisk = (path: string) => {
    buffer ??= Buffer.allocUnsafe(LARGEST_SOURCE + 1)
    const onDisk = buffer.subarray(0, readInto(buffer, `${root}/${path}`))
    if (onDisk.length > 0) return onDisk
    leftOut ??= new LeftOutFiles(root)
    return leftOut.read(path) ?? onDisk
  }
  return (path) => {
    const bytes = tree.isOnDisk(path) ? readFromDisk(path) : tree.content(path)
    return mayDeclareTests(bytes, path) || hasDeclarationInUtf16(bytes) ? bytes : undefined
  }
}

export function hasDeclarationInUtf16(bytes: Buffer): boolean {
  return bytes[0] === 0xff && bytes[1] === 0xfe && bytes.includes(KEYWORD_IN_UTF16)
}

export function mayDeclareTests(bytes: Buffer, path: string): boolean {
  if (bytes.length > LARGEST_SOURCE || isBinary(bytes, path)) return false
  return bytes.includes('erifies') || bytes.includes('ERIFIES')
}

/** The text of `file`, which stands for the project's `path`. Empty if it cannot hold a test. */
export function readSource(file: string, path: string): string {
  const stats = mayHoldTests(path) ? statIfPresent(file) : undefined
  if (!stats?.isFile() || stats.size > LARGEST_SOURCE) return ''
  const buffer = Buffer.allocUnsafe(stats.size)
  const bytes = buffer.subarray(0, readInto(buffer, file))
  return isBinary(bytes, path) ? '' : new TextDecoder().decode(bytes)
}

/** A test may have a NUL in one of its strings. */
function isBinary(bytes: Buffer, path: string): boolean {
  const hasNul = bytes.subarray(0, BINARY_WITHIN).includes(0)
  return hasNul && !(isInKnownLanguage(path) && isUtf8(bytes))
}

function readInto(buffer: Buffer, file: string): number {
  let descriptor: number | undefined
  try {
    descriptor = openSync(file, 'r')
    return readSync(descriptor, buffer)
  } catch (error) {
    if (SKIPPED_ERRORS.has((error as NodeJS.ErrnoException).code ?? '')) return 0
    throw error
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}
