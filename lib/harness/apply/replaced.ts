/** Keeps the files that a round replaced or deleted, if their content exists nowhere else. */
import { createHash } from 'node:crypto'
import { cpSync, mkdirSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { ViewAudit } from '#schemas/view-audit'
import { digest } from '../../base/files/digest.ts'
import { statIfPresent } from '../../base/files/files.ts'
import { foldersAbove } from '../../base/files/paths.ts'
import { listTree } from '../../base/git/objects.ts'
import { count, listed } from '../../base/text/text.ts'
import { contentOf, readItem } from '../view/items.ts'
import type { Journal } from './journal.ts'

export type Replaced = NonNullable<ViewAudit['replaced']>

/** Object ids by path. */
export type CommittedFiles = Map<string, string>

/**
 * The files of HEAD around `paths`. The index does not count, because the next `git add` replaces
 * what it holds. If Git cannot answer, as before the first commit, nothing counts as committed.
 */
export async function listCommitted(root: string, paths: string[]): Promise<CommittedFiles> {
  const [first] = paths
  if (first === undefined) return new Map()
  const below = foldersAbove(first).find((folder) => paths.every((path) => path.startsWith(folder)))
  const files = await listTree(root, 'HEAD', { below }).catch(() => [])
  return new Map(files.map(({ path, object }) => [path, object]))
}

/** Moves each old file that is the only copy of its content to `replaced/` in the round's folder. */
export function keepReplacedFiles(
  journal: Journal,
  committed: CommittedFiles,
): Replaced | undefined {
  const { entries } = journal.record
  const folder = join(journal.roundFolder, 'replaced')
  // A file that the round only moved is still in the worktree.
  const inWorktree = new Set(
    journal.state === 'applied' ? entries.map(({ after }) => after?.split(' ')[0]) : [],
  )
  const paths: string[] = []
  for (const entry of entries.filter(({ before }) => before)) {
    const [oldFile, kept] = [journal.oldFile(entry), join(folder, entry.path)]
    if (statIfPresent(oldFile)) {
      const item = readItem(oldFile)
      const content = contentOf(item)
      const hasCopy = inWorktree.has(digest(content)) || isBlob(content, committed.get(entry.path))
      if (!hasCopy || item.kind === 'special') moveOrCopy(oldFile, kept)
    }
    if (statIfPresent(kept)) paths.push(entry.path)
  }
  return paths.length > 0 ? { folder, paths } : undefined
}

export function describeReplaced({ folder, paths }: Replaced): string {
  return `Kept the earlier, uncommitted content of ${count(paths.length, 'file')} (${listed(paths, 3)}) in ${folder}`
}

/**
 * Whether Git can restore `content` from the blob `object`: as it is, with CRLF line ends, or through
 * LFS. Other filters may drop part of a file, so their files never count as committed.
 */
function isBlob(content: Buffer, object: string | undefined): boolean {
  if (!object) return false
  const matches = (blob: Buffer) =>
    createHash(object.length === 40 ? 'sha1' : 'sha256')
      .update(`blob ${blob.length}\0`)
      .update(blob)
      .digest('hex') === object
  const lfsPointer = () =>
    `version https://git-lfs.github.com/spec/v1\noid ${digest(content)}\nsize ${content.length}\n`
  const withLf = () => content.toString('latin1').replaceAll('\r\n', '\n')
  return (
    matches(content) ||
    matches(Buffer.from(lfsPointer())) ||
    (content.length <= LARGEST_TEXT && matches(Buffer.from(withLf(), 'latin1')))
  )
}

const LARGEST_TEXT = 64 * 2 ** 20

function moveOrCopy(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true })
  try {
    renameSync(from, to)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error
    cpSync(from, to, { recursive: true, verbatimSymlinks: true })
  }
}
