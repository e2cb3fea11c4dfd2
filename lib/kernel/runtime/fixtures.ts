/** Tells a `node_modules` or `.venv` that holds installed packages from one that is the project's own files. */

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { rememberUntilChanged } from '../../base/cache/remember.ts'
import { groupBy } from '../../base/collections.ts'
import { listTrackedFilesInFoldersNamed, listUntrackedFiles } from '../../base/git/list-files.ts'
import { findOwnGitFolder } from '../../base/project/git-folders.ts'

export const PACKAGE_FOLDER_NAMES = ['.venv', 'node_modules']

const PACKAGE_FOLDER = /^(?:.*?\/)??(?:node_modules|\.venv)(?=\/)/

/** A package manager writes one of these at the top of what it installs. */
export const INSTALL_RECORDS = [
  ...['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'],
  'pyvenv.cfg',
]

/** The outermost `node_modules` or `.venv` that holds `path`, without its slash. */
export function packageFolderOf(path: string): string | undefined {
  return PACKAGE_FOLDER.exec(path)?.[0]
}

/** Whether a package manager has filled `folder`. A `tracked` record is part of a fixture. */
export function isInstalled(root: string, folder: string, tracked: string[] = []): boolean {
  return INSTALL_RECORDS.map((name) => `${folder}/${name}`).some(
    (record) => !tracked.includes(record) && existsSync(`${root}/${record}`),
  )
}

/** Whether a folder in which Git tracks nothing yet can be a fixture. */
export function mayBeNewFixture(root: string, folder: string): boolean {
  return folder.endsWith('/node_modules') && !isInstalled(root, folder)
}

/** The package folders that Git tracks in any of these checkouts. One that a task has deleted must not be borrowed. */
export async function listTrackedFixtures(...checkouts: string[]): Promise<Set<string>> {
  const inCheckout = async (root: string) => {
    const files = await rememberUntilChanged(root, 'fixtures', '', async () => ({
      value: await listTrackedFilesInFoldersNamed(root, PACKAGE_FOLDER_NAMES),
      files: [join(findOwnGitFolder(root), 'index')],
    }))
    return [...groupBy(files, packageFolderOf)].flatMap(([folder, files]) =>
      folder && !isInstalled(root, folder, files) ? folder : [],
    )
  }
  return new Set((await Promise.all([...new Set(checkouts)].map(inCheckout))).flat())
}

/** Those of `folders` that the next commit would add as fixtures. Naming them spares Git a walk of the worktree. */
export async function listNewFixtures(root: string, folders: string[]): Promise<string[]> {
  const candidates = folders.filter((folder) => mayBeNewFixture(root, folder))
  if (candidates.length === 0) return []
  const files = groupBy(await listUntrackedFiles(root, candidates), packageFolderOf)
  return candidates.filter((folder) => files.get(folder)?.some((path) => isInPackage(folder, path)))
}

/** pnpm leaves a workspace package only links and `.bin`, and no record. */
function isInPackage(folder: string, path: string): boolean {
  return /^(?:@[^/]+\/|(?!@))[^./][^/]*(?:\/.|\.(?:[cm]js|json)$)/.test(
    path.slice(folder.length + 1),
  )
}
