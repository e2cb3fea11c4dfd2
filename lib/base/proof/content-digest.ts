import { readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { digestOfValue } from '../files/digest.ts'
import { statIfPresent, unlessUnreadable } from '../files/files.ts'
import { isWithin } from '../files/paths.ts'
import { MIB } from '../files/sizes.ts'
import { computeBlobIds } from '../git/blob-ids.ts'
import { listIndexEntries } from '../git/list-files.ts'
import { LINK_MODE } from '../git/objects.ts'
import { readStatus } from '../git/status.ts'

/** A larger file is known by its size and time. */
const LARGEST_READ = 64 * MIB

/**
 * A digest of the files that Git does not ignore, other than those at or below `leftOut`. It stays the
 * same when they are staged, committed or checked out elsewhere. Only uncommitted files are read.
 */
export async function digestContent(root: string, leftOut: string[] = []): Promise<string> {
  const [entries, changes] = await Promise.all([listIndexEntries(root), readStatus(root)])
  const isCounted = (path: string) => !leftOut.some((each) => isWithin(path, each))
  const format = entries[0]?.object.length === 64 ? 'sha256' : 'sha1'
  const files = new Map(entries.map(({ path, mode, object }) => [path, `${mode} ${object}`]))
  for (const { path } of [...changes, ...entries.filter(({ isWatched }) => !isWatched)]) {
    if (!isCounted(path)) continue
    const entry = await describeEntry(join(root, path), format)
    if (entry) files.set(path, entry)
    else files.delete(path)
  }
  return digestOfValue(
    [...files].flatMap((file) => (isCounted(file[0]) ? file.join('\0') : [])).sort(),
  )
}

/** Its mode and blob, as the index would have them. */
async function describeEntry(file: string, format: string): Promise<string | undefined> {
  const stats = statIfPresent(file)
  const blobOf = (content: Buffer) => computeBlobIds(content, format)[0]
  if (stats?.isDirectory()) return statIfPresent(join(file, '.git')) && digestContent(file)
  if (stats?.isSymbolicLink()) return `${LINK_MODE} ${blobOf(readlinkSync(file, 'buffer'))}`
  if (!stats?.isFile()) return undefined
  const content =
    stats.size <= LARGEST_READ ? unlessUnreadable(() => readFileSync(file)) : undefined
  const mode = stats.mode & 0o100 ? '100755' : '100644'
  return content ? `${mode} ${blobOf(content)}` : `${stats.size} ${stats.ctimeMs}`
}
