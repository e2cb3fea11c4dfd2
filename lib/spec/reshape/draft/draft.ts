import type { Metadata, ModuleBlock } from '#schemas/metadata'
import type { ModuleReshaped } from '#schemas/module-reshaped'
import { EditedTree } from '../../edit/edited-tree.ts'
import { PendingEdits } from '../../edit/pending-edits.ts'
import { metadataPath, type SpecModule, type Specs } from '../../load/model.ts'
import { loadSpecs, requireModule } from '../../load/specs.ts'
import type { WorktreeTree } from '../../load/worktree-tree.ts'
import { SpecIndex } from '../../validation/model/spec-index.ts'

/** The Specs while a command reshapes them in memory. Each step edits files, and then calls `reload`. */
export class Draft {
  readonly root: string
  readonly tree: WorktreeTree
  readonly before: SpecIndex
  readonly edits: PendingEdits
  /** What has become of each id of `before` that changed: its new id, or null. */
  readonly ids = new Map<string, string | null>()
  /** The same for the paths of files. */
  readonly files = new Map<string, string | null>()
  /** The directory entries that gave way to smaller ones. */
  readonly split: string[] = []
  /** The realizations that were left without a path. */
  readonly emptied: string[] = []
  readonly uses: ModuleReshaped['uses'] = { added: [], removed: [] }
  /** What the user should know or look at. */
  readonly notes: string[] = []
  specs: Specs
  #index: SpecIndex

  constructor(tree: WorktreeTree, before: SpecIndex) {
    this.root = tree.root
    this.tree = tree
    this.before = before
    this.edits = new PendingEdits(tree.root)
    this.specs = before.specs
    this.#index = before
  }

  async reload(): Promise<void> {
    this.specs = await loadSpecs(new EditedTree(this.tree, this.edits.contents, this.edits.removed))
  }

  /** As of the last `reload`. */
  async index(): Promise<SpecIndex> {
    if (this.#index.specs !== this.specs)
      this.#index = await SpecIndex.load(this.specs, this.#index)
    return this.#index
  }

  module(id: string): SpecModule {
    return requireModule(this.specs, id)
  }

  /** The present id of something that `before` has. Null if it is gone. */
  follow(id: string): string | null {
    const now = this.ids.get(id)
    return now === undefined ? id : now
  }

  /** Notes changed ids and paths. Those of `before` then lead to the latest ones. */
  record(ids: Map<string, string | null>, files: Map<string, string | null> = new Map()): void {
    chain(this.ids, ids)
    chain(this.files, files)
  }

  editMetadata(reading: string, change: (metadata: Metadata) => void): void {
    this.edits.editJson(metadataPath(reading), change)
  }

  editBlock(id: string, change: (block: ModuleBlock) => void): void {
    this.editMetadata(this.module(id).entry.path, ({ module }) => module && change(module))
  }

  /** Whether a new file may go to `path`. */
  isFree(path: string): boolean {
    return this.tree.kind(path) === 'missing' && !this.edits.contents.has(path)
  }
}

function chain(known: Map<string, string | null>, later: Map<string, string | null>): void {
  for (const [first, last] of known) {
    if (last !== null && later.has(last)) known.set(first, later.get(last) ?? null)
  }
  for (const [from, to] of later) if (!known.has(from)) known.set(from, to)
}
