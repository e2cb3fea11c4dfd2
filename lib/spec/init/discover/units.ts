import { parentOf } from '../../../base/files/paths.ts'

/** What will be one Module: a package, a source folder, some files of a folder, or the root. */
export interface Part {
  /** `''` for the root. */
  folder: string
  name: string
  kind: string
  declaredBy: string | null
  /** Only for a part that has some of its folder's files, and not the folder. */
  files?: string[]
}

/** The parts of a project as a tree. */
export class PartTree<Member extends Part> {
  readonly root: Member
  /** All but the root. */
  readonly parts: Member[]
  readonly #byPath = new Map<string, Member>()

  constructor(root: Member, parts: Member[]) {
    this.root = root
    this.parts = parts
    for (const part of [root, ...parts]) {
      for (const path of part.files ?? [part.folder]) this.#byPath.set(path, part)
    }
  }

  /** The innermost part that has the file or folder. */
  holding(path: string): Member {
    return this.#byPath.get(nearestClaim(this.#byPath, path)) ?? this.root
  }

  parentOf(part: Member): Member | undefined {
    if (part === this.root) return undefined
    return this.holding(part.files ? part.folder : parentOf(part.folder))
  }

  /** `part` and the parts around it, innermost first. */
  lineOf(part: Member): Member[] {
    const parent = this.parentOf(part)
    return [part, ...(parent ? this.lineOf(parent) : [])]
  }

  /** The innermost part that is or contains each of `parts`. */
  around(parts: Member[]): Member | undefined {
    const [first, ...others] = [...new Set(parts)].map((part) => this.lineOf(part))
    return first?.find((part) => others.every((line) => line.includes(part)))
  }
}

/** The longest of `claims` that is `path` or a folder above it, or else `''`. */
export function nearestClaim(claims: { has(path: string): boolean }, path: string): string {
  let claim = path
  while (claim !== '' && !claims.has(claim)) claim = parentOf(claim)
  return claim
}

/** The file or folder directly in `folder` that is or holds `path`. */
export function childOf(folder: string, path: string): string {
  return path.slice(0, path.indexOf('/', folder.length) + 1) || path
}
