/** What a command changed in its copy of the worktree, apart from files that Git ignores. */
import { readFileSync, type Stats } from 'node:fs'
import { join } from 'node:path'
import { statIfPresent } from '../../base/files/files.ts'
import { foldersAbove, withoutSlash } from '../../base/files/paths.ts'
import { matchIgnoreRules } from '../../base/git/ignore-rules.ts'
import type { CheckCopy } from './copies.ts'
import type { TouchedFile } from './worktree-copy.ts'

export async function findCopyChanges(root: string, copy: CheckCopy): Promise<TouchedFile[]> {
  const changed = copy
    .listTouched()
    .filter(({ path }) => isOwnPlace(root, path))
    .filter(({ path, now }) => !now || !isSameFile(join(root, path), join(copy.path, path), now))
  const added = changed.filter(({ before }) => !before).map(({ path }) => path)
  const ignored = await matchIgnoreRules(root, added)
  return changed.filter(({ path }) => !ignored.has(path))
}

/** False for Git's own files, and for what lies in a submodule or behind a link. */
export function isOwnPlace(root: string, path: string): boolean {
  const isOrdinary = (folder: string) =>
    statIfPresent(folder)?.isDirectory() !== false && !statIfPresent(join(folder, '.git'))
  return (
    !path.toLowerCase().split('/').includes('.git') &&
    foldersAbove(path).every((folder) => isOrdinary(join(root, withoutSlash(folder))))
  )
}

function isSameFile(original: string, copy: string, now: Stats): boolean {
  const stats = statIfPresent(original)
  if (!stats?.isFile() || !now.isFile()) return false
  const isAlike = stats.size === now.size && (stats.mode & 0o100) === (now.mode & 0o100)
  return isAlike && readFileSync(original).equals(readFileSync(copy))
}
