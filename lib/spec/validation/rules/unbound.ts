import { posix } from 'node:path'
import { groupBy } from '../../../base/collections.ts'
import {
  foldersAbove,
  isDirectoryEntry,
  parentOf,
  pathProblem,
  withoutSlash,
} from '../../../base/files/paths.ts'
import { listUntrackedFiles } from '../../../base/git/list-files.ts'
import { covers, isReserved, needsNoModule } from '../../../base/ownership/entries.ts'
import { ROOT_TREE } from '../../../base/ownership/ownership.ts'
import { looksSecret } from '../../../base/secrets/secret-paths.ts'
import { count, listed, shellCommand } from '../../../base/text/text.ts'
import { ownershipOf } from '../../grant/bindings.ts'
import { installedFiles } from '../../load/configuration.ts'
import { filesOf, isLoaded } from '../../load/model.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { listDeclared } from './declared.ts'
import { boundEntries, entryCovering, firstWithin } from './entries.ts'
import { createUnlistedDocumentTest, howToList } from './unlisted.ts'

/** Past this many, files are reported by folder, and folders in one last finding. */
const MAX_FINDINGS = 50
const MAX_NAMED = 10

export async function findUnboundFiles(specIndex: SpecIndex): Promise<Problem[]> {
  const tracked = await specIndex.specs.tree.tracked()
  const unbound = new Set(withoutModule(specIndex, tracked))
  if (unbound.size === 0) return []
  const mixed = firstWithin(tracked.filter((path) => !unbound.has(path)))
  if (unbound.size <= MAX_FINDINGS) {
    // The widest folder that is all new, so that the next file in it needs no entry of its own.
    const entryFor = (path: string) =>
      foldersAbove(path).findLast((folder) => !mixed.has(folder) && covers(folder, path)) ?? path
    return [...unbound].map((path) => fileProblem(specIndex, path, entryFor(path)))
  }

  const folderOf = (path: string) =>
    foldersAbove(path).findLast((folder) => !mixed.has(folder)) ?? parentOf(path)
  const groups = [...groupBy(unbound, folderOf)]
  const problems = groups.slice(0, MAX_FINDINGS).map(([folder, files]) => {
    const entries = folder === '' || mixed.has(folder) ? 'PATH...' : shellCommand([folder])
    return groupProblem(files, `in ${folder || 'the root folder'}`, entries)
  })
  const rest = groups.slice(MAX_FINDINGS)
  if (rest.length === 0) return problems
  const files = rest.flatMap(([, each]) => each)
  return [...problems, groupProblem(files, `in ${count(rest.length, 'more folder')}`, 'PATH...')]
}

/** Such a file may be a product of the build, which needs no Module, so this is only a warning. */
export async function findSkippedFiles(specIndex: SpecIndex): Promise<Problem[]> {
  const skipped = skippedByEntries(specIndex, await specIndex.specs.tree.tracked())
  const groups = [...groupBy(skipped, parentOf)].slice(0, MAX_FINDINGS)
  return groups.map(([folder, files]) => ({
    location: { path: files[0] },
    detail: `no Module owns ${listed(files, 3)}, since a directory entry skips folders named build or dist`,
    remedy: `If ${folder} holds source, run: concorde fix. If it holds a build's output, stop tracking it.`,
  }))
}

/** Those of `paths` that lie in a `build/` or `dist/` below a directory entry, and have no Module. */
export function skippedByEntries(specIndex: SpecIndex, paths: string[]): string[] {
  const candidates = paths.filter((path) => needsNoModule(path) && !isReserved(path))
  if (candidates.length === 0) return []
  const entries = new Set(specIndex.cached(boundEntries).map(({ path }) => path))
  const below = candidates.filter((path) => foldersAbove(path).some((it) => entries.has(it)))
  return withoutOwner(specIndex, below)
}

/** Validation does not read a new file that nothing lists, so this tells its author that it was not checked. */
export async function describeUncheckedFiles(specIndex: SpecIndex): Promise<string> {
  const paths = withoutModule(specIndex, await listUntrackedFiles(specIndex.root))
  if (paths.length === 0) return ''
  const remedies = paths.slice(0, MAX_NAMED).flatMap((path) => howToList(specIndex, path) ?? [])
  return [
    `note: not checked, since untracked and without a Module: ${listed(paths, MAX_NAMED)}`,
    ...new Set(remedies),
  ].join('\n  ')
}

/** Those of `paths` that need a Module and have none. A file that looks secret needs none. */
export function withoutModule(specIndex: SpecIndex, paths: string[]): string[] {
  return withoutOwner(
    specIndex,
    paths.filter((path) => !needsNoModule(path)),
  )
}

function withoutOwner(specIndex: SpecIndex, paths: string[]): string[] {
  const { specs, registered } = specIndex
  // Metadata that could not be read may bind any file.
  if ([...registered].some((id) => !isLoaded(specs, id))) return []
  const isPlaced = createOwnerTest(specIndex)
  return paths.filter(
    (path) => !isPlaced(path) && !looksSecret(path) && specs.tree.kind(path) === 'file',
  )
}

/** Tells whether a path is bound, or is the Specs', the installer's or external material. */
function createOwnerTest(specIndex: SpecIndex): (path: string) => boolean {
  const { documents, modules, tree } = specIndex.specs
  const ours = new Set([
    ...[...documents.values()].flatMap(filesOf),
    // A later installation may add files, which must not make valid Specs invalid.
    ...installedFiles(tree).all,
    ...[...modules.values()].flatMap(({ block }) => normalizedSpellings(block.glossary ?? '')),
  ])
  const entries = new Set(
    specIndex
      .nodesOfKind('realization')
      .flatMap((it) => (it.realization.entries ?? []).flatMap(normalizedSpellings)),
  )
  // A malformed tree has a finding of its own.
  const hasUnusableTree = specIndex
    .nodesOfKind('realization')
    .some(({ realization }) =>
      realization.trees?.some(
        (it) => it !== ROOT_TREE && (pathProblem(it) || !isDirectoryEntry(it)),
      ),
    )
  const looksUnlisted = createUnlistedDocumentTest(specIndex.specs)
  const isMatched = (path: string) => {
    const [binding] = ownershipOf(specIndex.specs).of(path)
    return binding !== undefined && !looksUnlisted(binding, path)
  }
  const externals = new Set(
    listDeclared(specIndex, 'includes')
      .filter(({ kind }) => kind === 'external')
      .flatMap(({ target }) => normalizedSpellings(target)),
  )
  return (path) =>
    entryCovering(entries, path) !== undefined ||
    ours.has(path) ||
    hasUnusableTree ||
    isMatched(path) ||
    [path, ...foldersAbove(path)].some((each) => externals.has(each))
}

/** `./src` for `src/` has a finding of its own, and does not leave the files unbound as well. */
function normalizedSpellings(written: string): string[] {
  const path = pathProblem(written)
    ? posix.normalize(`/${written.replaceAll('\\', '/')}`).slice(1)
    : written
  return [withoutSlash(path), `${withoutSlash(path)}/`]
}

function fileProblem(specIndex: SpecIndex, path: string, entry: string): Problem {
  const problem = pathProblem(path)
  const remedy = problem
    ? `Rename the file: no entry can name a path that ${problem}.`
    : howToList(specIndex, path)
  return {
    location: { path },
    detail: `every tracked file needs a Module, but no realization binds ${path}`,
    remedy:
      remedy ??
      `To give it the Module of the files around it, run: concorde fix. Or stop tracking it, or choose its Module: concorde module bind ID ${shellCommand([entry])}`,
  }
}

function groupProblem(files: string[], where: string, entries: string): Problem {
  return {
    location: { path: files[0] },
    detail: `every tracked file needs a Module, but no realization binds ${count(files.length, 'file')} ${where}: ${listed(files, 3)}`,
    remedy: `To give them the Module of the files around them, run: concorde fix. Or stop tracking them, or choose their Module: concorde module bind ID ${entries}`,
  }
}
