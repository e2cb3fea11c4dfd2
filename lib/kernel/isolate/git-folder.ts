/**
 * The Git folder as a check sees it: the history and the index, read-only. The rest can hold logins,
 * git-crypt's keys and the files that Concorde has moved aside.
 */

import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { isFile, listIfPresent, readIfPresent, realPathIfPresent } from '../../base/files/files.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { readPublicSettings } from '../../base/git/public-settings.ts'
import { chosenConfinement } from '../../base/programs/confinement.ts'
import { findOwnGitFolder } from '../../base/project/git-folders.ts'
import { primaryFile } from '../../base/project/primary.ts'
import type { Project } from '../../base/project/project.ts'
import { findTop } from '../../base/project/subfolder.ts'
import { type Mount, readOnly, withPaths } from '../sandbox/mounts.ts'

/** Where a check sees its own temporary files. It is short because a socket's path holds 108 bytes. */
export const OWN_FOLDER = '/dev/shm/check'

export const SYSTEM_GIT_SETTINGS = '/etc/gitconfig'

export const PUBLIC_GIT_FILE =
  /^(?:HEAD|objects|refs|packed-refs|reftable|shallow|index|sharedindex\.\w+|info|commondir|gitdir)$/

/** A copy has other inodes than the index records. Git would read every file again, or call it changed. */
const COPY_SETTINGS = '[core]\n\tcheckStat = minimal\n\ttrustctime = false\n'

/** Git LFS stores each file that `git status` or `git diff` rereads, and the Git folder is read-only. */
const LFS_SETTINGS = `[lfs]\n\tstorage = ${OWN_FOLDER}/lfs\n`

export async function mountGitFolder(
  project: Project,
  scratch: Scratch,
  use?: { isForHook: boolean },
): Promise<Mount[]> {
  const { root, gitFolder } = project
  const [own, top] = [findOwnGitFolder(root), findTop(root)]
  const submodules = listSubmoduleFolders(own)
  const [{ repository, user }, ...ofSubmodules] = await Promise.all([
    readPublicSettings(root, undefined, use),
    ...submodules.map((folder) => readPublicSettings(root, folder)),
  ])
  const settings = [repository, ...ofSubmodules.map((each) => each.repository)]
  const repositories = [gitFolder, ...submodules]
  return [
    { kind: 'empty', at: gitFolder },
    ...[...new Set([own, ...repositories])].flatMap(listPublicFiles).map(mountGitFile),
    ...[primaryFile(gitFolder)].filter(existsSync).map((path) => withPaths(readOnly(path))),
    // The copy of a subfolder lacks the file that leads from a linked worktree to its Git folder.
    // Without mounts, a plain copy of that file would lead to the real one.
    ...[join(top, '.git')]
      .filter((it) => (top !== root || !chosenConfinement().hasMounts) && isFile(it))
      .map(mountGitFile),
    ...repositories.map((folder, index) => {
      const text = settings[index] + COPY_SETTINGS + LFS_SETTINGS
      return withPaths(readOnly(scratch.file(`git-config-${index}`, text), join(folder, 'config')))
    }),
    readOnly(scratch.file('git-config-user', user), SYSTEM_GIT_SETTINGS),
  ]
}

export function mountGitFile(path: string): Mount {
  const hasPaths = /\/(?:\.git|commondir|gitdir)$/.test(path)
  return { ...readOnly(path), hasPaths, isObjectStore: path.endsWith('/objects') }
}

function listPublicFiles(folder: string): string[] {
  const names = listIfPresent(folder).filter(({ name }) => PUBLIC_GIT_FILE.test(name))
  const files = names.map(({ name }) => join(folder, name)).filter(existsSync)
  return [...files, ...listAlternates(join(folder, 'objects'))]
}

/** The other object stores that this one borrows from, as after `git clone --reference`. */
function listAlternates(objects: string, seen = new Set<string>()): string[] {
  const lines = readIfPresent(join(objects, 'info/alternates'))?.toString().split('\n') ?? []
  for (const line of lines.filter((each) => each !== '' && !each.startsWith('#'))) {
    const store = resolve(objects, line)
    if (seen.has(store) || !realPathIfPresent(store)) continue
    listAlternates(store, seen.add(store))
  }
  return [...seen]
}

/** The Git folders of submodules at any depth. A submodule's name may have slashes. */
function listSubmoduleFolders(gitFolder: string): string[] {
  const below = (folder: string): string[] =>
    listIfPresent(folder)
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => join(folder, name))
      .flatMap((path) =>
        existsSync(join(path, 'HEAD')) ? [path, ...listSubmoduleFolders(path)] : below(path),
      )
  return below(join(gitFolder, 'modules'))
}
