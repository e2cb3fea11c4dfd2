import { Refusal } from '../../base/errors/refusal.ts'
import { compareBytes, foldersAbove, isDirectoryEntry } from '../../base/files/paths.ts'
import { modulesNeededFor, Ownership, type PathBinding } from '../../base/ownership/ownership.ts'
import { listed } from '../../base/text/text.ts'
import type { SpecModule, Specs } from '../load/model.ts'
import { OwnedFiles } from './owned-files.ts'
import { allBindings, isPatternOrTree } from './ownership.ts'

interface SharedPath {
  path: string
  module: string
}

/**
 * Refuses to let a task write a file that a Module outside the task also binds, unless that Module
 * declares it open.
 */
export async function refuseSharedFiles(
  specs: Specs,
  bound: SpecModule[],
  writable: { entries: string[]; matches: boolean },
  ignored: Set<string>,
): Promise<void> {
  const ids = bound.map(({ id }) => id)
  const shared = [
    ...sharedEntries(specs, ids, writable.entries, ignored),
    ...(writable.matches ? await sharedMatches(specs, ids) : []),
  ]
  if (shared.length === 0) return
  const pairs = new Set(shared.map(({ module, path }) => `${path} (${module})`))
  const needed = new Set([...ids, ...shared.map(({ module }) => module)])
  throw new Refusal({
    code: 'shared_file',
    detail: `the task would write what Modules outside it also bind: ${listed([...pairs].sort(), 100)}`,
    explanation:
      'a change to a shared file could break the promises of a Module that the worker does not see',
    remedy: `Bind them too, with --modules ${[...needed].sort().join(',')}, or give each file one Module with: concorde module bind ID PATH`,
    location: { path: shared[0]?.path, subject: shared[0]?.module },
  })
}

function sharedEntries(specs: Specs, ids: string[], writable: string[], ignored: Set<string>) {
  if (writable.length === 0) return []
  // Only entries of which one starts with the other can overlap.
  const ownAndAbove = new Set(writable.flatMap((path) => [path, ...foldersAbove(path)]))
  const ownFolders = writable.filter(isDirectoryEntry)
  const foreign = allBindings(specs).filter(
    ({ kind, path, module }) =>
      kind === 'entry' &&
      (ownAndAbove.has(path) || ownFolders.some((folder) => path.startsWith(folder))) &&
      !ids.includes(module),
  )
  const theirs = new Ownership(foreign)
  const ours = new Ownership(
    writable.map((path): PathBinding => ({ kind: 'entry', path, module: '' })),
  )
  const overlapping = (ownership: Ownership, path: string) =>
    ownership.of(path).filter((entry) => entry.path === path || !ignored.has(path))

  // Of two entries that overlap, the narrower one names what is shared.
  const narrower = foreign.map(({ path }) => path).filter((it) => overlapping(ours, it).length > 0)
  return [...writable, ...narrower].flatMap((path) =>
    modulesNeededFor(path, overlapping(theirs, path)).map(
      (module): SharedPath => ({ path, module }),
    ),
  )
}

async function sharedMatches(specs: Specs, ids: string[]): Promise<SharedPath[]> {
  const shared: SharedPath[] = []
  const groups = allBindings(specs).some(isPatternOrTree)
    ? (await OwnedFiles.of(specs)).matched
    : []
  const contested = groups
    .filter(({ owning }) => owning.length > 1 && owning.some(({ module }) => ids.includes(module)))
    .flatMap(({ owning, list }) => list().map((path) => ({ path, owning })))
    .sort((left, right) => compareBytes(left.path, right.path))
  for (const { path, owning } of contested) {
    const outsiders = modulesNeededFor(path, owning).filter((module) => !ids.includes(module))
    // A Module that declares a file open does not claim it, so its tasks need not write it.
    const isClaimed = modulesNeededFor(path, owning).length > outsiders.length
    if (isClaimed) shared.push(...outsiders.map((module) => ({ path, module })))
  }
  return shared
}
