/** Keeps what was computed from a worktree in the index, for as long as all that it read stays the same. */

import { randomUUID } from 'node:crypto'
import { shareListings } from '../../base/cache/listings.ts'
import { readCache, writeCache } from '../../base/cache/store.ts'
import { isSparseCheckout } from '../../base/git/sparse-checkout.ts'
import type { Project } from '../../base/project/project.ts'
import { gitIndexFile } from './git-index.ts'
import type { Specs } from './model.ts'
import { compareReads, createFolderLister, type Reads } from './recorded-reads.ts'
import { RecordingDisk } from './recording-disk.ts'

export interface Remembered<Value> {
  key: string
  /** It changes whenever the value is computed again, so it can be the key of what is derived from it. */
  version: string
  reads: Reads
  value: Value
}

/** The stored result under `name`, and whether it still holds. */
export function recall<Value>(project: Project, name: string, key: string) {
  const stored = readCache<Remembered<Value>>(project, name)
  const outcome = stored?.key === key ? compareReads(project.root, stored.reads) : 'changed'
  if (outcome === 'restamped') writeCache(project, name, stored)
  return { stored, holds: outcome !== 'changed' }
}

/** Stores what was computed from `disk`, and returns its version. Undefined if it cannot be stored. */
export function store(
  project: Project,
  name: string,
  { key, disk, value }: { key: string; disk: RecordingDisk; value: unknown },
): string | undefined {
  // The files that a sparse checkout leaves out are read from Git's index.
  if (isSparseCheckout(project.root)) disk.dependOn(gitIndexFile(project.root))
  const reads = disk.finish()
  if (!reads) return undefined
  const version = randomUUID()
  writeCache(project, name, { key, version, reads, value })
  return version
}

/**
 * Returns what `compute` makes of the Specs and the worktree. It must read the worktree only through
 * the tree of the Specs that it is given.
 */
export async function keepInIndex<Value>(
  specs: Specs,
  name: string,
  compute: (specs: Specs) => Promise<Value>,
): Promise<Value> {
  const { indexed } = specs
  if (!indexed || indexed.tree !== specs.tree) return compute(specs)
  const { project, tree, version } = indexed
  const key = `${version} ${await tree.describeGitState()}`
  const { stored, holds } = recall<Value>(project, name, key)
  if (stored && holds) {
    shareListings(tree.root, createFolderLister(stored.reads))
    return stored.value
  }

  const disk = new RecordingDisk(tree.root, stored?.reads)
  const value = await compute({ ...specs, tree: tree.readingFrom(disk) })
  store(project, name, { key, disk, value })
  return value
}
