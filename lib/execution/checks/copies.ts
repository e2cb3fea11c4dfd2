/** The project as a check sees it: a copy that it may write, with Git and the runtime paths mounted in. */

import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { statIfPresent } from '../../base/files/files.ts'
import { isDirectoryEntry, isWithin, withoutSlash } from '../../base/files/paths.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import type { Check } from '../../base/project/checks-files.ts'
import type { Project } from '../../base/project/project.ts'
import { type Mount, readOnly, writable } from '../../kernel/bubblewrap/mounts.ts'
import { SandboxScratch } from '../../kernel/bubblewrap/scratch.ts'
import { copyGenerated, type GeneratedFile } from '../../kernel/runtime/generated.ts'
import { findIgnored, type Ignored } from '../../kernel/runtime/ignored.ts'
import { primaryCheckoutLinks } from '../../kernel/runtime/mounts.ts'
import type { RuntimePath } from '../../kernel/runtime/paths.ts'
import { type Listing, listWorktree, toRaw } from './listing.ts'
import { findHiddenPaths, findRuntime, OWN_FOLDER, outermost } from './sandbox.ts'
import { WorktreeCopy } from './worktree-copy.ts'

/** A copy has other inodes than the index records. Git would read every file again, or call it changed. */
const GIT_SETTINGS = '\n[core]\n\tcheckStat = minimal\n\ttrustctime = false\n'

/** Git LFS stores each file that `git status` or `git diff` rereads, and the Git folder is read-only. */
const LFS_SETTINGS = `[lfs]\n\tstorage = ${OWN_FOLDER}/lfs\n`

export interface CheckCopy extends Disposable {
  /** The copy's folder on the host. */
  path: string
  mounts: Mount[]
  /** Whether some large ignored files are links to their read-only originals. */
  hasLinks: boolean
}

/** The copies of one run of checks. Checks that run at the same time never share one. */
export class CheckCopies implements Disposable {
  /** What is mounted read-only instead of being copied. */
  readonly readOnlyPaths: RuntimePath[]
  readonly #project: Project
  readonly #ignored: Set<string>
  readonly #generated: GeneratedFile[]
  readonly #originalLinks: Mount[]
  readonly #scratch = new SandboxScratch()
  readonly #idle: WorktreeCopy[] = []
  /** Made for the first copy, so after the checks' files were measured. */
  #listing: Listing | undefined

  static async of(project: Project, copyOf?: string): Promise<CheckCopies> {
    const found = await Promise.all([findRuntime(project), findIgnored(project)])
    return new CheckCopies(project, ...found, copyOf)
  }

  private constructor(
    project: Project,
    runtime: RuntimePath[],
    { ignored, generated }: Ignored,
    copyOf?: string,
  ) {
    // A virtual environment, for one, names by absolute path the worktree in which it was made.
    this.#originalLinks =
      copyOf && existsSync(copyOf)
        ? primaryCheckoutLinks({ ...project, primary: copyOf }, readdirSync(project.root))
        : []
    this.#project = project
    this.#ignored = ignored
    this.#generated = generated.filter(({ isBorrowed }) => isBorrowed)
    this.readOnlyPaths = outermost([...runtime, ...recordFolders(project, ignored)])
  }

  async open({ scratch }: Check, stop: AbortSignal, { copyAll = false } = {}): Promise<CheckCopy> {
    const { root } = this.#project
    const mounted = this.#mountedPaths()
    this.#listing ??= listWorktree(root, mounted, this.#ignored)
    const { entries, large, holdersOfLarge } = this.#listing
    const mustCopy = (file: string) =>
      copyAll || scratch.some((path) => isWithin(file, toRaw(path)))
    const linked = new Set(large.filter((file) => !mustCopy(file)))
    const originals = join(this.#scratch.path, 'originals')
    const copy =
      this.#idle.pop() ??
      new WorktreeCopy({ root, originals, copy: this.#scratch.folder('worktree') }, entries)
    await copy.restore(linked, stop)
    if (stop.aborted) throw cancelled(stop)
    copyGenerated(this.#generated, copy.path)
    for (const path of scratch) {
      const isThere = mounted.some((each) => isWithin(path, each)) || entries.has(toRaw(path))
      if (!isThere) mkdirSync(join(copy.path, path), { recursive: true })
    }
    return {
      path: copy.path,
      mounts: [
        // The machine's folders can be read, and among them is the one that holds all the copies.
        { kind: 'empty', at: this.#scratch.path },
        writable(copy.path, root),
        ...holdersOfLarge.map((path) => readOnly(join(root, path), join(originals, path))),
        ...this.#gitSettings(),
        ...this.#originalLinks,
      ],
      hasLinks: linked.size > 0,
      [Symbol.dispose]: () => void this.#idle.push(copy),
    }
  }

  /** The project paths that a mount will cover. */
  #mountedPaths(): string[] {
    const { root } = this.#project
    const hidden = [...findHiddenPaths(this.#project), this.#scratch.path]
    return [
      ...this.readOnlyPaths.map(({ path }) => path),
      ...hidden.filter((path) => isWithin(path, root)).map((path) => relative(root, path)),
    ]
  }

  #gitSettings(): Mount[] {
    const file = join(this.#project.gitFolder, 'config')
    if (!statIfPresent(file)?.isFile()) return []
    const copy = join(this.#scratch.path, 'git-config')
    if (!statIfPresent(copy))
      this.#scratch.file('git-config', readFileSync(file) + GIT_SETTINGS + LFS_SETTINGS)
    return [readOnly(copy, file)]
  }

  [Symbol.dispose](): void {
    this.#scratch[Symbol.dispose]()
  }
}

/** Git's folder and those that Concorde keeps for itself are large, and no check has cause to write them. */
function recordFolders({ root }: Project, ignored: Set<string>): RuntimePath[] {
  const own = [...ignored].filter((path) => isWithin(path, '.concorde') && isDirectoryEntry(path))
  return ['.git', ...own.map(withoutSlash)]
    .map((path) => ({ path, source: join(root, path), isFolder: true, isBorrowed: false }))
    .filter(({ source }) => statIfPresent(source)?.isDirectory())
}
