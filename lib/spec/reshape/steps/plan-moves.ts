/** Works out which bindings must go and which must come, so that some paths change their Module. */
import { Refusal } from '../../../base/errors/refusal.ts'
import { isDirectoryEntry, parentOf } from '../../../base/files/paths.ts'
import {
  folderOf,
  modulesNeededFor,
  Ownership,
  type PathBinding,
} from '../../../base/ownership/ownership.ts'
import { listed, shellCommand } from '../../../base/text/text.ts'
import { checkBindable, containsPath } from '../../edit/bindable.ts'
import { planChildBindings, planRelease } from '../../edit/move-paths.ts'
import {
  allBindings,
  isPatternOrTree,
  ownershipOf,
  pathsExcludedFromPatterns,
} from '../../grant/bindings.ts'
import { BINDING_KEYS, type SpecBinding, type Specs } from '../../load/model.ts'
import type { Draft } from '../draft/draft.ts'

export interface Move {
  module: string
  /** Project paths, or patterns that some Module has. A folder may lack its slash. */
  paths: string[]
  /** A Module that gives up all its files in those folders, even if it does not own the folders. */
  from?: string
}

/** One path of a move. */
interface Taking {
  module: string
  path: string
  /** The Modules that give it up. */
  sources: string[]
  isOpen: boolean
  /** The existing files that change their Module. */
  files: string[]
  /** Whether some files in the folder stay as they are. */
  isMixed: boolean
}

interface MovePlan {
  replacements: Map<SpecBinding, string[]>
  gained: PathBinding[]
  /** The Module that takes all of a binding, if one does. */
  takerOf(binding: SpecBinding): string | undefined
}

/** `documents` are new Spec files, which no directory entry may cover. */
export async function planMoves(draft: Draft, moves: Move[], documents: string[] = []) {
  const { specs, tree } = draft
  const takings = await listTakings(draft, moves)
  const replacements = new Map<SpecBinding, string[]>()
  for (const module of specs.modules.values()) {
    const taken = takings.flatMap(({ sources, path }) => (sources.includes(module.id) ? path : []))
    if (taken.length + documents.length === 0) continue
    const release = await planRelease(tree, module, [...taken, ...documents])
    for (const [binding, paths] of release.replacements) replacements.set(binding, paths)
    draft.split.push(...release.split)
  }
  const staying = allBindings(specs).flatMap((binding): PathBinding[] => {
    const paths = replacements.get(binding) ?? [binding.path]
    return paths.map((path) => ({ ...binding, path }))
  })

  let gained: PathBinding[] = []
  for (const taking of takings) {
    // If such a file needs an entry after all, the next step adds it.
    const isInTakenFolder =
      taking.files[0] === taking.path &&
      takings.some(({ path }) => path !== taking.path && containsPath(path, taking.path))
    if (!isInTakenFolder) gained.push(...(await planBindings(draft, taking)))
  }
  gained = addMissingEntries(specs, takings, staying, gained)
  return {
    replacements,
    gained: dropRedundant(specs, staying, gained),
    takerOf: (binding) =>
      replacements.get(binding)?.length === 0
        ? takings.find(({ path }) => path === binding.path || containsPath(path, binding.path))
            ?.module
        : undefined,
  } satisfies MovePlan
}

/** Leaves out each of `added` without which its paths would have the same Module, and be as open. */
export function dropRedundant(specs: Specs, staying: PathBinding[], added: PathBinding[]) {
  const keyOf = ({ module, kind, path }: PathBinding) => [module, kind, path].join('\0')
  const known = new Set(staying.map(keyOf))
  const unique = added.filter((binding) => !known.has(keyOf(binding)) && known.add(keyOf(binding)))
  const excluded = pathsExcludedFromPatterns(specs)
  let redundant = unique.filter(({ kind }) => kind !== 'pattern')
  // Each binding that turns out to be needed may come between another and its owner.
  for (let amount = Infinity; redundant.length < amount; ) {
    amount = redundant.length
    const dropped = new Set(redundant)
    const ownership = new Ownership(
      [...staying, ...unique.filter((it) => !dropped.has(it))],
      excluded,
    )
    redundant = redundant.filter(({ kind, path, module, open }) => {
      const owning = ownership.of(kind === 'tree' ? folderOf({ kind, path }) : path)
      const isAlike = (other: PathBinding) =>
        other.module === module &&
        !other.open === !open &&
        (other.kind === kind || !isDirectoryEntry(path))
      return owning.length > 0 && owning.every(isAlike)
    })
  }
  const dropped = new Set(redundant)
  return unique.filter((binding) => !dropped.has(binding))
}

async function listTakings(draft: Draft, moves: Move[]): Promise<Taking[]> {
  const { specs } = draft
  const bindings = allBindings(specs)
  const patterns = bindings.filter(
    ({ kind, path }) => kind === 'pattern' && specs.tree.kind(path) === 'missing',
  )
  const bound = bindings.map(({ path }) => path)
  const { files } = await draft.tree.listing()
  const takings: Taking[] = []
  for (const { module, paths, from } of moves) {
    const matching = patterns.filter(({ path }) => paths.includes(path))
    for (const { path, module: source, open = false } of matching) {
      if (source !== module)
        takings.push({ module, path, sources: [source], isOpen: open, files: [], isMixed: false })
    }
    const asked = paths.filter((path) => !matching.some((each) => each.path === path))
    const named = await checkBindable(specs, asked, bound)
    for (const path of named.filter((each) => !isDirectoryEntry(each))) {
      takings.push(takeFile(specs, module, path))
    }
    for (const path of named.filter(isDirectoryEntry)) {
      // What is named by itself is taken by itself, whoever has it.
      const inner = named.filter((each) => each !== path && each.startsWith(path))
      const inside = files.filter(
        (file) => file.startsWith(path) && !inner.some((each) => containsPath(each, file)),
      )
      takings.push(takeFolder(draft, module, path, inside, from))
    }
  }
  refuseOverlaps(takings)
  return takings
}

function takeFile(specs: Specs, module: string, path: string): Taking {
  const sources = modulesOf(ownershipOf(specs).of(path)).filter((id) => id !== module)
  return { module, path, sources, isOpen: isOpen(specs, path), files: [path], isMixed: false }
}

/** A folder is taken from its owner. What other Modules bind inside it stays with them. */
function takeFolder(
  draft: Draft,
  module: string,
  path: string,
  inside: string[],
  from?: string,
): Taking {
  const { specs } = draft
  const ownership = ownershipOf(specs)
  const owned = inside.filter((file) => ownership.of(file).length > 0)
  const ownersOf = (files: string[]) => modulesOf(files.flatMap((file) => ownership.of(file)))
  const closed = owned.filter((file) => !isOpen(specs, file))
  const deciding = closed.length > 0 && !isOpen(specs, path) ? closed : owned
  const folderOwners = modulesOf(ownership.of(path))
  const hasFiles = ownersOf(deciding).some((id) => folderOwners.includes(id))
  // A folder whose files are listed one by one has no owner of its own.
  const owners = new Set([
    ...folderOwners,
    ...(hasFiles ? [] : ownersOf(deciding.filter((file) => parentOf(file) === path))),
    ...(from && ownersOf(deciding).includes(from) ? [from] : []),
  ])
  const isOpenFolder =
    hasFiles || owned.length === 0 ? isOpen(specs, path) : closed.length === 0 && owners.size > 0
  const isTaken = (file: string) => {
    const owning = ownership.of(file)
    const staysOpen = !isOpenFolder && isOpen(specs, file) && owning.some(isPatternOrTree)
    return !staysOpen && owning.some((each) => owners.has(each.module))
  }
  const files = owned.filter(isTaken)
  const isOwn = (file: string) => modulesOf(ownership.of(file)).join() === module
  const left = owned.filter((file) => !isTaken(file) && !isOwn(file))
  const keepers = ownersOf(left.filter((file) => deciding.includes(file)))
  if (keepers.length > 0 && left.length === inside.length)
    throw nothingToTake(specs, module, path, keepers)
  if (keepers.length > 0)
    draft.notes.push(`In ${path}, the files of ${listed(keepers)} stay as they are.`)
  const sources = [...owners].filter((id) => id !== module)
  return { module, path, sources, isOpen: isOpenFolder, files, isMixed: left.length > 0 }
}

async function planBindings({ specs, tree }: Draft, taking: Taking): Promise<PathBinding[]> {
  const { module, path, sources, isOpen: open, isMixed } = taking
  if (!isDirectoryEntry(path)) {
    return [{ module, path, open, kind: taking.files.length > 0 ? 'entry' : 'pattern' }]
  }
  if (open) return [{ module, path, open, kind: 'tree' }]
  const owners = sources.flatMap((id) => specs.modules.get(id) ?? [])
  const bindings = owners.flatMap((owner) => owner.bindings)
  const owner = { bindings, entries: owners.flatMap(({ entries }) => entries) }
  const lists = await planChildBindings(specs, tree, owner, [path], isMixed ? [path] : [])
  return (['entry', 'pattern', 'tree'] as const).flatMap((kind) =>
    lists[BINDING_KEYS[kind]].map((each) => {
      const wasOpen = bindings.some((binding) => binding.path === each && binding.open)
      return { module, kind, path: each, open: wasOpen && each !== path }
    }),
  )
}

/** An exact entry comes before everything else, so it settles each file that would still be wrong. */
function addMissingEntries(
  specs: Specs,
  takings: Taking[],
  staying: PathBinding[],
  gained: PathBinding[],
) {
  const ownership = new Ownership([...staying, ...gained], pathsExcludedFromPatterns(specs))
  const missing = takings.flatMap(({ module, files }) =>
    files.flatMap((path): PathBinding | [] => {
      const [owning, open] = [ownership.of(path), isOpen(specs, path)]
      const isRight =
        modulesOf(owning).includes(module) && (modulesNeededFor(path, owning).length === 0) === open
      return isRight ? [] : { module, path, open, kind: 'entry' }
    }),
  )
  return [...missing, ...gained]
}

function refuseOverlaps(takings: Taking[]): void {
  for (const one of takings) {
    const other = takings.find((it) => it.module !== one.module && containsPath(one.path, it.path))
    if (!other) continue
    throw new Refusal({
      code: 'unsound_division',
      detail: `${one.path} of ${one.module} overlaps ${other.path} of ${other.module}`,
      remedy: 'Give each path to one Module. Afterwards you can split a new Module again.',
    })
  }
}

function nothingToTake(specs: Specs, module: string, path: string, keepers: string[]): Refusal {
  const inner = allBindings(specs)
    .filter((binding) => keepers.includes(binding.module) && containsPath(path, binding.path))
    .map((binding) => binding.path)
  return new Refusal({
    code: 'path_owned',
    detail: `${path} holds only files that ${listed(keepers)} ${keepers.length > 1 ? 'bind' : 'binds'} by a longer path or a pattern, and those stay with their Module`,
    remedy: `To move them to ${module}, name them instead${inner.length > 0 ? `: ${shellCommand(inner.slice(0, 10))}` : '.'}`,
  })
}

function isOpen(specs: Specs, path: string): boolean {
  const owning = ownershipOf(specs).of(path)
  return owning.length > 0 && modulesNeededFor(path, owning).length === 0
}

function modulesOf(bindings: PathBinding[]): string[] {
  return [...new Set(bindings.map(({ module }) => module))]
}
