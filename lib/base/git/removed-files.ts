/** Finds when files were deleted, and where they were moved to. */
import { join } from 'node:path'
import { replaceFile } from '../files/files.ts'
import { requireProject } from '../project/project.ts'
import { gitList, relativeFlag } from './call.ts'
import { PrivateIndex } from './private-index.ts'
import { trackNewFiles } from './staging.ts'

/**
 * Each file that was deleted along `commits`, with the last commit that had it. `commits` is a line
 * of history, newest first, and so is the result.
 */
export async function listDeletions(root: string, commits: string[]) {
  const parents = new Map(commits.slice(1).map((parent, index) => [commits[index], parent]))
  const input = [...parents].map((pair) => `${pair.join(' ')}\n`).join('')
  const flags = ['--stdin', '-r', '-z', '--name-only', '--no-renames', '--diff-filter=D']
  const deletions: { path: string; lastCommit: string }[] = []
  let lastCommit = ''
  // Git prints each commit that deletes something, and then the paths that it deletes.
  for (const field of await gitList(root, ['diff-tree', ...flags, relativeFlag(root)], { input })) {
    const parent = parents.get(field)
    if (parent) lastCommit = parent
    else deletions.push({ path: field, lastCommit })
  }
  return deletions
}

/**
 * For each file of `commit` that the commit `head`, or else the worktree, lacks: its new path, or null if
 * it was deleted.
 */
export async function findRenames(root: string, commit: string, head?: string) {
  const flags = [
    '-z',
    '--name-status',
    '--find-renames',
    '-l0',
    '--diff-filter=DR',
    relativeFlag(root),
  ]
  const fields = await (head
    ? gitList(root, ['diff-tree', '-r', ...flags, commit, head, '--'])
    : listWithNewFiles(root, ['diff-index', ...flags, commit, '--']))
  const renames = new Map<string, string | null>()
  for (let index = 0; index < fields.length; ) {
    const [status = '', from = '', to = ''] = fields.slice(index, index + 3)
    const isRename = status.startsWith('R')
    renames.set(from, isRename ? to : null)
    index += isRename ? 3 : 2
  }
  return renames
}

/** Git finds a new path only if the index names it. Nothing is written to the repository, which may be read-only. */
async function listWithNewFiles(root: string, args: string[]): Promise<string[]> {
  using index = new PrivateIndex(root)
  index.copyWorktreeIndex()
  const objects = index.scratch.folder('objects')
  const alternate = join(requireProject(root).gitFolder, 'objects')
  replaceFile(join(objects, 'info/alternates'), `${alternate}\n`)
  const repo = { ...index, env: { ...index.env, GIT_OBJECT_DIRECTORY: objects } }
  await trackNewFiles(repo)
  return await gitList(repo, args)
}
