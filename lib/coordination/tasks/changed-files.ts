import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { ChangedFile } from '#schemas/task-diff'
import { statIfPresent } from '../../base/files/files.ts'
import { compareBytes, withoutSlash } from '../../base/files/paths.ts'
import { DIFF } from '../../base/git/changes.ts'
import { untrackedFiles } from '../../base/git/queries.ts'
import { gitList } from '../../base/git/run.ts'
import { isPlaceholder } from '../../base/ownership/placeholders.ts'
import { BINDING } from '../../kernel/records/binding.ts'

const CHANGES: Record<string, ChangedFile['change']> = { A: 'added', D: 'deleted' }
const LARGEST_COUNTED = 64 * 1024 * 1024

/** How `head` differs from `base`; without a head, how the worktree does. Sorted by path. */
export async function changedFiles(root: string, base: string, head?: string) {
  const range = [base, ...(head ? [head] : []), '--']
  const [statuses, counts, untracked] = await Promise.all([
    gitList(root, [...DIFF, '--name-status', ...range]),
    gitList(root, [...DIFF, '--numstat', ...range]),
    head ? [] : untrackedFiles(root),
  ])
  const statusOf = new Map(statuses.flatMap((path, i) => (i % 2 ? [[path, statuses[i - 1]]] : [])))
  const tracked = counts.map((line): ChangedFile => {
    const [added, deleted, ...name] = line.split('\t')
    const path = name.join('\t')
    const change = CHANGES[statusOf.get(path) ?? ''] ?? 'modified'
    return { path, change, added: lineCount(added), deleted: lineCount(deleted) }
  })
  const added = untracked
    .filter((path) => path !== BINDING && !isPlaceholder(root, path))
    .map((path) => newFile(root, path))
  return [...tracked, ...added].sort((left, right) => compareBytes(left.path, right.path))
}

/** Git writes "-" for a binary file. */
function lineCount(field: string | undefined): number | null {
  return field === '-' ? null : Number(field)
}

function newFile(root: string, path: string): ChangedFile {
  const stats = statIfPresent(join(root, path))
  const isReadable = stats?.isFile() && stats.size <= LARGEST_COUNTED
  const text = isReadable ? readFileSync(join(root, path), 'latin1') : undefined
  const file = { path: withoutSlash(path), change: 'added' } as const
  if (text === undefined || text.includes('\0')) return { ...file, added: null, deleted: null }
  return { ...file, added: text.match(/[^\n]*\n|[^\n]+/g)?.length ?? 0, deleted: 0 }
}
