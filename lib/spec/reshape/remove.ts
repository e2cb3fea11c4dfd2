import type { Glossary } from '#schemas/glossary'
import { Refusal } from '../../base/errors/refusal.ts'
import { parentOf, withoutSlash } from '../../base/files/paths.ts'
import { count, listed } from '../../base/text/text.ts'
import { allBindings, listOwnedFiles } from '../grant/bindings.ts'
import type { SpecModule } from '../load/model.ts'
import type { Draft } from './draft/draft.ts'
import { moveChecks } from './references/checks.ts'
import { Renaming } from './references/renaming.ts'
import { rewriteReferences } from './references/rewrite.ts'
import { movePassage } from './steps/move-passage.ts'
import { addBindings } from './steps/move-paths.ts'
import { dropRedundant } from './steps/plan-moves.ts'
import { moveRecord, recordFormerIds } from './steps/registry.ts'
import { addRelation, isStockRelation } from './steps/relations.ts'
import { holdsOnly } from './steps/succession.ts'

/** Deletes a Module's documents and promises. Its files, children, terms and checks go to its parent. */
export async function removeModule(draft: Draft, id: string): Promise<void> {
  const module = draft.module(id)
  const parent = draft.module(requireParent(module))
  const renaming = new Renaming()
  renaming.fallback = parent.entry.path
  const nodes = draft.before.nodes.filter(({ owner, kind }) => owner === id && kind !== 'concept')
  for (const node of nodes) renaming.ids.set(node.id, null)
  const documents = module.documents.map(({ path }) => path)
  for (const path of documents) renaming.moveDocument(path, null)
  const folder = parentOf(module.entry.path)
  if (folder && (await holdsOnly(draft, folder, documents)))
    renaming.files.set(withoutSlash(folder), null)

  const gained = await listBindingsToPassOn(draft, module, parent.id)
  const hasFiles = (await listOwnedFiles(draft.specs, module.bindings)).length > 0
  passOnConcepts(draft, renaming, module, parent)
  passOnChildren(draft, module, parent)
  const externals = module.block.includes.filter(({ kind }) => kind === 'external')
  draft.editBlock(parent.id, ({ includes }) => includes.push(...externals))
  recordFormerIds(draft, parent.id, [...(module.block.formerly ?? []), id])
  moveChecks(draft, id, hasFiles || module.block.contains.length > 0 ? parent.id : null)
  moveRecord(draft, id, null)
  noteLosses(
    draft,
    module,
    nodes.flatMap((node) => ('promise' in node ? node.id : [])),
  )
  await rewriteReferences(draft, renaming)
  await draft.reload()
  await addBindings(draft, gained)
}

function requireParent({ id, parent }: SpecModule): string {
  if (parent) return parent
  throw new Refusal({
    code: 'parent_needed',
    detail: `${id} is a root Module, so there is no parent to take its files`,
    remedy: `To put another Module in its place, run: concorde module merge ${id} --into ID`,
  })
}

/** A binding that has no file left ends with its Module. */
async function listBindingsToPassOn({ specs }: Draft, module: SpecModule, parent: string) {
  const used = []
  for (const binding of module.bindings) {
    if ((await listOwnedFiles(specs, [binding])).length > 0)
      used.push({ ...binding, module: parent })
  }
  return dropRedundant(
    specs,
    allBindings(specs).filter((it) => it.module !== module.id),
    used,
  )
}

/** Other Specs may use its terms, so they stay, each with its explanation. */
function passOnConcepts(draft: Draft, renaming: Renaming, module: SpecModule, parent: SpecModule) {
  const { glossary } = draft.specs
  const concepts = glossary?.conceptsByOwner.get(module.id) ?? []
  if (!glossary || concepts.length === 0) return
  for (const [explanation] of new Map(concepts.map((each) => [each.explanation, each]))) {
    const [path = '', fragment = ''] = explanation.split(/#(?=[^#]*$)/)
    if (!draft.specs.documents.has(path)) continue
    movePassage(draft, renaming, { path, fragment }, parent.entry.path, 'Terms', fragment)
  }
  draft.edits.editJson<Glossary>(glossary.path, (value) => {
    for (const concept of value.concepts) if (concept.owner === module.id) concept.owner = parent.id
  })
  const titles = listed(concepts.map(({ title }) => title))
  draft.notes.push(`Its terms are now explained in ${parent.entry.path}: ${titles}.`)
}

/** The children still have to keep the bans that their parent declared. */
function passOnChildren(draft: Draft, { block }: SpecModule, parent: SpecModule): void {
  for (const { target } of block.contains) {
    addRelation(draft, parent.id, 'contains', { target })
    const bans = block.forbids?.filter(({ except }) => !except?.includes(target)) ?? []
    if (bans.length === 0) continue
    draft.editBlock(target, (child) => {
      child.forbids = [...(child.forbids ?? []), ...bans]
    })
  }
}

function noteLosses(draft: Draft, { id }: SpecModule, promises: string[]): void {
  const { specs, notes } = draft
  if (promises.length > 0) {
    notes.push(
      `This removes ${count(promises.length, 'promise')}: ${listed(promises, 5)}. To keep a Module's promises, merge it instead.`,
    )
  }
  for (const module of specs.modules.values()) {
    const { id: other, block } = module
    const relation = [...block.uses, ...block.contains].find(({ target }) => target === id)
    if (relation && !isStockRelation(draft, module, relation)) {
      notes.push(`${module.entry.path} still has your text about ${id}.`)
    }
    const ban = block.forbids?.find(({ kind, target }) => kind === 'module' && target === id)
    if (ban) notes.push(`The ban of ${other} on ${id} is removed. Its reason was: ${ban.reason}`)
  }
}
