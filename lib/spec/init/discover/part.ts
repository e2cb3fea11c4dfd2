import { parentOf } from '../../../base/paths.ts'

/** What will be one Module: a package, a source folder, or the root, whose folder is `''`. */
export interface Part {
  folder: string
  name: string
  kind: string
  declaredBy: string | null
}

/**
 * A folder that several Modules share needs an entry for each thing in it. Past this many, a person
 * can no longer read the list, so a folder is divided only if a manifest demands it.
 */
export const MOST_LOOSE_ENTRIES = 50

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
