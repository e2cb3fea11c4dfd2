/** The project as a check sees it: a copy that it may write, with Git and the runtime paths mounted in. */

import { existsSync, mkdirSync, readdirSync, realpathSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { statIfPresent } from '../../base/files/files.ts'
import { foldersAbove, isDirectoryEntry, isWithin, withoutSlash } from '../../base/files/paths.ts'
import { listIgnoredEntries, listTrackedAndUntrackedFiles } from '../../base/git/list-files.ts'
import { listWorktreeTops } from '../../base/git/worktrees.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import { chosenConfinement } from '../../base/programs/confinement.ts'
import type { Check } from '../../base/project/checks-files.ts'
import { FRAMEWORK } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { copyGenerated, type GeneratedFile } from '../runtime/generated.ts'
import { findIgnored } from '../runtime/ignored.ts'
import { primaryCheckoutLinks } from '../runtime/mounts.ts'
import type { RuntimePath } from '../runtime/paths.ts'
import { type Mount, readOnly, writable } from '../sandbox/mounts.ts'
import { SandboxPaths } from '../sandbox/paths.ts'
import { SandboxScratch } from '../sandbox/scratch.ts'
import { mountGitFolder } from './git-folder.ts'
import { findHiddenFiles, type HiddenFiles } from './hidden-files.ts'
import { type Listing, listWorktree, toRaw } from './listing.ts'
import { resolveNamedPaths } from './named-paths.ts'
import { findRuntime, outermost } from './sandbox.ts'
import { type TouchedFile, WorktreeCopy } from './worktree-copy.ts'

/** What runs in a copy: a check, or a command that is treated like one. */
export type ConfinedCommand = Pick<
  Check,
  'argv' | 'env' | 'network' | 'scratch' | 'inputs' | 'read' | 'pass_env' | 'timeout_seconds'
>

export interface CheckCopy extends Disposable {
  /** The copy's folder on the host. */
  path: string
  mounts: Mount[]
  /** They stay the same for all that runs in this copy. */
  paths: SandboxPaths
  /** Whether some large ignored files are links to their read-only originals. */
  hasLinks: boolean
  /** The paths that the check would get by naming them in `read`. */
  listHidden(): Promise<string[]>
  /** The files that were written, added or deleted since it was opened, except those known to be ignored. */
  listTouched(): TouchedFile[]
}

/** What is the same for every check of a run. */
interface Shared {
  scratch: SandboxScratch
  hiddenFiles: HiddenFiles
  generated: GeneratedFile[]
  mounts: Mount[]
}

/** The copies of one run of checks. Checks that run at the same time never share one. */
export class CheckCopies implements Disposable {
  /** What is mounted read-only instead of being copied. */
  readonly readOnlyPaths: RuntimePath[]
  readonly #project: Project
  readonly #shared: Shared
  readonly #idle: { copy: WorktreeCopy; paths: SandboxPaths }[] = []
  /** By the ignored paths that a check names. Each is made for its first copy, so after the checks' files were measured. */
  readonly #listings = new Map<string, Listing>()

  static async of(
    project: Project,
    copyOf?: string,
    mountGit = mountGitFolder,
  ): Promise<CheckCopies> {
    const scratch = new SandboxScratch()
    try {
      const listedAt = Date.now()
      const listed = listTrackedAndUntrackedFiles(project.root)
      const [files, runtime, { ignored, generated }, git] = await Promise.all([
        listed,
        findRuntime(project, listed),
        findIgnored(project),
        mountGit(project, scratch),
      ])
      const readOnlyPaths = outermost([...runtime, ...findInstalledFolders(project, ignored)])
      const shown = [...generated, ...readOnlyPaths].map(({ path }) => path)
      // A virtual environment, for one, names by absolute path the worktree in which it was made.
      const originalLinks =
        copyOf && existsSync(copyOf)
          ? primaryCheckoutLinks({ ...project, primary: copyOf }, readdirSync(project.root))
          : []
      return new CheckCopies(project, readOnlyPaths, {
        scratch,
        hiddenFiles: await findHiddenFiles(project, { files, listedAt, ignored, shown }),
        generated: generated.filter(({ isBorrowed }) => isBorrowed),
        mounts: [...git, ...originalLinks],
      })
    } catch (error) {
      scratch[Symbol.dispose]()
      throw error
    }
  }

  private constructor(project: Project, readOnlyPaths: RuntimePath[], shared: Shared) {
    this.#project = project
    this.readOnlyPaths = readOnlyPaths
    this.#shared = shared
  }

  async open(
    check: ConfinedCommand,
    stop: AbortSignal,
    { copyAll = false } = {},
  ): Promise<CheckCopy> {
    const { root } = this.#project
    const { scratch, generated, mounts } = this.#shared
    const mounted = this.#mountedPaths()
    const listing = this.listFor(check)
    // Without a read-only mount, a write through a link would reach the original.
    const { hasMounts } = chosenConfinement()
    const mustCopy = (file: string) =>
      copyAll || !hasMounts || check.scratch.some((path) => isWithin(file, toRaw(path)))
    const linked = new Set(listing.large.filter((file) => !mustCopy(file)))
    const originals = join(scratch.path, 'originals')
    const { copy, paths } = this.#idle.pop() ?? {
      copy: new WorktreeCopy({ root, originals, copy: scratch.folder('worktree') }),
      paths: new SandboxPaths(this.#project, scratch),
    }
    await copy.restore(listing.entries, linked, stop)
    if (stop.aborted) throw cancelled(stop)
    copyGenerated(generated, copy.path)
    for (const path of check.scratch) {
      const isMounted = mounted.some((each) => isWithin(path, each))
      if (!isMounted && !listing.entries.has(toRaw(path))) {
        mkdirSync(join(copy.path, path), { recursive: true })
      }
    }
    const named = resolveNamedPaths(this.#project, check).inProject
    return {
      path: copy.path,
      paths,
      mounts: [
        writable(copy.path, root),
        ...this.#mountUnderUsualName(copy.path),
        ...(hasMounts ? this.#mountOriginals(listing, originals) : []),
        ...mounts,
        ...named.flatMap((path) => this.#mountNamed(path, copy.path)),
      ],
      hasLinks: linked.size > 0,
      listHidden: async () =>
        [...listing.hidden, ...(await this.#listOnlyInPrimary())].filter(
          (path) =>
            !/^\.(?:concorde|claude)\/|\/\.git\//.test(path) &&
            ![...named, ...mounted].some((each) => isWithin(path, each)),
        ),
      listTouched: () =>
        copy
          .listTouched(listing.ignored)
          .filter(({ path }) => ![...named, ...mounted].some((each) => isWithin(path, each))),
      [Symbol.dispose]: () => void this.#idle.push({ copy, paths }),
    }
  }

  /** The real paths of the generated code that comes from the primary checkout. */
  get borrowedFiles(): string[] {
    return this.#shared.generated.map(({ source }) => source)
  }

  /** What goes into this check's copy. */
  listFor({ inputs, scratch }: ConfinedCommand): Listing {
    const { hiddenFiles } = this.#shared
    const isIgnored = (path: string) =>
      [path, `${path}/`, ...foldersAbove(path)].some((each) => hiddenFiles.ignored.has(each))
    const named = [...inputs, ...scratch].filter(isIgnored)
    const key = named.join('\0')
    const listing =
      this.#listings.get(key) ??
      listWorktree(this.#project.root, this.#mountedPaths(), hiddenFiles, named)
    this.#listings.set(key, listing)
    return listing
  }

  /** The project paths that are not copied, because a mount will cover them or they are another checkout. */
  #mountedPaths(): string[] {
    const { root, gitFolder } = this.#project
    const others = [
      gitFolder,
      ...listWorktreeTops(this.#project).filter((top) => top !== root),
      this.#shared.scratch.path,
    ]
    return [
      ...this.readOnlyPaths.map(({ path }) => path),
      ...others.filter((path) => isWithin(path, root)).map((path) => relative(root, path)),
    ]
  }

  /** The folders that the links to large files lead into, without the hidden files in them. */
  #mountOriginals({ holdersOfLarge, hidden }: Listing, originals: string): Mount[] {
    const masks = hidden
      .filter((path) => holdersOfLarge.some((holder) => isWithin(path, holder)))
      .map((path): Mount => {
        const at = join(originals, withoutSlash(path))
        return isDirectoryEntry(path) ? { kind: 'empty', at } : readOnly('/dev/null', at)
      })
    const { root } = this.#project
    return [
      ...holdersOfLarge.map((path) => readOnly(join(root, path), join(originals, path))),
      ...masks,
    ]
  }

  /** Some tests reach their own project as `../NAME`, and a task's worktree has another name. */
  #mountUnderUsualName(copy: string): Mount[] {
    const { root, primary } = this.#project
    const at = join(dirname(root), basename(primary))
    return isWithin(dirname(root), primary) && at !== root ? [writable(copy, at)] : []
  }

  /** A task's worktree has no ignored files of its own, so the primary checkout's stand in. */
  #mountNamed(path: string, copy: string): Mount[] {
    const { root, primary } = this.#project
    const found = [root, primary].map((top) => join(top, path)).find(existsSync)
    if (found === undefined) return []
    const source = realpathSync(found)
    // A link that is in the copy needs only its target.
    const isLink = statIfPresent(join(copy, path))?.isSymbolicLink()
    return [readOnly(source, isLink ? source : join(root, path))]
  }

  async #listOnlyInPrimary(): Promise<string[]> {
    const { root, primary } = this.#project
    const ignored = root === primary ? [] : await listIgnoredEntries(primary)
    return [...ignored].filter(
      (path) => this.#shared.hiddenFiles.isHidden(path, true) && !existsSync(join(root, path)),
    )
  }

  [Symbol.dispose](): void {
    this.#shared.scratch[Symbol.dispose]()
  }
}

/** Concorde's own programs, and virtual environments under any name. They are large, and no check has cause to write them. */
function findInstalledFolders({ root }: Project, ignored: Set<string>): RuntimePath[] {
  return [...ignored]
    .filter(isDirectoryEntry)
    .map(withoutSlash)
    .filter((path) => path === FRAMEWORK || existsSync(join(root, path, 'pyvenv.cfg')))
    .map((path) => ({ path, source: join(root, path), isFolder: true, isBorrowed: false }))
}
