/** The change that the gate judges. Most changes need nothing of the base, so it is read only on demand. */
import type { Mend } from '#schemas/fix'
import { groupBy } from '../../base/collections.ts'
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { nameOf } from '../../base/files/paths.ts'
import { diffTrees, diffWorktree, type GitChange } from '../../base/git/diff.ts'
import { findRenames } from '../../base/git/removed-files.ts'
import { requireCommit, requireMergeBase } from '../../base/git/revisions.ts'
import { RECEIPT } from '../../base/parts.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import { parseShard } from '../../execution/checks/shard.ts'
import { planPathFixes } from '../../spec/fix/fix.ts'
import { CommitTree } from '../../spec/load/commit-tree.ts'
import { isLoaded, type Specs } from '../../spec/load/model.ts'
import { loadSpecs } from '../../spec/load/specs.ts'
import type { Tree } from '../../spec/load/tree.ts'
import { WorktreeTree } from '../../spec/load/worktree-tree.ts'
import { documentAt } from '../../spec/queries/document-at.ts'
import type { SpecIndex } from '../../spec/validation/model/spec-index.ts'

export interface PullRequest {
  root: string
  /** The merge base. */
  base: string
  /** Undefined for the worktree. */
  head?: string
  changes: Map<string, GitChange>
  /** What to tell the reader besides the findings. */
  notes: string[]
  /** The refusal says why no Spec could be found. */
  readHead(): Promise<Side | Refusal>
  readBaseTree(): Promise<Tree>
  /** Undefined if the base has no Specs that can be loaded. */
  readBase(): Promise<Side | undefined>
  /** Gives a function that tells the path which a file had on the base. */
  readOrigins(): Promise<(path: string) => string>
}

/** The Specs on one side of the change. */
export interface Side {
  written: Specs
  /** As `concorde fix` would leave them, so that a new or moved file has its Module with no edit. */
  specs: Specs
  mends: Mend[]
}

/** The side after the change, once all its documents are known to be readable. */
export interface Head extends Side {
  specIndex: SpecIndex
  /** Whether the change edits a document, or a setting that says where the documents are. */
  isEdited: boolean
}

interface Revisions {
  base: string
  head?: string
  checks: boolean
  shard?: string
}

export async function openPullRequest(root: string, request: Revisions): Promise<PullRequest> {
  if (request.shard !== undefined) parseShard(request.shard)
  const head = request.head === undefined ? undefined : await requireCommit(root, request.head)
  if (head && request.checks && head !== (await requireCommit(root, 'HEAD'))) {
    throw usageError(
      `--checks runs in the worktree, which is not at "${request.head}"`,
      'Check that commit out, or leave out --checks.',
    )
  }
  const base = await requireMergeBase(root, request.base, head)
  const comparing = head ? diffTrees(root, base, head) : diffWorktree(root, base)
  // Git compares the files while the Specs are read.
  const readHead = once(async () =>
    readSide(head ? await CommitTree.of(root, head) : new WorktreeTree(root).prefetchListing()),
  )
  readHead().catch(() => {})
  const changes = await comparing
  const readBaseTree = once(() => CommitTree.of(root, base))
  return {
    ...{ root, base, head, notes: [], readHead, readBaseTree },
    changes: new Map(changes.map((change) => [change.path, change])),
    readBase: once(async () => {
      const side = await readSide(await readBaseTree())
      return side instanceof Refusal ? undefined : side
    }),
    readOrigins: once(async () => {
      const origins = await findOrigins(root, base, head, changes)
      return (path: string) => origins.get(path) ?? path
    }),
  }
}

export function editsSpecs({ changes }: PullRequest, specs: Specs): boolean {
  const settings = [CONFIG, RECEIPT, specs.registry.path, specs.glossary?.path]
  return [...changes.keys()].some(
    (path) => settings.includes(path) || path.endsWith('.md.json') || documentAt(specs, path),
  )
}

/** The ids of the Modules whose metadata could not be read. */
export function listUnloadedModules(specs: Specs): string[] {
  return specs.registry.value.modules.flatMap(({ id }) => (isLoaded(specs, id) ? [] : id))
}

async function readSide(tree: Tree): Promise<Side | Refusal> {
  try {
    const written = await loadSpecs(tree)
    // Unreadable metadata might bind any file, so no fix is safe then.
    if (listUnloadedModules(written).length > 0) return { written, specs: written, mends: [] }
    return { written, ...(await planPathFixes(written)) }
  } catch (error) {
    if (error instanceof Refusal && error.fields.reason !== 'environment') return error
    throw error
  }
}

/** Maps each moved file's path to its former one. */
async function findOrigins(root: string, base: string, head: string | undefined, all: GitChange[]) {
  const pathsOf = (kind: GitChange['change']) =>
    all.flatMap(({ path, change }) => (change === kind ? path : []))
  const [added, deleted] = [pathsOf('added'), pathsOf('deleted')]
  const origins = new Map<string, string>()
  if (added.length === 0 || deleted.length === 0) return origins
  for (const [from, to] of await findRenames(root, base, head)) if (to) origins.set(to, from)

  // Git misses a short file whose relative imports changed with the move. Its name still shows it.
  const moved = new Set([...origins].flat())
  const [arrived, left] = [added, deleted].map((paths) =>
    groupBy(
      paths.filter((path) => !moved.has(path)),
      nameOf,
    ),
  )
  for (const [name, paths] of arrived ?? []) {
    const formerPaths = left?.get(name) ?? []
    for (const path of paths) {
      const origin = findLongestSharedEnding(path, formerPaths)
      if (origin) origins.set(path, origin)
    }
  }
  return origins
}

/** Undefined if two of `candidates` share equally many folders with `path`. */
function findLongestSharedEnding(path: string, candidates: string[]): string | undefined {
  let [ending, remaining] = ['', candidates]
  for (const name of path.split('/').reverse()) {
    if (remaining.length <= 1) break
    ending = `/${name}${ending}`
    remaining = remaining.filter((candidate) => `/${candidate}`.endsWith(ending))
  }
  return remaining.length === 1 ? remaining[0] : undefined
}

function once<Value>(read: () => Promise<Value>): () => Promise<Value> {
  let value: Promise<Value> | undefined
  return () => {
    value ??= read()
    return value
  }
}
