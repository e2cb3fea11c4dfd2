/** What Git knows of files that are gone: that they were deleted, or where they went. */

import { copyFileSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { append } from '../../base/collections.ts'
import { findCommit, readBlobs } from '../../base/git/queries.ts'
import { git, gitList } from '../../base/git/run.ts'
import { CONFIG } from '../../base/project/file-names.ts'

/** How far back a deletion is looked for. */
const MOST_COMMITS = 1000

/**
 * For each file that the worktree lacks and that `isWanted`, its new path, or null if it was deleted.
 * A file that the last commits never had is left out.
 */
export async function movesOf(root: string, isWanted: (path: string) => boolean) {
  const moves = new Map<string, string | null>()
  const lastCommits = await lastCommitsWith(root, isWanted)
  if (lastCommits.size === 0) return moves
  const folder = mkdtempSync(join(tmpdir(), 'concorde-moves-'))
  try {
    const env = { GIT_INDEX_FILE: join(folder, 'index') }
    copyFileSync(
      resolve(root, await git(root, ['rev-parse', '--git-path', 'index'])),
      env.GIT_INDEX_FILE,
    )
    // Git finds a rename only between files that its index names.
    await git(root, ['-c', 'core.splitIndex=false', 'add', '--all', '--intent-to-add'], { env })
    for (const [commit, paths] of lastCommits) {
      const flags = ['-z', '--name-status', '--find-renames', '-l0', '--diff-filter=DR']
      const fields = await gitList(root, ['diff-index', ...flags, commit, '--'], { env })
      const wanted = new Set(paths)
      for (let index = 0; index < fields.length; ) {
        const [status = '', from = '', to = ''] = fields.slice(index, index + 3)
        const isRename = status.startsWith('R')
        if (wanted.has(from)) moves.set(from, isRename ? to : null)
        index += isRename ? 3 : 2
      }
    }
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
  return moves
}

/** The wanted paths, by the last commit that had each. */
async function lastCommitsWith(root: string, isWanted: (path: string) => boolean) {
  const byCommit = new Map<string, string[]>()
  const head = await findCommit(root, 'HEAD')
  if (!head) return byCommit
  const seen = new Set<string>()
  const note = (commit: string, path: string) => {
    if (!seen.has(path) && isWanted(path)) append(byCommit, commit, path)
    seen.add(path)
  }
  for (const path of await gitList(root, ['ls-tree', '-r', '-z', '--name-only', head]))
    note(head, path)

  const line = await git(root, ['rev-list', '--first-parent', `--max-count=${MOST_COMMITS}`, head])
  // What was moved before the project had Specs says nothing about them.
  const all = line.split('\n')
  const configs = await readBlobs(
    root,
    all.map((commit) => `${commit}:${CONFIG}`),
  )
  const commits = all.slice(0, configs.findLastIndex(Boolean) + 1)
  const parents = new Map(commits.slice(1).map((parent, index) => [commits[index], parent]))
  const input = [...parents].map((pair) => `${pair.join(' ')}\n`).join('')
  const flags = ['--stdin', '-r', '-z', '--name-only', '--no-renames', '--diff-filter=D']
  let parent = head
  // Each commit that deletes something is followed by the paths that it deletes.
  for (const field of await gitList(root, ['diff-tree', ...flags], { input })) {
    if (parents.has(field)) parent = parents.get(field) as string
    else note(parent, field)
  }
  return byCommit
}
