import { type Location, Refusal } from '../../base/errors.ts'
import { parentOf, withoutSlash } from '../../base/paths.ts'

export type Kind = 'file' | 'folder' | 'link' | 'other' | 'missing'

/** The project's files as the Specs see them: those of a worktree, or of a commit. */
export abstract class Tree {
  readonly #folderKinds = new Map<string, Kind>([['', 'folder']])

  /** What is at `path` itself, given that every folder above it is a real one. */
  protected abstract kindOfLeaf(path: string): Kind

  /** The content of a path whose kind is `file`. */
  abstract content(path: string): Buffer

  /** The regular files that the directory entry `folder` covers, in no order. */
  abstract covered(folder: string): Promise<string[]>

  /** Names the files that will be read next, for a tree that fetches many faster than one. */
  async prefetch(_paths: string[]): Promise<void> {}

  /** A path with a symbolic link anywhere on its way is a `link`. */
  kind(path: string): Kind {
    const above = this.#folderKind(parentOf(path))
    if (above === 'folder') return this.kindOfLeaf(withoutSlash(path))
    return above === 'link' ? 'link' : 'missing'
  }

  /** The content of a file that must be there. `missing` shapes the refusal when it is not. */
  require(path: string, missing: { code: string; remedy: string; location?: Location }): Buffer {
    const kind = this.kind(path)
    if (kind === 'file') return this.content(path)
    throw new Refusal({ location: { path }, ...missing, detail: `${path} ${NOT_A_FILE[kind]}` })
  }

  #folderKind(folder: string): Kind {
    const kind = this.#folderKinds.get(folder) ?? this.kind(folder)
    this.#folderKinds.set(folder, kind)
    return kind
  }
}

export const NOT_A_FILE: Record<Exclude<Kind, 'file'>, string> = {
  missing: 'does not exist',
  folder: 'is a folder, not a file',
  link: 'is reached through a symbolic link',
  other: 'is not a regular file',
}
