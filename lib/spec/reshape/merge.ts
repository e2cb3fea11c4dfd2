import type { ModuleBlock, Use } from '#schemas/metadata'
import { usageError } from '../../base/errors/refusal.ts'
import { nameOf, parentOf, withoutSlash } from '../../base/files/paths.ts'
import { ROOT_TREE } from '../../base/ownership/ownership.ts'
import { shortName } from '../edit/identity.ts'
import { replaceBindings } from '../edit/realizations.ts'
import { identifyStockSentence, STOCK_HEADINGS } from '../edit/stock-sentences.ts'
import { allBindings } from '../grant/bindings.ts'
import { ancestorsOf, filesOf, type SpecBinding, type SpecModule } from '../load/model.ts'
import { findFreeName } from '../promises/ids.ts'
import type { Draft } from './draft/draft.ts'
import { readPending } from './draft/passages.ts'
import { moveChecks } from './references/checks.ts'
import { Renaming } from './references/renaming.ts'
import { rewriteReferences } from './references/rewrite.ts'
import { addBindings, identifyRealization, listReferencedIds } from './steps/move-paths.ts'
import { dropRedundant } from './steps/plan-moves.ts'
import { moveRecord, recordFormerIds } from './steps/registry.ts'
import { addRelation, isStockRelation, settleRelations } from './steps/relations.ts'
import { settleStockPassages } from './steps/stock-passages.ts'
import { holdsOnly, renameIds, requireFreePaths } from './steps/succession.ts'

/** Makes the files, documents, promises, relations and checks of the Module `id` those of `heir`. */
export async function mergeModule(draft: Draft, id: string, heir: string): Promise<void> {
  const [module, other] = [draft.module(id), draft.module(heir)]
  if (module === other)
    throw usageError(`${id} cannot be merged into itself`, 'Name another Module after --into.')
  const exposes = combineInterfaces(draft, module, other)
  await foldBindings(draft, module, other)

  const renaming = new Renaming()
  const index = await draft.index()
  const documentId = `document.${shortName(heir)}.${shortName(id)}`
  if (!index.node(documentId)) renaming.ids.set(module.entry.id, documentId)
  await renameIds(draft, renaming, id, heir)
  await moveDocuments(draft, renaming, module, other)
  passOnRelations(draft, draft.module(id), other)
  draft.editBlock(heir, (block) => {
    block.exposes = exposes
  })
  recordFormerIds(draft, heir, [...(module.block.formerly ?? []), id])
  draft.editMetadata(module.entry.path, (metadata) => {
    metadata.module = undefined
  })
  moveChecks(draft, id, heir)
  moveRecord(draft, id, null)
  await rewriteReferences(draft, renaming)
  await draft.reload()
  await settleRelations(draft)
  await settleStockPassages(draft)
  await dropEmptyEntry(draft, renaming.path(module.entry.path), module, heir)
}

/** Files that only a stock sentence describes join the heir's. So do those that both Modules list. */
async function foldBindings(draft: Draft, module: SpecModule, other: SpecModule): Promise<void> {
  const referenced = await listReferencedIds(draft)
  const isStock = ({ document, field }: SpecBinding) => {
    const realization = document.metadata.value.defines?.[field[1]]
    return (
      realization &&
      !referenced.has(realization.id) &&
      identifyRealization(draft, document, realization)
    )
  }
  const twinOf = (binding: SpecBinding) =>
    other.bindings.find(({ kind, path }) => kind === binding.kind && path === binding.path)
  const folded = module.bindings.filter(isStock)
  // Of a file that is listed twice, the closed listing stays.
  const repeated = module.bindings.flatMap((binding) => {
    const twin = twinOf(binding)
    return twin ? (twin.open && !binding.open ? twin : binding) : []
  })
  const leaving = new Set([...folded, ...repeated])
  const asHeirs = (binding: SpecBinding) =>
    binding.module === module.id ? { ...binding, module: other.id } : binding
  const staying = allBindings(draft.specs).filter((binding) => !leaving.has(binding))
  const gained = dropRedundant(draft.specs, staying.map(asHeirs), folded.map(asHeirs))

  const emptied = replaceBindings(
    draft.edits,
    new Map([...leaving].map((binding) => [binding, []])),
  )
  await draft.reload()
  const renaming = new Renaming()
  for (const id of emptied.filter((each) => referenced.has(each))) renaming.ids.set(id, null)
  if (renaming.ids.size > 0) await rewriteReferences(draft, renaming)
  await addBindings(draft, gained)
}

/** The entry becomes an ordinary document that is named for its former Module. */
async function moveDocuments(
  draft: Draft,
  renaming: Renaming,
  module: SpecModule,
  other: SpecModule,
) {
  const [source, folder] = [parentOf(module.entry.path), parentOf(other.entry.path)]
  const name = shortName(module.id)
  const chosen: string[] = []
  const isTaken = (path: string) =>
    chosen.includes(path) ||
    path.endsWith('module.md') ||
    !filesOf({ path }).every((it) => draft.isFree(it))
  for (const { path } of module.documents) {
    const stem = path === module.entry.path ? '' : nameOf(path).slice(0, -'.md'.length)
    if (stem && parentOf(path) === folder) continue
    const long = folder + [name, stem].filter(Boolean).join('-')
    const wanted = stem && !isTaken(`${folder}${stem}.md`) ? `${folder}${stem}.md` : `${long}.md`
    chosen.push(findFreeName(wanted, (number) => `${long}-${number}.md`, isTaken))
    renaming.moveDocument(path, chosen.at(-1) ?? path)
  }
  await requireFreePaths(draft, chosen)
  if (source !== folder && (await holdsOnly(draft, source, [...renaming.files.keys()])))
    renaming.files.set(withoutSlash(source), withoutSlash(folder))
}

/** A relation keeps its author's explanation, in the document that was the entry. */
function passOnRelations(draft: Draft, module: SpecModule, other: SpecModule): void {
  const { block, entry } = module
  // A Module that takes in one of its ancestors also takes that one's place in the tree.
  const uprooted = ancestorsOf(draft.specs, other.id).includes(module.id) ? other : module
  if (uprooted.parent && uprooted.parent !== module.id) {
    draft.editBlock(uprooted.parent, (parent) => {
      parent.contains = parent.contains.filter(({ target }) => target !== uprooted.id)
    })
  }
  const rooted = <Relation extends { meaning: string }>(relation: Relation) => ({
    ...relation,
    meaning: relation.meaning.replace(/^(?=#)/, () => entry.path),
  })
  const isCoveredByContains = ({ target, only }: Use) =>
    !only && other.block.contains.some((child) => child.target === target)
  for (const kind of ['contains', 'uses'] as const) {
    for (const relation of block[kind].filter(({ target }) => target !== other.id) as Use[]) {
      const twin = other.block[kind].find(({ target }) => target === relation.target)
      if (!isStockRelation(draft, module, relation)) {
        draft.editBlock(other.id, (heir) => heir[kind].push(rooted(relation)))
      } else if (twin) {
        draft.editBlock(other.id, (heir) => heir[kind].push({ ...relation, meaning: twin.meaning }))
      } else if (kind === 'contains' || !isCoveredByContains(relation)) {
        addRelation(draft, other.id, kind, relation)
      }
    }
  }
  draft.editBlock(other.id, (heir: ModuleBlock) => {
    heir.owns.push(...block.owns)
    heir.includes.push(...block.includes)
    heir.participates.push(...block.participates.map(rooted))
    heir.glossary ??= block.glossary
    if (block.forbids) heir.forbids = [...(heir.forbids ?? []), ...block.forbids]
  })
}

/** What could be imported from either Module still can. */
function combineInterfaces(draft: Draft, ...modules: SpecModule[]): string[] | undefined {
  if (modules.every(({ block }) => !block.exposes)) return undefined
  const paths = modules.flatMap(
    ({ block, bindings }) => block.exposes ?? bindings.map((it) => it.path),
  )
  if (!paths.includes(ROOT_TREE)) return [...new Set(paths)]
  draft.notes.push(
    'The merged Module owns the root folder, so it no longer limits which of its files may be imported.',
  )
  return undefined
}

/** An entry in which nobody has written anything is not worth a document. */
async function dropEmptyEntry(draft: Draft, path: string, former: SpecModule, heir: string) {
  const { markdown, text } = readPending(draft, path)
  const { id, metadata } = draft.specs.documents.get(path) ?? former.entry
  const { defines = [], relations = [], extensions } = metadata.value
  const headings = [former.block.title, ...Object.values(STOCK_HEADINGS)]
  const stock = markdown.blocks.filter((block) =>
    block.kind === 'heading'
      ? headings.includes(markdown.inline(block).text)
      : !block.content.startsWith('<') && identifyStockSentence(block.content),
  )
  const isStock = (line: number) => stock.some((it) => it.line <= line && line < it.endLine)
  const hasProse = text.split('\n').some((line, index) => line.trim() && !isStock(index + 1))
  if (hasProse || defines.length + relations.length > 0 || extensions) {
    draft.notes.push(`The text of ${former.entry.path} is now in ${path}.`)
    return
  }
  const { entry } = draft.module(heir)
  const renaming = new Renaming()
  renaming.moveDocument(path, null)
  renaming.absorbed.set(path, entry.path)
  renaming.ids.set(id, entry.id)
  await rewriteReferences(draft, renaming)
  await draft.reload()
}
