import type { ModuleAdded } from '#schemas/module-added'
import { Refusal } from '../../base/errors/refusal.ts'
import { isDirectoryEntry, withoutSlash } from '../../base/files/paths.ts'
import { modulesNeededFor } from '../../base/ownership/ownership.ts'
import { listed } from '../../base/text/text.ts'
import { allBindings, isPatternOrTree, ownershipOf } from '../grant/bindings.ts'
import { filesOf, type SpecModule, type Specs } from '../load/model.ts'
import { loadSpecs, requireModule } from '../load/specs.ts'
import { WorktreeTree } from '../load/worktree-tree.ts'
import { registryRecord } from '../registry.ts'
import { SpecIndex } from '../validation/model/spec-index.ts'
import { checkPaths } from './bindable.ts'
import { exclusively } from './exclusive.ts'
import { checkIdentity, shortName } from './identity.ts'
import { planChildBindings, releasePaths } from './move-paths.ts'
import { PendingEdits } from './pending-edits.ts'
import { listedPaths } from './realizations.ts'
import { buildStub, childPassage, targetOf } from './stub.ts'
import { refuseNewErrors } from './validate-edits.ts'

export interface NewModule {
  id: string
  title: string
  parent: string | undefined
  /** Project paths. A folder may lack its slash. */
  paths: string[]
  uses: string[]
}

/** Adds a Module to the Specs of a worktree, or refuses and writes nothing. */
export function addModule(root: string, wanted: NewModule) {
  return exclusively(root, async () => {
    const tree = new WorktreeTree(root)
    const specs = await loadSpecs(tree)
    specs.faults.refuse()
    const before = new SpecIndex(root, specs)
    const edits = new PendingEdits(root)
    const result = await planModule(edits, before, tree, wanted)
    await refuseNewErrors(before, edits, result.removed)
    edits.write()
    return { result, artifacts: [...edits.contents.keys()] }
  })
}

async function planModule(
  edits: PendingEdits,
  specIndex: SpecIndex,
  tree: WorktreeTree,
  wanted: NewModule,
): Promise<ModuleAdded> {
  const { specs } = specIndex
  const identity = await checkIdentity(specIndex, wanted)
  const { id, title, entry } = identity
  const parent = wanted.parent ? requireModule(specs, wanted.parent) : requireSingleRoot(specs)
  const providers = [...new Set(wanted.uses)].map((provider) => requireModule(specs, provider))
  const open = openPathsAmong(specs, wanted.paths)
  const closed = wanted.paths.filter((path) => !open.has(path))
  const paths = await checkPaths(specs, parent, closed, entry)
  const files = await planChildBindings(specs, tree, parent, paths)

  const taken = [...new Set(open.values())]
  const opened = {
    entries: taken.filter((it) => !isDirectoryEntry(it)),
    trees: taken.filter(isDirectoryEntry),
  }
  const stub = buildStub(identity, { providers: providers.map(targetOf), children: [] }, files, [
    {
      id: `realization.${shortName(id)}.open`,
      title: `${title} open files`,
      prose:
        'These files belong to this Module. They are open, so a task on any Module may change them.',
      open: true,
      ...opened,
    },
  ])
  for (const [path, content] of stub.files) edits.create(path, content)

  const { contains, passage } = childPassage(specs, parent, identity)
  edits.append(parent.entry.path, passage)
  edits.setJson(parent.entry.metadata, ['module', 'contains', -1], contains)
  // The new Module's entry counts as taken, because a directory entry must not contain a document.
  const released = await releasePaths(
    edits,
    tree,
    parent,
    [...paths, ...filesOf({ path: entry })],
    allBindings(specs).filter(({ open, path }) => open && taken.includes(path)),
  )

  const { registry } = specs
  const record = registry.value.modules.findIndex((each) => each.id === parent.id)
  edits.setJson(registry, ['modules', record, 'contains'], [...parent.block.contains, contains])
  edits.setJson(registry, ['modules', -1], registryRecord(id, entry, stub.block))
  return {
    id,
    title,
    entry,
    parent: parent.id,
    ...listedPaths(files),
    ...(taken.length > 0 && { open: taken }),
    ...released,
  }
}

/** Those of `paths` that an open pattern or tree owns, each as a realization would list it. Any Module may take one. */
function openPathsAmong(specs: Specs, paths: string[]): Map<string, string> {
  const listed = paths.flatMap((typed): [string, string][] => {
    const kind = specs.tree.kind(typed)
    if (kind !== 'file' && kind !== 'folder') return []
    return [[typed, kind === 'file' ? withoutSlash(typed) : `${withoutSlash(typed)}/`]]
  })
  return new Map(
    listed.filter(([, path]) => {
      const owning = ownershipOf(specs).of(path)
      return owning.some(isPatternOrTree) && modulesNeededFor(path, owning).length === 0
    }),
  )
}

export function requireSingleRoot({ modules }: Specs): SpecModule {
  const roots = [...modules.values()].filter(({ parent }) => parent === undefined)
  if (roots[0] && roots.length === 1) return roots[0]
  throw new Refusal({
    code: 'parent_needed',
    detail: `the project has no single root Module; its roots are: ${listed(roots.map(({ id }) => id)) || 'none'}`,
    remedy: 'Name the parent with: --parent ID',
  })
}
