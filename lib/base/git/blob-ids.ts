import { createHash } from 'node:crypto'
import { digest } from '../files/digest.ts'
import { MIB } from '../files/sizes.ts'

const LARGEST_TEXT = 64 * MIB

/**
 * The ids of the blobs from which Git can restore `content`: as it is, with CRLF line ends, or through
 * LFS. Other filters may drop part of a file, so their blobs do not count. `format` is `sha1` or `sha256`.
 */
export function computeBlobIds(content: Buffer, format: string): string[] {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid ${digest(content)}\nsize ${content.length}\n`
  const blobs = [content, Buffer.from(pointer)]
  if (content.length <= LARGEST_TEXT && content.includes('\r\n')) {
    blobs.push(Buffer.from(content.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'))
  }
  return blobs.map((blob) => computeBlobId(blob, format))
}

/** The id of the blob that has exactly these bytes. */
export function computeBlobId(blob: Buffer, format: string): string {
  return createHash(format).update(`blob ${blob.length}\0`).update(blob).digest('hex')
}
