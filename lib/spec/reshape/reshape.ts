/** What every reshaping command does around its own change. */
import type { Finding } from '#schemas/envelope'
import type { ModuleReshaped } from '#schemas/module-reshaped'
import { groupBy } from '../../base/collections.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import { listed } from '../../base/text/text.ts'
import { exclusively } from '../edit/exclusive.ts'
import { newFindingsAmong, refuseErrors } from '../edit/validate-edits.ts'
import { ownershipOf } from '../grant/bindings.ts'
import type { Specs } from '../load/model.ts'
import { loadSpecs } from '../load/specs.ts'
import { WorktreeTree } from '../load/worktree-tree.ts'
import { SpecIndex } from '../validation/model/spec-index.ts'
import { readIndexedDeclarations } from '../validation/rules/evidence.ts'
import { runRules } from '../validation/validate.ts'
import { Draft } from './draft/draft.ts'
import { rewriteCheckInputs } from './references/checks.ts'
import { rewriteDeclarations } from './references/declarations.ts'
import { mendDiagrams } from './references/diagrams.ts'
import { followImports, renameInBaseline } from './steps/imports.ts'
import { findOnlyCopies, keepCopies, readCommittedVersions } from './steps/keep-prose.ts'
import { noteOpenTasks, noteOtherMentions } from './steps/mentions.ts'
import { refreshRecords } from './steps/registry.ts'
import { completeContexts, settleRelations } from './steps/relations.ts'
import { settleStockPassages } from './steps/stock-passages.ts'

export interface Reshaped<Value> {
  value: Value
  result: ModuleReshaped
  /** The warnings of validation that the change adds. */
  findings: Finding[]
  /** The paths to give to `git add`. */
  toCommit: string[]
}

interface ReshapeOptions {
  id: string
  isDryRun: boolean
  /** No `uses` is added or removed to follow the imports. */
  keepsUses?: boolean
}

/** Makes `change` and all that follows from it in memory, validates the result, and writes all of it or nothing. */
export function reshape<Value>(
  root: string,
  { id, isDryRun, keepsUses = false }: ReshapeOptions,
  change: (draft: Draft) => Promise<Value>,
): Promise<Reshaped<Value>> {
  const run = async () => {
    const tree = new WorktreeTree(root)
    const specs = await loadSpecs(tree)
    specs.faults.refuse()
    const draft = new Draft(tree, new SpecIndex(root, specs))
    // A document that cannot be read may hold any reference.
    specs.faults.refuse()
    const value = await change(draft)
    const owners = await listNewOwners(draft)
    await updateReferences(draft, owners.length > 0 || hasOtherTree(draft), keepsUses)
    const findings = await validate(draft)

    const { edits } = draft
    const loaded = [...specs.documents.values()].map(({ metadata }) => metadata)
    for (const file of [specs.registry, ...loaded]) edits.requireAsRead(file)
    const committed = await readCommittedVersions(draft)
    const kept = findOnlyCopies(draft, id, committed)
    await noteOtherMentions(draft)
    noteOpenTasks(draft)
    if (kept) {
      draft.notes.push(
        `Git has no copy of ${listed(kept.paths)} as it is now, so one is kept in ${kept.folder}`,
      )
    }
    const written = !isDryRun && edits.contents.size + edits.removed.size > 0
    const result = { id, written, ...describe(draft), owners, kept: kept?.folder ?? null }
    const tracked = new Set(await tree.tracked())
    if (written && kept) keepCopies(draft, kept)
    if (written) edits.writeWithJournal()
    const toCommit = [
      ...edits.contents.keys(),
      ...[...edits.removed].filter((path) => tracked.has(path)),
    ]
    return { value, result, findings, toCommit }
  }
  return isDryRun ? run() : exclusively(root, run)
}

async function updateReferences(
  draft: Draft,
  mayChangeImports: boolean,
  keepsUses: boolean,
): Promise<void> {
  await settleRelations(draft)
  await settleStockPassages(draft)
  if (mayChangeImports) await followImports(draft, keepsUses)
  else await renameInBaseline(draft)
  await completeContexts(draft)
  await settleStockPassages(draft)
  await mendDiagrams(draft)
  rewriteDeclarations(draft.edits, (await readIndexedDeclarations(draft.before)).valid, draft.ids)
  rewriteCheckInputs(draft)
  await refreshRecords(draft)
  draft.edits.dropUnchanged()
}

/** A Module with no files can still hold bans, and let its parent import its children. */
function hasOtherTree({ before, specs }: Draft): boolean {
  return specs.modules.size < before.specs.modules.size
}

/** Refuses new errors, and returns the new warnings. */
async function validate(draft: Draft): Promise<Finding[]> {
  const findings = await runRules(await draft.index())
  const earlier = (findings.length === 0 ? [] : await runRules(draft.before)).map((finding) => {
    return { ...finding, source: draft.files.get(finding.source) ?? finding.source }
  })
  const added = newFindingsAmong(findings, earlier)
  refuseErrors(added.filter(({ severity }) => severity === 'error'))
  return added
}

/** How many files go from which Module to which. To be renamed is no such change. */
async function listNewOwners(draft: Draft): Promise<ModuleReshaped['owners']> {
  const ownersIn = (specs: Specs, path: string) =>
    ownershipOf(specs)
      .of(path)
      .map(({ module }) => module)
  const isRenamed = (id: string, to: string) => draft.follow(id) === to && !draft.before.node(to)
  const moves = (await draft.tree.listing()).files.flatMap((path) => {
    if (draft.edits.removed.has(path)) return []
    const [was, is] = [ownersIn(draft.before.specs, path), ownersIn(draft.specs, path)]
    const from = was.find((id) => !is.some((to) => to === id || isRenamed(id, to)))
    const to = is.find((id) => !was.some((old) => old === id || isRenamed(old, id))) ?? is[0]
    return to && (from || was.length === 0) ? { from: from ?? null, to } : []
  })
  return [...groupBy(moves, ({ from, to }) => `${to} ${from}`)]
    .sort(([left], [right]) => left.localeCompare(right))
    .flatMap(([, [first, ...rest]]) => (first ? { ...first, files: rest.length + 1 } : []))
}

function describe({ edits, files, ids, before, specs, tree, uses, notes }: Draft) {
  const moved = [...edits.removed].flatMap((from) => {
    const to = files.get(from)
    return to ? { from, to } : []
  })
  const written = sortedByBytes(edits.contents.keys()).filter(
    (path) => !moved.some(({ to }) => to === path),
  )
  // A merged entry has a passing id before it is dropped.
  const changed = [...ids].filter(([id]) => before.node(id) || !id.startsWith('document.'))
  return {
    added_modules: [...specs.modules.keys()].filter(
      (id) => !before.node(id) && !changed.some(([, to]) => to === id),
    ),
    ids: changed.map(([from, to]) => ({ from, to })),
    uses,
    files: {
      created: written.filter((path) => tree.kind(path) === 'missing'),
      edited: written.filter((path) => tree.kind(path) !== 'missing'),
      moved,
      removed: sortedByBytes([...edits.removed].filter((path) => !files.get(path))),
    },
    notes,
  }
}
