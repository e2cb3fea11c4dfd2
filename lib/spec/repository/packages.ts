import picomatch from 'picomatch'
import { groupBy } from '../../base/collections.ts'
import { nameOf, parentOf, withoutSlash } from '../../base/files/paths.ts'
import { hasTooManyWildcards } from '../../base/ownership/patterns.ts'
import { count, listed } from '../../base/text/text.ts'
import { type Ecosystem, folderAt, type PackageDependency, type Workspace } from './ecosystem.ts'
import { isAuxiliary, isInSamples } from './folder-names.ts'

import type { Repository } from './repository.ts'

export interface Package {
  /** `''` for the repository's root. */
  folder: string
  name: string
  kind: string
  /** The workspace file that lists the package, or else its manifest. */
  declaredBy: string
  ecosystem: Ecosystem
  manifest: string
  needs: PackageDependency[]
}

type Members = ReturnType<typeof membersOf>

/** The packages of one ecosystem, including the one at the repository's root. */
export function findPackages(repository: Repository, ecosystem: Ecosystem): Package[] {
  const manifests = groupBy(
    repository.files.filter((path) => ecosystem.manifest.test(path)),
    parentOf,
  )
  for (const path of ecosystem.impliedManifests?.(repository) ?? []) {
    if (!manifests.has(parentOf(path))) manifests.set(parentOf(path), [path])
  }
  if (manifests.size === 0) return []
  const workspaces = (ecosystem.workspaces?.(repository) ?? [])
    .filter(({ path, members }) => members.length > 0 && !isAuxiliary(path))
    .map((workspace) => membersOf(workspace, repository))

  const found = new Map<string, Package>()
  const addPackage = (folder: string, { listedBy, needsName }: PackageConditions) => {
    const read = (manifests.get(folder) ?? []).flatMap((manifest) => {
      const content = ecosystem.read(repository, manifest)
      return content ? [{ manifest, ...content }] : []
    })
    const chosen = read.find(({ name }) => name) ?? (needsName ? undefined : read[0])
    if (!chosen) return
    const { manifest, name = nameOf(folder), needs } = chosen
    const declaredBy = listedBy ?? manifest
    found.set(folder, {
      folder,
      name,
      kind: ecosystem.kind,
      declaredBy,
      ecosystem,
      manifest,
      needs,
    })
  }
  for (const folder of manifests.keys()) {
    const conditions = conditionsFor(folder, workspaces, ecosystem)
    if (conditions) addPackage(folder, conditions)
  }
  // What a package needs by path belongs to the project too. The loop also visits what it adds.
  for (const { needs } of found.values()) {
    for (const need of needs) {
      if ('folder' in need && !found.has(need.folder) && !isAuxiliary(need.folder)) {
        addPackage(need.folder, { needsName: true })
      }
    }
  }
  noteSamples(
    repository,
    workspaces,
    [...manifests.keys()].filter((folder) => !found.has(folder)),
  )
  return [...found.values()]
}

interface PackageConditions {
  listedBy?: string
  /** A manifest without a name often only sets an option for its folder. */
  needsName: boolean
}

/** The conditions under which a folder with a manifest is a package. Undefined if it cannot be one. */
function conditionsFor(
  folder: string,
  workspaces: Members[],
  { needsNoListing }: Ecosystem,
): PackageConditions | undefined {
  if (folder === '') return { needsName: false }
  if (isInSamples(parentOf(folder))) return undefined
  const around = workspaces.filter(({ root }) => folder.startsWith(root))
  const lister = around.find(({ lists }) => lists(folder))
  if (lister?.listsClosely(folder)) return { listedBy: lister.path, needsName: false }
  if (isAuxiliary(folder)) return undefined
  if (around.some(({ root }) => root === folder)) return { needsName: false }
  return lister || needsNoListing || around.length === 0
    ? { listedBy: lister?.path, needsName: true }
    : undefined
}

export function membersOf({ path, ...globs }: Workspace, repository: Repository) {
  const root = parentOf(path)
  const isUsable = (glob: string) => {
    const isPlain = !hasTooManyWildcards(glob)
    if (!isPlain) {
      repository.addNote(path, 'a pattern is skipped, since it is too long or too complex')
    }
    return isPlain
  }
  const [members, excluded] = [globs.members.filter(isUsable), globs.excluded.filter(isUsable)]
  const matcher = (globs: string[]) => {
    const cleaned = globs.map((glob) => withoutSlash(folderAt('', glob))).filter(Boolean)
    const matches = picomatch(cleaned)
    return (folder: string) =>
      folder.startsWith(root) && matches(withoutSlash(folder.slice(root.length)))
  }
  const isMember = matcher(members)
  const isExcluded = matcher(excluded)
  return {
    path,
    root,
    lists: (folder: string) => isMember(folder) && !isExcluded(folder),
    /** A `**` matches everything below it, so it is weak evidence for any one folder. */
    listsClosely: matcher(members.filter((glob) => !glob.includes('**'))),
  }
}

function noteSamples(repository: Repository, workspaces: Members[], leftOut: string[]): void {
  for (const { path, lists } of workspaces) {
    const samples = leftOut.filter((folder) => isAuxiliary(folder) && lists(folder))
    if (samples.length === 0) continue
    const members = count(samples.length, 'member')
    repository.addNote(
      path,
      `no Module for ${members} among tests and samples: ${listed(samples, 3)}`,
    )
  }
}
