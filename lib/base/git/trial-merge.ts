/**
 * Merges two commits in a temporary worktree that the repository does not know of. That worktree starts
 * without files, so Git writes only those that the merge changes. No hook and no filter runs.
 */
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { replaceFile } from '../files/files.ts'
import { Scratch } from '../files/scratch.ts'
import { git, gitList, joinWithNul, NO_HOOKS, runGit } from './call.ts'
import { checkOutMissingFiles } from './checkout.ts'
import { listTrackedFilesNamed } from './list-files.ts'
import { loadIndex } from './staging.ts'

/** Each flag overrides a setting with which Git would make another kind of merge. */
const MERGE = [
  ...['merge', '--no-ff', '--no-squash', '--no-commit', '--strategy=ort'],
  ...['--no-autostash', '--no-edit'],
]

const SETTINGS = [
  ...[NO_HOOKS, 'core.fsmonitor=', 'rerere.enabled=false', 'core.sparseCheckout=false'],
  ...['core.splitIndex=false', 'core.safecrlf=false', 'submodule.recurse=false'],
]

/** `git merge-file` exits with the number of conflicts, up to this. */
const CONFLICT_COUNTS = Array.from({ length: 127 }, (_, index) => index + 1)

/** Longer than any marker that a file's own text would hold. */
export const MARKER_LENGTH = 41

export interface IndexEntry {
  mode: string
  object: string
}

/** A side is absent if that commit lacks the file. */
export interface Conflict {
  path: string
  base?: IndexEntry
  ours?: IndexEntry
  theirs?: IndexEntry
}

export class TrialMerge implements Disposable {
  readonly #scratch = new Scratch()
  readonly #gitFolder: string
  readonly repo: { root: string; env: Record<string, string>; settings: string[] }

  /** Without `keepsObjects`, nothing at all is written to the repository. */
  constructor(gitFolder: string, { keepsObjects }: { keepsObjects: boolean }) {
    this.#gitFolder = gitFolder
    this.repo = { root: this.#scratch.folder('tree'), env: {}, settings: [...SETTINGS] }
    replaceFile(join(this.repo.root, '.git/commondir'), `${gitFolder}\n`)
    if (keepsObjects) return
    const objects = this.#scratch.folder('objects')
    replaceFile(join(objects, 'info/alternates'), `${join(gitFolder, 'objects')}\n`)
    this.repo.env.GIT_OBJECT_DIRECTORY = objects
  }

  /** Merges `commit` into the commit `into`, and returns the conflicts. */
  async merge(into: string, commit: string): Promise<Conflict[]> {
    const { repo } = this
    replaceFile(join(repo.root, '.git/HEAD'), `${into}\n`)
    if (existsSync(join(this.#gitFolder, 'reftable'))) {
      // There Git keeps a worktree's HEAD in a table, and does not read the file.
      mkdirSync(join(repo.root, '.git/reftable'))
      await git(repo, ['update-ref', '--no-deref', 'HEAD', into])
    }
    await Promise.all([this.#turnOffFilters(), loadIndex(repo, 'HEAD')])
    // The attributes choose the merge drivers, and Git reads them from disk.
    await checkOutMissingFiles(repo, await listTrackedFilesNamed(repo, '.gitattributes'))
    return await git(repo, [...MERGE, commit]).then(
      () => [],
      async (failure) => {
        const conflicts = await this.#listConflicts()
        return conflicts.length > 0 ? conflicts : Promise.reject(failure)
      },
    )
  }

  /** The three versions merged by lines, with each conflict marked in the diff3 style. */
  async markConflicts(base: Buffer, ours: Buffer, theirs: Buffer): Promise<Buffer> {
    const files = Object.entries({ ours, base, theirs }).map(([name, content]) =>
      this.#scratch.file(name, content),
    )
    const flags = ['--stdout', '--diff3', `--marker-size=${MARKER_LENGTH}`]
    const args = ['merge-file', ...flags, ...files]
    return (await runGit(this.repo, args, { answers: CONFLICT_COUNTS })).stdout
  }

  async resolve(path: string, mode: string, content: Buffer): Promise<void> {
    const file = this.#scratch.file('resolved', content)
    const object = await git(this.repo, ['hash-object', '-w', '--no-filters', '--', file])
    await git(this.repo, ['update-index', '-z', '--index-info'], {
      input: joinWithNul([`${mode} ${object} 0\t${path}`]),
    })
  }

  /** A merge works on blobs. Git LFS would download each file for nothing, and git-crypt has no key here. */
  async #turnOffFilters(): Promise<void> {
    const args = ['config', '-z', '--name-only', '--get-regexp', '^filter\\.']
    for (const name of await gitList(this.repo, args, { answers: [1] })) {
      this.repo.settings.push(name.endsWith('.required') ? `${name}=false` : `${name}=`)
    }
  }

  async #listConflicts(): Promise<Conflict[]> {
    const conflicts = new Map<string, Conflict>()
    for (const line of await gitList(this.repo, ['ls-files', '-z', '--unmerged'])) {
      const tab = line.indexOf('\t')
      const [mode, object, stage] = line.slice(0, tab).split(' ')
      const path = line.slice(tab + 1)
      const side = ['base', 'ours', 'theirs'][Number(stage) - 1] as string
      conflicts.set(path, { ...conflicts.get(path), path, [side]: { mode, object } })
    }
    return [...conflicts.values()]
  }

  [Symbol.dispose](): void {
    this.#scratch[Symbol.dispose]()
  }
}
