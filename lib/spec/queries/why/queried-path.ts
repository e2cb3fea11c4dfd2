import { isDirectoryEntry, withoutSlash } from '../../../base/files/paths.ts'
import { type Access, type Boundary, Levels } from '../../../base/ownership/levels.ts'
import { listNestedRepositories } from '../../grant/bindings.ts'
import type { Specs } from '../../load/model.ts'
import type { Kind } from '../../load/tree.ts'

/** The path that is asked about, with what the tree and Git say about it. */
export interface QueriedPath {
  /** A folder that exists has its trailing slash, however it was typed. */
  path: string
  kind: Kind
  isIgnored: boolean
  /** The submodule or nested repository that it lies in, with a trailing slash. */
  repository: string | undefined
}

export async function inspectPath(specs: Specs, typed: string): Promise<QueriedPath> {
  const { tree } = specs
  const kind = tree.kind(typed)
  const name = withoutSlash(typed)
  const spellings: Partial<Record<Kind, string>> = { folder: `${name}/`, file: name }
  const path = spellings[kind] ?? typed
  // Git refuses to look beyond a link.
  const isIgnored = kind !== 'link' && (await tree.ignored([path])).has(path)
  const repositories = (await tree.mayLieInRepository(path))
    ? await listNestedRepositories(specs)
    : []
  const repository = repositories.find((each) => path.startsWith(each))
  return { path, kind, isIgnored, repository }
}

/** The access that a worker has to the path under a grant. */
export function accessTo({ path, kind, isIgnored }: QueriedPath, boundary: Boundary): Access {
  if (kind === 'link' || kind === 'other') return 'none'
  if (isIgnored && isDirectoryEntry(path)) return 'none'
  const levels = new Levels(boundary)
  return isIgnored ? (levels.exact(path) ?? 'none') : levels.of(path)
}
