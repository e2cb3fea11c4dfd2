import type { GrantEntry, Level } from '#schemas/grant'
import { firstFrom } from '../../base/collections.ts'
import { isDirectoryEntry } from '../../base/files/paths.ts'
import { RANK } from '../../base/ownership/levels.ts'
import { modulesNeededFor } from '../../base/ownership/ownership.ts'
import { isProtected } from '../../base/ownership/protected-paths.ts'
import type { SpecBinding } from '../load/model.ts'
import { filesOf, type SpecModule } from '../load/model.ts'
import { isPatternOrTree, listOwnedFiles, ownershipOf } from './bindings.ts'
import { OwnedFiles } from './owned-files.ts'
import type { GrantRequest } from './task.ts'
import type { PathSet } from './task-types.ts'

/** The ways in which a Module's declarations name paths. */
export type PathSource = 'context' | 'documents' | 'glossary' | 'externals' | BindingSource

/** `matches` are patterns and trees. */
export type BindingSource = 'entries' | 'matches' | 'open'

interface SetMember {
  origin: PathSource
  of: 'bound' | 'all'
  /** Stands for the existing files that the bindings own, not for the paths as written. */
  listsFiles?: boolean
}

const SET_MEMBERS: Record<PathSet, SetMember[]> = {
  specContext: [{ origin: 'context', of: 'bound' }],
  external: [{ origin: 'externals', of: 'bound' }],
  boundNames: [
    { origin: 'entries', of: 'bound', listsFiles: true },
    { origin: 'matches', of: 'bound', listsFiles: true },
  ],
  codeScope: [
    { origin: 'entries', of: 'bound' },
    { origin: 'matches', of: 'bound', listsFiles: true },
  ],
  openFiles: [{ origin: 'open', of: 'all', listsFiles: true }],
  specScope: [
    { origin: 'documents', of: 'bound' },
    { origin: 'glossary', of: 'all' },
  ],
  projectCode: [
    { origin: 'entries', of: 'all', listsFiles: true },
    { origin: 'matches', of: 'all', listsFiles: true },
    { origin: 'externals', of: 'all' },
  ],
  projectSpecs: [
    { origin: 'documents', of: 'all' },
    { origin: 'glossary', of: 'all' },
  ],
}

const IS_IN: Record<BindingSource, (binding: SpecBinding) => boolean> = {
  entries: (binding) => !isPatternOrTree(binding),
  matches: isPatternOrTree,
  open: ({ open }) => open === true,
}

/** Empty unless `origin` is a kind of binding. */
export function bindingsIn(origin: PathSource, { bindings }: SpecModule): SpecBinding[] {
  return origin in IS_IN ? bindings.filter(IS_IN[origin as BindingSource]) : []
}

/** The paths that each source names, as the Specs write them. */
export const DECLARED_PATHS: Record<
  PathSource,
  (module: SpecModule, request: GrantRequest) => string[]
> = {
  context: (module, { contexts }) => (contexts.get(module) ?? []).flatMap(filesOf),
  documents: ({ documents }) => documents.flatMap(filesOf),
  glossary: ({ id }, { specs: { glossary } }) => (glossary?.module === id ? [glossary.path] : []),
  entries: ({ entries }) => entries,
  matches: (module) => bindingsIn('matches', module).map(({ path }) => path),
  open: (module) => bindingsIn('open', module).map(({ path }) => path),
  externals: ({ externals }) => externals,
}

/** The paths that some Modules name in one way, with the level at which a task gets them. */
export interface GrantComponent extends SetMember {
  set: PathSet
  level: Level
  modules: SpecModule[]
}

/** The components of a task's grant. `grant` merges them, and `why` examines each. */
export function componentsOf({ specs, bound, policy }: GrantRequest): GrantComponent[] {
  const modules = { bound, all: [...specs.modules.values()] }
  return (Object.entries(policy) as [PathSet, Level][]).flatMap(([set, level]) =>
    SET_MEMBERS[set].map((member) => ({ ...member, set, level, modules: modules[member.of] })),
  )
}

/** The paths that one component puts into the grant. */
export async function listGrantedPaths(
  request: GrantRequest,
  { origin, modules, listsFiles, level }: GrantComponent,
) {
  if (!listsFiles) return modules.flatMap((module) => DECLARED_PATHS[origin](module, request))
  const { projectCode } = request.policy
  // `listProjectCode` has all that these would add, but for the files of open entries.
  if (projectCode && RANK[level] <= RANK[projectCode]) return []
  const bindings = modules.flatMap((module) => bindingsIn(origin, module))
  const rest = projectCode ? bindings.filter((binding) => !isPatternOrTree(binding)) : bindings
  const files = await listOwnedFiles(request.specs, rest)
  return level === 'rw' ? files.filter((path) => mayWrite(request, path)) : files
}

/**
 * All owned files in sorted order, or at least those within the path that the request is about. Those
 * that a pattern or tree makes writable are `rw`, and the others have `level`.
 */
export async function listProjectCode(request: GrantRequest, level: Level): Promise<GrantEntry[]> {
  const { specs, within, policy } = request
  const file = within === undefined || isDirectoryEntry(within) ? undefined : within
  const owning = file === undefined ? undefined : ownershipOf(specs).of(file)
  if (owning && !owning.some(isPatternOrTree)) {
    const isThere = (await listOwnedFiles(specs, owning)).includes(file as string)
    return isThere ? [{ path: file as string, level }] : []
  }
  const owned = await OwnedFiles.of(specs)
  const isWritable = owned.createMatchTest(
    (path, bindings) => policy.codeScope === 'rw' && mayWrite(request, path, bindings),
  )
  const entryAt = (path: string, position: number): GrantEntry => {
    return { path, level: isWritable(position) ? 'rw' : level }
  }
  if (file === undefined) return owned.listAll().map(entryAt)
  const position = firstFrom(owned.listAll(), file)
  return owned.listAll()[position] === file ? [entryAt(file, position)] : []
}

/** Whether each owner of `path` is one of the task's Modules or has declared it open. */
export function mayWrite(
  { specs, bound }: GrantRequest,
  path: string,
  owning = ownershipOf(specs).of(path),
): boolean {
  const needed = modulesNeededFor(path, owning)
  return !isProtected(path) && needed.every((module) => bound.some(({ id }) => id === module))
}
