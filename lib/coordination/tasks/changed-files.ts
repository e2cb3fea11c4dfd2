import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { ChangedFile } from '#schemas/task-diff'
import { statIfPresent } from '../../base/files/files.ts'
import { compareBytes, withoutSlash } from '../../base/files/paths.ts'
import { countChangedLines, diffTrackedFiles, diffTrees } from '../../base/git/diff.ts'
import { listUntrackedFiles } from '../../base/git/list-files.ts'
import { isPlaceholder } from '../../base/ownership/placeholders.ts'
import { BINDING } from '../../kernel/records/binding.ts'

const LARGEST_COUNTED_BYTES = 64 * 1024 * 1024

/**
 * Compares `head`, or the worktree if there is no `head`, with `base`. The result is sorted by
 * path.
 */
export async function listChangedFiles(root: string, base: string, head?: string) {
  const [changes, counts, untracked] = await Promise.all([
    head ? diffTrees(root, base, head) : diffTrackedFiles(root, { commit: base }),
    countChangedLines(root, base, head),
    head ? [] : listUntrackedFiles(root),
  ])
  const changeOf = new Map(changes.map(({ path, change }) => [path, change]))
  const tracked = [...counts].map(
    ([path, lines]): ChangedFile => ({ path, change: changeOf.get(path) ?? 'modified', ...lines }),
  )
  const added = untracked
    .filter((path) => path !== BINDING && !isPlaceholder(root, path))
    .map((path) => describeUntrackedFile(root, path))
  return [...tracked, ...added].sort((left, right) => compareBytes(left.path, right.path))
}

function describeUntrackedFile(root: string, path: string): ChangedFile {
  const stats = statIfPresent(join(root, path))
  const isReadable = stats?.isFile() && stats.size <= LARGEST_COUNTED_BYTES
  const text = isReadable ? readFileSync(join(root, path), 'latin1') : undefined
  const file = { path: withoutSlash(path), change: 'added' } as const
  if (text === undefined || text.includes('\0')) return { ...file, added: null, deleted: null }
  return { ...file, added: text.match(/[^\n]*\n|[^\n]+/g)?.length ?? 0, deleted: 0 }
}
