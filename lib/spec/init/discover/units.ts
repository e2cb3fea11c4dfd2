import { parentOf } from '../../../base/files/paths.ts'

/** What will be one Module: a package, a source folder, some files of a folder, or the root. */
export interface Unit {
  /** `''` for the root. */
  folder: string
  name: string
  kind: string
  declaredBy: string | null
  /** Set only for a unit that has some of its folder's files instead of the whole folder. */
  files?: string[]
  /** A file beside its folder that it has too: in Rust, `net.rs` is the top of `net/`. */
  head?: string
}

/** The units of a project as a tree. */
export class UnitTree<Member extends Unit> {
  readonly root: Member
  /** All but the root. */
  readonly units: Member[]
  readonly #byPath = new Map<string, Member>()

  constructor(root: Member, units: Member[]) {
    this.root = root
    this.units = units
    for (const unit of [root, ...units]) {
      for (const path of unit.files ?? [unit.folder]) this.#byPath.set(path, unit)
      if (unit.head) this.#byPath.set(unit.head, unit)
    }
  }

  /** The innermost unit that has the file or folder. */
  ownerOf(path: string): Member {
    return this.#byPath.get(nearestEnclosing(this.#byPath, path)) ?? this.root
  }

  parentOf(unit: Member): Member | undefined {
    if (unit === this.root) return undefined
    return this.ownerOf(unit.files ? unit.folder : parentOf(unit.folder))
  }

  /** `unit` and the units around it, innermost first. */
  withAncestors(unit: Member): Member[] {
    const parent = this.parentOf(unit)
    return [unit, ...(parent ? this.withAncestors(parent) : [])]
  }

  /** The innermost unit that is or contains each of `units`. */
  commonAncestor(units: Member[]): Member | undefined {
    const [first, ...others] = [...new Set(units)].map((unit) => this.withAncestors(unit))
    return first?.find((unit) => others.every((line) => line.includes(unit)))
  }
}

/** The longest of `claims` that is `path` or a folder above it, or else `''`. */
export function nearestEnclosing(claims: { has(path: string): boolean }, path: string): string {
  let claim = path
  while (claim !== '' && !claims.has(claim)) claim = parentOf(claim)
  return claim
}

/** The file or folder directly in `folder` that is or holds `path`. */
export function childOf(folder: string, path: string): string {
  return path.slice(0, path.indexOf('/', folder.length) + 1) || path
}
