/**
 * The Git folder as a hook sees it. It has what a check's has, but can be written, since hooks stage
 * and stash. What they write goes to a copy.
 */

import { cpSync, existsSync, mkdirSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { readIfPresent, replaceFile, statIfPresent } from '../../base/files/files.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { chosenConfinement } from '../../base/programs/confinement.ts'
import { findOwnGitFolder } from '../../base/project/git-folders.ts'
import type { Project } from '../../base/project/project.ts'
import { mountGitFile, mountGitFolder } from '../isolate/git-folder.ts'
import { type Mount, writable } from '../sandbox/mounts.ts'

/** They describe the commit that is being made. */
const COMMIT_FILES = [
  ...['COMMIT_EDITMSG', 'MERGE_HEAD', 'MERGE_MSG', 'MERGE_MODE', 'SQUASH_MSG'],
  ...['ORIG_HEAD', 'REVERT_HEAD', 'CHERRY_PICK_HEAD'],
]

export class PrivateGitFolder {
  readonly #project: Project
  readonly #scratch: Scratch
  readonly #own: string
  readonly #copy: string

  constructor(project: Project, scratch: Scratch) {
    this.#project = project
    this.#scratch = scratch
    this.#own = findOwnGitFolder(project.root)
    this.#copy = scratch.folder('git')
  }

  async mount(): Promise<Mount[]> {
    const { gitFolder } = this.#project
    // Beside the real name, so that its own relative alternates still hold.
    const [objects, realObjects] = [join(gitFolder, 'objects'), join(gitFolder, 'objects-real')]
    const mounts = [writable(this.#copy, gitFolder), { ...mountGitFile(objects), at: realObjects }]
    for (const mount of await mountGitFolder(this.#project, this.#scratch, { isForHook: true })) {
      if (mount.kind !== 'read-only' || mount.at === objects) continue
      const isOwn = [gitFolder, this.#own].includes(dirname(mount.at))
      if (isOwn) this.#add(mount.from, mount.at)
      if (!isOwn || (mount.hasPaths && !chosenConfinement().hasMounts)) mounts.push(mount)
    }
    replaceFile(join(this.#copy, 'objects/info/alternates'), '../objects-real\n')
    mkdirSync(join(this.#copy, 'hooks'))
    const index = join(this.#own, 'index')
    this.#add(resolve(process.env.GIT_INDEX_FILE ?? index), index)
    for (const file of COMMIT_FILES.map((name) => join(this.#own, name))) this.#add(file, file)
    return mounts
  }

  /** Where the copy has this file of the worktree's own Git folder. */
  pathOf(name: string): string {
    return this.#inCopy(join(this.#own, name))
  }

  /** The copy starts without reflogs, and Git removes the stash's when its last entry is dropped. */
  get hasNewStash(): boolean {
    const log = join(this.#copy, 'logs/refs/stash')
    return statIfPresent(log)?.isFile() === true && Boolean(readIfPresent(log)?.length)
  }

  #add(from: string, at: string): void {
    // Another Git command may be writing a ref.
    const filter = (path: string) => path === from || !path.endsWith('.lock')
    if (existsSync(from))
      cpSync(from, this.#inCopy(at), { recursive: true, dereference: true, filter })
  }

  #inCopy(path: string): string {
    return join(this.#copy, relative(this.#project.gitFolder, path))
  }
}
