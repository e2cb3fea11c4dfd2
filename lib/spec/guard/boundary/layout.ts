/** Which Module has which file, also while some of the Specs cannot be read. */
import { asRefusal, Refusal } from '../../../base/errors/refusal.ts'
import { unlessDamaged } from '../../../base/files/stored.ts'
import { pathsExcludedFromPatterns } from '../../grant/ownership.ts'
import { installedFiles } from '../../load/configuration.ts'
import { filesOf, isLoaded, type SpecBinding, type Specs } from '../../load/model.ts'
import { openSpecs } from '../../load/specs.ts'

export interface PresentSpecs {
  /** Absent if none of them can be read. */
  specs?: Specs
  faults: Refusal[]
}

export interface Layout {
  /** The files that mending the faults may take. */
  broken: Set<string>
  /** The path of each Module's entry. */
  entries: Map<string, string>
  /** The Module of each reading and each metadata file. */
  documents: Map<string, string>
  bindings: SpecBinding[]
  excluded: string[]
  installed: string[]
  glossary?: string
}

export async function readPresentSpecs(root: string, at?: string): Promise<PresentSpecs> {
  let specs: Specs | undefined
  try {
    specs = await openSpecs(root, { at })
    specs.faults.refuse()
    installedFiles(specs.tree)
    return { specs, faults: [] }
  } catch (error) {
    const refusal = asRefusal(error)
    if (refusal.code === 'internal_error') throw error
    const causes = refusal.fields.causes?.filter((cause) => cause instanceof Refusal) ?? []
    return { specs, faults: causes.length > 0 ? causes : [refusal] }
  }
}

/** What cannot be read in the worktree is taken from the last commit, so that breaking a Spec frees no file. */
export async function readLayout(root: string, { specs, faults }: PresentSpecs): Promise<Layout> {
  const isSound = faults.length === 0
  const committed = isSound ? undefined : (await readPresentSpecs(root, 'HEAD')).specs
  const versions = [specs ?? [], committed ?? []].flat()
  const layout: Layout = {
    broken: new Set(faults.flatMap(({ fields }) => fields.location?.path ?? [])),
    entries: listEntries(versions[0], isSound),
    documents: new Map(),
    bindings: [],
    excluded: versions.flatMap((it) => unlessDamaged(() => pathsExcludedFromPatterns(it)) ?? []),
    installed: versions.flatMap(
      ({ tree }) => unlessDamaged(() => installedFiles(tree).owned) ?? [],
    ),
    glossary: (specs?.glossary ?? committed?.glossary)?.path,
  }
  for (const [id, entry] of layout.entries) {
    const module = specs?.modules.get(id)
    const former = specs && isLoaded(specs, id) ? undefined : committed?.modules.get(id)
    const unread = former?.bindings.filter(({ document }) => !specs?.documents.has(document.path))
    for (const binding of [module?.bindings ?? [], unread ?? []].flat())
      layout.bindings.push(binding)
    for (const path of [entry, ...((module ?? former)?.owns ?? [])]) {
      for (const file of filesOf({ path })) {
        if (!layout.documents.has(file)) layout.documents.set(file, id)
        if (specs && !specs.documents.has(path)) layout.broken.add(file)
      }
    }
  }
  return layout
}

/** Only the registry knows a Module that cannot be read, but it takes long to parse. */
function listEntries(specs: Specs | undefined, isSound: boolean): Map<string, string> {
  if (!specs) return new Map()
  return isSound
    ? new Map([...specs.modules].map(([id, { entry }]) => [id, entry.path]))
    : new Map(specs.registry.value.modules.map(({ id, entry }) => [id, entry]))
}
