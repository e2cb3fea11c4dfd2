import { isDirectoryEntry, withoutSlash } from '../../../base/files/paths.ts'
import { type Access, type Boundary, Levels } from '../../../base/ownership/levels.ts'
import type { Kind, Tree } from '../../load/tree.ts'

/** The path that is asked about, with what its name alone does not tell. */
export interface QueriedPath {
  /** A folder that exists has its trailing slash, however it was typed. */
  path: string
  kind: Kind
  isIgnored: boolean
}

export async function inspectPath(tree: Tree, typed: string): Promise<QueriedPath> {
  const kind = tree.kind(typed)
  const name = withoutSlash(typed)
  const spellings: Partial<Record<Kind, string>> = { folder: `${name}/`, file: name }
  const path = spellings[kind] ?? typed
  // Git refuses to look beyond a link.
  const isIgnored = kind !== 'link' && (await tree.ignored([path])).has(path)
  return { path, kind, isIgnored }
}

/** What a worker gets of the subject under a grant. */
export function accessTo({ path, kind, isIgnored }: QueriedPath, boundary: Boundary): Access {
  if (kind === 'link' || kind === 'other') return 'none'
  if (isIgnored && isDirectoryEntry(path)) return 'none'
  const levels = new Levels(boundary)
  return isIgnored ? (levels.exact(path) ?? 'none') : levels.of(path)
}
