import { copyFileSync, statSync, utimesSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { compareBytes } from '../../base/files/paths.ts'
import { Scratch } from '../../base/files/scratch.ts'
import { type GitOptions, git, gitList } from '../../base/git/run.ts'
import { possiblePlaceholders } from '../../base/ownership/placeholders.ts'
import { BINDING } from '../records/binding.ts'

/** What a commit would hold at a path. A deleted path has no mode. */
export interface DraftEntry {
  path: string
  mode: string | null
  object: string
}

/**
 * A private copy of a worktree's index. Staging and committing happen in it, so that no failure and
 * no kill leaves the user's own index half changed.
 */
export class Draft implements Disposable {
  readonly root: string
  readonly scratch = new Scratch()
  readonly #index = join(this.scratch.path, 'index')

  constructor(root: string) {
    this.root = root
  }

  /** Stages all that Git does not ignore, but never the binding or a sandbox's placeholders. */
  async stage(): Promise<void> {
    const own = resolve(this.root, await git(this.root, ['rev-parse', '--git-path', 'index']))
    const written = Math.floor(statSync(own).mtimeMs / 1000)
    copyFileSync(own, this.#index)
    // Git tells by the index's age which files may have changed within the second of its writing.
    utimesSync(this.#index, written, written)
    const empty = possiblePlaceholders(this.root).map((path) => `:(literal)${path}`)
    const leftOut =
      empty.length > 0 ? await this.gitList(['ls-files', '-z', '--others', '--', ...empty]) : []
    await this.git(['add', '--all'])
    await this.git(['update-index', '--force-remove', '--', BINDING, ...leftOut])
  }

  /** The paths at which the draft differs from `commit`, in byte order. */
  async changesFrom(commit: string): Promise<DraftEntry[]> {
    const flags = ['--cached', '--raw', '-z', '--no-renames', '--ignore-submodules=none']
    const fields = await this.gitList(['diff-index', ...flags, commit, '--'])
    const entries: DraftEntry[] = []
    for (let index = 0; index < fields.length; index += 2) {
      const [, mode = '', , object = '', status] = (fields[index] ?? '').split(' ')
      entries.push({ path: fields[index + 1] ?? '', mode: status === 'D' ? null : mode, object })
    }
    return entries.sort((left, right) => compareBytes(left.path, right.path))
  }

  git(args: string[], options?: GitOptions): Promise<string> {
    return git(this.root, args, { ...options, env: { GIT_INDEX_FILE: this.#index } })
  }

  gitList(args: string[]): Promise<string[]> {
    return gitList(this.root, args, { env: { GIT_INDEX_FILE: this.#index } })
  }

  [Symbol.dispose](): void {
    this.scratch[Symbol.dispose]()
  }
}
