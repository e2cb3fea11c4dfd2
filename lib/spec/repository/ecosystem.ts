import { posix } from 'node:path'
import type { Repository } from './repository.ts'

/** How the packages of one package manager are found and read. A folder ends in `/`, or is `''`. */
export interface Ecosystem {
  kind: string
  /** Matches the path of a manifest. */
  manifest: RegExp
  /** Returns undefined for a manifest that is broken or declares no package. */
  read(repository: Repository, path: string): Manifest | undefined
  workspaces?(repository: Repository): Workspace[]
  /** Whether a manifest is a package also where the workspace around it does not list it. */
  needsNoListing?: boolean
  /** The manifests that the tool assumes for members that have none. `read` is called with them. */
  impliedManifests?(repository: Repository): string[]
  /** The form in which two spellings of one name are equal. */
  canonical?(name: string): string
}

export interface Manifest {
  /** Without one, only a workspace can make it a package. */
  name: string | undefined
  needs: PackageDependency[]
}

export type PackageDependency = { name: string } | { folder: string }

export interface Workspace {
  /** The file that lists the members. */
  path: string
  /** Globs, from that file's folder. */
  members: string[]
  excluded: string[]
}

/** The folder that a manifest in `from` means by a relative path. */
export function folderAt(from: string, relative: string): string {
  const folder = posix.join(from || '.', relative, './')
  return folder === './' ? '' : folder
}
