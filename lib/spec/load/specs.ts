import { findIndexedProject } from '../../base/cache/remember.ts'
import { readCache } from '../../base/cache/store.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { didYouMean, nearestFirst } from '../../base/errors/suggest.ts'
import { isObjectId } from '../../base/git/loose-refs.ts'
import { isSparseCheckout } from '../../base/git/sparse-checkout.ts'
import { remember } from '../../base/memory/answers.ts'
import { RECEIPT } from '../../base/parts.ts'
import { mapFormerIds } from '../../base/project/former-ids.ts'
import { listed } from '../../base/text/text.ts'
import { CommitTree } from './commit-tree.ts'
import { loadConfiguration } from './configuration.ts'
import { Faults } from './faults.ts'
import { loadGlossary } from './glossary.ts'
import { type Remembered, recall, store } from './keep-in-index.ts'
import type { SpecModule, Specs } from './model.ts'
import { loadModules } from './modules.ts'
import { isInCommit } from './recorded-reads.ts'
import { RecordingDisk } from './recording-disk.ts'
import { linkModules } from './relations.ts'
import { fromStoredSpecs, toStoredSpecs } from './stored-specs.ts'
import type { Tree } from './tree.ts'
import { WorktreeTree } from './worktree-tree.ts'

const INDEX_FILE = 'specs'

/** Loads the configuration, all metadata and the glossary, but no reading. */
export async function loadSpecs(tree: Tree): Promise<Specs> {
  if (tree instanceof CommitTree) return (await recallForCommit(tree)) ?? readSpecs(tree)
  const project = tree instanceof WorktreeTree ? findIndexedProject(tree.root) : undefined
  if (!project || !(tree instanceof WorktreeTree)) return readSpecs(tree)
  const key = isSparseCheckout(tree.root) ? 'sparse' : ''
  const { stored, holds } = recall<Buffer>(project, INDEX_FILE, key)
  if (stored && holds) {
    const indexed = { project, tree, version: stored.version }
    return { ...fromStoredSpecs(stored.value, stored.reads, tree), indexed }
  }

  const disk = new RecordingDisk(tree.root, stored?.reads)
  const specs = { ...(await readSpecs(tree.readingFrom(disk))), tree }
  if (!specs.faults.isEmpty) return specs
  const version = store(project, INDEX_FILE, { key, disk, value: toStoredSpecs(specs) })
  return version === undefined ? specs : { ...specs, indexed: { project, tree, version } }
}

/** Most changes edit no metadata, so their base has the Specs that the index keeps for the worktree. */
async function recallForCommit(tree: CommitTree): Promise<Specs | undefined> {
  const project = findIndexedProject(tree.root)
  const stored = project && readCache<Remembered<Buffer>>(project, INDEX_FILE)
  if (!stored || !isInCommit(stored.reads, tree)) return undefined
  await tree.prefetch([RECEIPT])
  return fromStoredSpecs(stored.value, stored.reads, tree)
}

async function readSpecs(tree: Tree): Promise<Specs> {
  const specs: Specs = {
    ...(await loadConfiguration(tree)),
    tree,
    modules: new Map(),
    documents: new Map(),
    documentsById: new Map(),
    glossary: undefined,
    faults: new Faults(),
  }
  await loadModules(specs)
  linkModules(specs)
  specs.glossary = await loadGlossary(specs)
  return specs
}

/** Specs throw the `Refusal` class of the bundle that loaded them, so no other bundle may get them. */
const THIS_BUNDLE = Math.random()

interface OpenOptions {
  at?: string
  /** Set it if bound files will be listed. */
  listing?: boolean
}

/** The Specs of a worktree, or of its commit `at`. A run's commands share them, so none may change them. */
export function openSpecs(root: string, options: OpenOptions = {}): Promise<Specs> {
  const { at } = options
  const isLasting = at !== undefined && isObjectId(at)
  return remember(['specs', THIS_BUNDLE, root, at], () => loadFromRoot(root, options), {
    isLasting,
  })
}

async function loadFromRoot(root: string, options: OpenOptions): Promise<Specs> {
  if (options.at !== undefined) return loadSpecs(await CommitTree.of(root, options.at))
  const tree = new WorktreeTree(root)
  return loadSpecs(options.listing ? tree.prefetchListing() : tree)
}

export function requireModule(specs: Specs, id: string): SpecModule {
  const module = specs.modules.get(id)
  if (module) return module
  const known = specs.registry.value.modules.map((record) => record.id)
  if (known.includes(id)) specs.faults.refuse(new Set([id]))
  const successor = mapFormerIds(specs.registry.value.modules).get(id)
  const hint = successor ? `Its files now belong to ${successor}. ` : didYouMean(id, known)
  throw new Refusal({
    code: 'unknown_module',
    detail: `no Module has the id "${id}"; the Modules are: ${listed(nearestFirst(id, known), 30)}`,
    remedy: `${hint}List the Modules with: concorde modules`,
    location: { path: specs.registry.path, subject: id },
  })
}
