import { gitList } from '../../base/git.ts'
import { untrackedFiles } from '../../base/git-queries.ts'
import { withoutSlash } from '../../base/paths.ts'
import type { Kind } from './tree.ts'

/** Threads would only compete with the two other listings and with the caller. */
const GONE_OR_RETYPED = [
  ...['-c', 'core.preloadIndex=false', 'diff-files', '-z'],
  ...['--name-only', '--diff-filter=DT', '--ignore-submodules'],
]

/** How `ls-files -v --stage` opens the line of a regular file that is checked out and watched. */
const PLAIN_FILE = 'H 100'

/**
 * The regular files of a worktree that Git does not ignore, with those of the repositories in it.
 * Git walks the tree in other processes, so the caller can read the Specs meanwhile. `kindOf`
 * settles the few paths that Git cannot vouch for.
 */
export async function worktreeFiles(
  root: string,
  kindOf: (path: string) => Kind,
): Promise<string[]> {
  const [untracked, changed, index] = await Promise.all([
    untrackedFiles(root),
    gitList(root, GONE_OR_RETYPED),
    gitList(root, ['ls-files', '-z', '-v', '--stage']),
  ])
  const doubtful = new Set([...untracked.map(withoutSlash), ...changed])
  const files: string[] = []
  for (const line of index) {
    const path = line.slice(line.indexOf('\t') + 1)
    if (!line.startsWith(PLAIN_FILE)) doubtful.add(path)
    else if (changed.length === 0 || !doubtful.has(path)) files.push(path)
  }

  const repositories: string[] = []
  for (const path of doubtful) {
    const kind = kindOf(path)
    if (kind === 'file') files.push(path)
    if (kind === 'folder' && kindOf(`${path}/.git`) !== 'missing') repositories.push(path)
  }
  const nested = repositories.map(async (folder) => {
    const inside = await worktreeFiles(`${root}/${folder}`, (path) => kindOf(`${folder}/${path}`))
    return inside.map((path) => `${folder}/${path}`)
  })
  return files.concat(...(await Promise.all(nested)))
}
