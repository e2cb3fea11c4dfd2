import { readFileSync, statSync } from 'node:fs'
import { join, relative } from 'node:path'
import type { Grant } from '#schemas/grant'
import { realPathIfPresent } from '../../base/files/files.ts'
import { nameOf } from '../../base/files/paths.ts'
import { MIB } from '../../base/files/sizes.ts'
import { listTrackedFiles } from '../../base/git/list-files.ts'
import { readBlobs } from '../../base/git/objects.ts'
import { Levels, RANK } from '../../base/ownership/levels.ts'

/** What the installer writes into CLAUDE.md. It is guidance for the main agent, and would mislead a worker. */
const MANAGED_BLOCK =
  /(?:^[ \t]*<!-- concorde:start -->|<!-- concorde:start -->[ \t]*$)[\s\S]*?<!-- concorde:end -->/gm

const LARGEST_FILE = MIB

export interface InstructionFile {
  path: string
  /** The project path that it leads to, if it is a link. */
  realPath: string
  text: string
}

/**
 * Reads project files for a brief. It skips files that Git ignores or that the grant does not make
 * readable.
 */
export class InstructionFiles {
  readonly #root: string
  readonly levels: Levels
  readonly #listed: Set<string>
  readonly #commit: string | undefined

  /** With a `commit`, each file is read as it was there. */
  static async open(root: string, grant: Grant, commit?: string): Promise<InstructionFiles> {
    // The grant lists most new files itself, which spares Git a walk of the worktree.
    const listed = [...(await listTrackedFiles(root)), ...grant.entries.map(({ path }) => path)]
    return new InstructionFiles(root, new Levels(grant), new Set(listed), commit)
  }

  private constructor(root: string, levels: Levels, listed: Set<string>, commit?: string) {
    this.#root = root
    this.levels = levels
    this.#listed = listed
    this.#commit = commit
  }

  /** The readable files that have one of these names. */
  named(names: string[]): string[] {
    const hasName = (path: string) =>
      names.some((name) => path.endsWith(name) && nameOf(path) === name)
    return [...this.#listed].filter((path) => hasName(path) && this.#resolve(path))
  }

  async read(path: string): Promise<InstructionFile | undefined> {
    const realPath = this.#resolve(path)
    if (!realPath) return undefined
    const [bytes] = this.#commit
      ? await readBlobs(this.#root, [`${this.#commit}:${realPath}`])
      : [readFileSync(join(this.#root, realPath))]
    if (!bytes || bytes.includes(0)) return undefined
    const text = bytes.toString().replaceAll('\r\n', '\n').replace(MANAGED_BLOCK, '').trim()
    return { path, realPath, text }
  }

  /** A link counts as the file that it leads to. */
  #resolve(path: string): string | undefined {
    const file = this.#listed.has(path) && realPathIfPresent(join(this.#root, path))
    if (!file) return undefined
    const realPath = relative(this.#root, file)
    const isReadable = this.#listed.has(realPath) && RANK[this.levels.of(realPath)] >= RANK.ro
    const stats = isReadable ? statSync(file) : undefined
    return stats?.isFile() && stats.size <= LARGEST_FILE ? realPath : undefined
  }
}
