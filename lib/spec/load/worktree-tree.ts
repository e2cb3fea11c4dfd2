import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { foldersAbove, isDirectoryEntry, parentOf, withoutSlash } from '../../base/files/paths.ts'
import { matchIgnoreRules } from '../../base/git/ignore-rules.ts'
import { LeftOutFiles } from '../../base/git/left-out-files.ts'
import { describeGitVariables, readPathSettings } from '../../base/git/path-settings.ts'
import { skipsFile, skipsFolder } from '../../base/ownership/entries.ts'
import { findOwnGitFolder, findSharedGitFolder } from '../../base/project/git-folders.ts'
import { shellCommand } from '../../base/text/text.ts'
import { type Children, Disk } from './disk.ts'
import { GitIndex } from './git-index.ts'
import { GitWatch } from './git-watch.ts'
import { type Kind, type Listing, Tree } from './tree.ts'
import { isRepository, type WorktreeListing, walkWorktree } from './walk-worktree.ts'

/** The files that a sparse checkout leaves out are in it too, or they would count as deleted. */
export class WorktreeTree extends Tree {
  readonly root: string
  readonly commit = undefined
  override readonly isWorktree = true
  readonly disk: Disk
  readonly #matchesRule = new Map<string, boolean>()
  #index: Promise<GitIndex> | undefined
  #watch: Promise<GitWatch | undefined> | undefined
  #leftOut: LeftOutFiles | undefined
  #whole: Promise<WorktreeListing> | undefined
  #bindable: Promise<WorktreeListing> | undefined

  constructor(root: string, disk = new Disk(root)) {
    super()
    this.root = root
    this.disk = disk
  }

  /** The same worktree, with the same answers from Git's index. */
  readingFrom(disk: Disk): WorktreeTree {
    const tree = new WorktreeTree(this.root, disk)
    tree.#index = this.#index
    tree.#leftOut = this.#leftOutFiles()
    return tree
  }

  /** What the answers depend on besides that which `disk` sees. */
  async describeGitState(): Promise<string> {
    return `${(await this.gitIndex()).tracked.digest} ${describeGitVariables()}`
  }

  /** Has Git list what it tracks now, on another core, while the caller reads the Specs. */
  prefetchListing(): this {
    this.gitIndex().catch(() => {})
    return this
  }

  protected kindOfLeaf(path: string): Kind {
    const folder = parentOf(path)
    const name = path.slice(folder.length)
    const leftOut = () => this.#leftOutFiles().list(folder)
    return (
      this.disk.kindIn(folder, name) ?? leftOut().find((it) => it.name === name)?.kind ?? 'missing'
    )
  }

  content(path: string): Buffer {
    try {
      return this.disk.read(path)
    } catch (error) {
      const leftOut = this.#leftOutFiles().read(path)
      if (leftOut) return leftOut
      if ((error as NodeJS.ErrnoException).code !== 'EACCES') throw error
      throw new Refusal({
        code: 'unreadable_file',
        detail: 'you have no permission to read the file',
        remedy: `Run: ${shellCommand(['chmod', 'a+r', '--', path])}`,
        location: { path },
      })
    }
  }

  protected size(path: string): number {
    return this.disk.size(path) ?? this.#leftOutFiles().read(path)?.length ?? 0
  }

  async tracked(): Promise<string[]> {
    return (await this.gitIndex()).files
  }

  override watch(): Promise<GitWatch | undefined> {
    this.#watch ??= GitWatch.start(this.root)
    return this.#watch
  }

  override async trackedProtected(): Promise<string[]> {
    return (await this.gitIndex()).tracked.protectedPaths
  }

  async untracked(): Promise<string[]> {
    return (await this.listing()).untracked
  }

  override async mayLieInRepository(path: string): Promise<boolean> {
    const { submodules } = (await this.gitIndex()).tracked
    return foldersAbove(`${path}.`).some(
      (folder) => submodules.includes(withoutSlash(folder)) || isRepository(this, folder),
    )
  }

  override listing(): Promise<WorktreeListing> {
    this.#whole ??= walkWorktree(this, { withReserved: true })
    return this.#whole
  }

  override bindableListing(): Promise<Listing> {
    this.#bindable ??= this.#whole ?? walkWorktree(this, { withReserved: false })
    return this.#bindable
  }

  /** Git is asked only about what it does not track, and before such a folder is entered. */
  async covered(folders: string[]): Promise<string[]> {
    const files: string[] = []
    let pending = folders.filter((folder) => this.kind(folder) === 'folder').sort()
    while (pending.length > 0) {
      const index = await this.gitIndex()
      const ignored = await this.ignored(pending)
      const untracked: string[] = []
      const enter = (folder: string) => {
        for (const [name, kind] of this.children(folder)) {
          const isFolder = kind === 'folder'
          if (isFolder ? skipsFolder(name) : kind !== 'file' || skipsFile(name)) continue
          const child = isFolder ? `${folder}${name}/` : folder + name
          if (!index.tracks(child)) untracked.push(child)
          else if (isFolder) enter(child)
          else files.push(child)
        }
      }
      for (const path of pending.filter((each) => !ignored.has(each))) {
        if (isDirectoryEntry(path)) enter(path)
        else files.push(path)
      }
      pending = untracked
    }
    return files
  }

  async ignored(paths: string[]): Promise<Set<string>> {
    if (paths.length === 0) return new Set()
    const index = await this.gitIndex()
    const untracked = paths.filter((path) => !index.tracks(path))
    // With its slash, a folder would match the rule "folder/*", which is about what it holds.
    const unknown = untracked.map(withoutSlash).filter((path) => !this.#matchesRule.has(path))
    if (unknown.length > 0 && this.disk.isRecording) await this.#dependOnIgnoreRules(unknown)
    const matches = await matchIgnoreRules(this.root, unknown)
    for (const path of unknown) this.#matchesRule.set(path, matches.has(path))
    return new Set(untracked.filter((path) => this.#matchesRule.get(withoutSlash(path))))
  }

  children(folder: string): Children {
    const onDisk = this.disk.children(folder)
    const leftOut = this.#leftOutFiles().list(folder)
    if (leftOut.length === 0) return onDisk
    return new Map([...leftOut.map(({ name, kind }) => [name, kind] as const), ...onDisk])
  }

  gitIndex(): Promise<GitIndex> {
    this.#index ??= GitIndex.of(this.root)
    return this.#index
  }

  async #dependOnIgnoreRules(paths: string[]): Promise<void> {
    const { root, disk } = this
    const { userIgnoreFile, files } = await readPathSettings(root)
    for (const file of [userIgnoreFile, ...files]) disk.dependOn(file)
    disk.dependOn(join(findSharedGitFolder(findOwnGitFolder(root)), 'info/exclude'))
    for (const folder of new Set(paths.flatMap(foldersAbove))) {
      disk.dependOn(`${root}/${folder}.gitignore`)
    }
    // The project may be a subfolder of its repository.
    for (let folder = root; ; folder = dirname(folder)) {
      disk.dependOn(join(folder, '.gitignore'))
      if (existsSync(join(folder, '.git')) || folder === dirname(folder)) break
    }
  }

  #leftOutFiles(): LeftOutFiles {
    this.#leftOut ??= new LeftOutFiles(this.root)
    return this.#leftOut
  }
}
