/** Finds the project's files that run outside the sandbox later, although their names do not tell. */

import { readlinkSync } from 'node:fs'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { futureRealPath, isFile, listIfPresent, statIfPresent } from '../files/files.ts'
import { isWithin, sortedByBytes } from '../files/paths.ts'
import { readHooksPath } from '../git/hooks.ts'
import { listTrackedFiles } from '../git/list-files.ts'
import { readPathSettings } from '../git/path-settings.ts'
import { requireProject } from '../project/project.ts'
import { findTop } from '../project/subfolder.ts'
import { isGitMetadata } from './entries.ts'
import { isProtected } from './protected-paths.ts'

/** The hooks that Git runs in a checkout. They are needed only if the hooks' folder is the project's root. */
const HOOK_NAMES = [
  ...['applypatch-msg', 'pre-applypatch', 'post-applypatch', 'pre-commit', 'pre-merge-commit'],
  ...[
    'prepare-commit-msg',
    'commit-msg',
    'post-commit',
    'pre-rebase',
    'post-checkout',
    'post-merge',
  ],
  ...['pre-push', 'pre-auto-gc', 'post-rewrite', 'reference-transaction', 'post-index-change'],
]

/** The tracked files. The second list may have only the protected ones, which spares making the first. */
interface TrackedFiles {
  tracked(): Promise<string[]>
  trackedProtected(): Promise<string[]>
}

/**
 * The folder of `core.hooksPath`, the scripts that Git runs as filters or drivers, and all that one of
 * these or a protected file leads to as a symbolic link.
 */
export async function findProtectedPlaces(
  root: string,
  tracked: TrackedFiles = askGitOnce(root),
): Promise<string[]> {
  const [hooksPath, candidates] = await Promise.all([
    readHooksPath(root),
    tracked.trackedProtected(),
  ])
  // A merge brings the worktree's files to the primary checkout, whose hooks may lead to them.
  const checkouts = [...new Set([root, requireProject(root).primary])]
  const toProjectPath = (file: string) => {
    const checkout = checkouts.find((each) => isWithin(file, each))
    return checkout === undefined ? '' : relative(checkout, file)
  }
  const hooks = checkouts.flatMap((checkout) => {
    const folder = resolve(findTop(checkout), hooksPath)
    if (checkouts.includes(folder)) return HOOK_NAMES.map((name) => join(folder, name))
    const isFolder = statIfPresent(futureRealPath(folder))?.isDirectory()
    return [
      folder,
      ...(isFolder ? listIfPresent(folder) : []).map(({ name }) => join(folder, name)),
    ]
  })
  // Only a link can lead to a place with another name.
  const named = listIfPresent(root)
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => name)
    .concat(candidates)
    .filter((path) => isProtected(path) && statIfPresent(join(root, path))?.isSymbolicLink())

  const { commands } = await readPathSettings(root)
  const scripts = commands
    .flatMap((line) => line.split(/[\s'";|&<>()=]+/))
    .flatMap((word) => checkouts.map((checkout) => resolve(findTop(checkout), word)))
    .filter((file) => toProjectPath(file) !== '' && isFile(file))

  const files = new Set([...hooks, ...scripts, ...named.map((path) => join(root, path))])
  for (const file of files) {
    if (!statIfPresent(file)?.isSymbolicLink()) continue
    // One link at a time, because a worker could replace a link in the middle of a chain.
    const written = resolve(futureRealPath(dirname(file)), readlinkSync(file))
    const target = join(futureRealPath(dirname(written)), basename(written))
    files.add(target)
    const folder = `${toProjectPath(target)}/`
    for (const path of await tracked.tracked())
      if (path.startsWith(folder)) files.add(join(root, path))
  }

  const places: string[] = []
  for (const path of sortedByBytes([...files].map(toProjectPath))) {
    if (path !== '' && !isGitMetadata(path) && !isProtected(path, places)) places.push(path)
  }
  return places
}

export function askGitOnce(root: string, files = listTrackedFiles(root)): TrackedFiles {
  return { tracked: () => files, trackedProtected: () => files }
}
