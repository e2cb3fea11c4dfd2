/**
 * Merges two commits in a temporary worktree that the repository does not know of. That worktree starts
 * without files, so Git writes only those that the merge changes. It gets them all only for a merge
 * driver, which may be a script of the repository. No hook and no filter runs.
 */

import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { replaceFile } from '../files/files.ts'
import { Scratch } from '../files/scratch.ts'
import type { Project } from '../project/project.ts'
import { findPrefix, findTop } from '../project/subfolder.ts'
import { git, gitList, joinWithNul, runGit } from './call.ts'
import { checkOutMissingFiles } from './checkout.ts'
import { diffTrees } from './diff.ts'
import { listTrackedFilesNamed } from './list-files.ts'
import { loadIndex, stageObjects } from './staging.ts'

/** Each flag overrides a setting with which Git would make another kind of merge. */
const MERGE = [
  ...['merge', '--no-ff', '--no-squash', '--no-commit', '--strategy=ort'],
  ...['--no-autostash', '--no-edit'],
]

const SETTINGS = [
  ...['core.fsmonitor=', 'rerere.enabled=false', 'core.sparseCheckout=false'],
  ...['core.splitIndex=false', 'core.safecrlf=false', 'submodule.recurse=false'],
  // Git asks for a committer although it commits nothing, and the user's may not apply in this folder.
  ...['user.name=Concorde', 'user.email=concorde@localhost'],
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
  readonly #project: Project
  /** Its paths start at the top of the repository. This leads from there to the project. */
  readonly prefix: string
  readonly repo: { root: string; env: Record<string, string>; settings: string[] }

  /** Without `keepsObjects`, nothing at all is written to the repository. */
  constructor(project: Project, { keepsObjects }: { keepsObjects: boolean }) {
    const { gitFolder } = project
    this.#project = project
    this.prefix = findPrefix(project.root)
    this.repo = { root: this.#scratch.folder('tree'), env: {}, settings: [...SETTINGS] }
    replaceFile(join(this.repo.root, '.git/commondir'), `${gitFolder}\n`)
    if (keepsObjects) return
    const objects = this.#scratch.folder('objects')
    replaceFile(join(objects, 'info/alternates'), `${join(gitFolder, 'objects')}\n`)
    this.repo.env.GIT_OBJECT_DIRECTORY = objects
  }

  /**
   * Merges `commit` into the commit `into`, and returns the conflicts. `addIgnoredFiles` is called
   * before a merge driver runs, which may need the project's packages.
   */
  async merge(
    into: string,
    commit: string,
    addIgnoredFiles: (folder: string) => Promise<void>,
  ): Promise<Conflict[]> {
    const { repo } = this
    replaceFile(join(repo.root, '.git/HEAD'), `${into}\n`)
    if (existsSync(join(this.#project.gitFolder, 'reftable'))) {
      // There Git keeps a worktree's HEAD in a table, and does not read the file.
      mkdirSync(join(repo.root, '.git/reftable'))
      await git(repo, ['update-ref', '--no-deref', 'HEAD', into])
    }
    const [settings] = await Promise.all([this.#adoptSettings(), loadIndex(repo, 'HEAD')])
    // The attributes choose the merge drivers, and Git reads them from disk.
    await checkOutMissingFiles(repo, await listTrackedFilesNamed(repo, '.gitattributes'))
    if (await this.#mayRunDriver(settings, into, commit)) {
      await git(repo, ['checkout-index', '--all', '--index', '--force'])
      await addIgnoredFiles(repo.root)
    }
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
    await this.resolveTo(path, { mode, object })
  }

  async resolveTo(path: string, { mode, object }: IndexEntry): Promise<void> {
    await stageObjects(this.repo, [{ mode, object, path }])
  }

  /**
   * Takes over the checkout's merge settings, since an `includeIf` may not apply in this folder.
   * Filters are turned off: Git LFS would download each file for nothing, and git-crypt has no key here.
   */
  async #adoptSettings(): Promise<string[]> {
    const args = ['config', '-z', '--get-regexp', '^(filter|merge)\\.']
    const entries = await gitList(this.#project.root, args, { answers: [1] })
    const settings = entries.map((entry) => {
      const [name = ''] = entry.split('\n')
      if (name.startsWith('merge.')) return entry.replace('\n', '=')
      return name.endsWith('.required') ? `${name}=false` : `${name}=`
    })
    this.repo.settings.push(...settings)
    return settings
  }

  /** Whether one of the user's merge drivers is set for a file in which the two commits differ. */
  async #mayRunDriver(settings: string[], into: string, commit: string): Promise<boolean> {
    const drivers = new Set(
      settings.flatMap((each) => /^merge\.(.+?)\.driver=/.exec(each)?.[1] ?? []),
    )
    if (drivers.size === 0) return false
    if (settings.some((each) => each.startsWith('merge.default='))) return true
    const changes = await diffTrees(findTop(this.#project.root), into, commit)
    const fields = await gitList(this.repo, ['check-attr', '-z', '--stdin', 'merge'], {
      input: joinWithNul(changes.map(({ path }) => path)),
    })
    // Git answers with the path, the attribute's name and its value.
    return fields.some((value, index) => index % 3 === 2 && drivers.has(value))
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
