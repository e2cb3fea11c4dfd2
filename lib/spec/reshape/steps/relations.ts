/** Adds relations, and mends those that a move has left repeated, pointing at their own Module, or short of context. */
import type { Glossary } from '#schemas/glossary'
import type { Inclusion, Metadata, ModuleBlock, Use } from '#schemas/metadata'
import { groupBy } from '../../../base/collections.ts'
import { shortName } from '../../edit/identity.ts'
import { STOCK_HEADINGS, STOCK_RELATIONS } from '../../edit/stock-sentences.ts'
import { link, targetOf } from '../../edit/stub.ts'
import { selectSpecContext } from '../../grant/spec-context.ts'
import type { SpecModule } from '../../load/model.ts'
import { readingOf } from '../../reading/reading.ts'
import type { SpecIndex } from '../../validation/model/spec-index.ts'
import { referencesToOtherModules } from '../../validation/rules/contexts.ts'
import { listDeclared } from '../../validation/rules/declared.ts'
import { linksInMeaning } from '../../validation/rules/meanings.ts'
import type { Draft } from '../draft/draft.ts'
import { addToSection, findFreeAnchor, findStockPassage, readPending } from '../draft/passages.ts'

/** The reasons of the inclusions that reshaping adds. Only these are removed again. */
export const STOCK_REASONS = {
  related: 'It defines something that this Module has a relation to.',
  used: 'It describes code that this Module uses, and that another Module now owns.',
}

export type RelationKind = keyof typeof STOCK_RELATIONS

/** Declares a relation, with a stock sentence to explain it. */
export function addRelation(
  draft: Draft,
  id: string,
  kind: RelationKind,
  relation: Omit<Use, 'meaning'>,
) {
  const { path } = draft.module(id).entry
  const { target, ...rest } = relation
  const anchor = findFreeAnchor(readPending(draft, path), `${kind}-${shortName(target)}`)
  const sentence = STOCK_RELATIONS[kind].join(link(path, targetOf(draft.module(target))))
  addToSection(draft, path, STOCK_HEADINGS[kind], `<a id="${anchor}"></a>${sentence}`)
  draft.editBlock(id, (block) => block[kind].push({ target, ...rest, meaning: `#${anchor}` }))
}

export function isStockRelation(draft: Draft, { entry }: SpecModule, { meaning }: Use): boolean {
  return (
    meaning.startsWith('#') && !!findStockPassage(readingOf(draft.specs, entry), meaning.slice(1))
  )
}

/** For the Modules whose metadata has been edited. */
export async function settleRelations(draft: Draft): Promise<void> {
  const isEdited = ({ metadata }: { metadata: { path: string } }) =>
    draft.edits.contents.has(metadata.path)
  const index = await draft.index()
  for (const module of draft.specs.modules.values()) {
    followReliances(draft, index, module)
    if (!module.documents.some(isEdited)) continue
    draft.editBlock(module.id, (block) => dropRepeats(draft, module, block))
    dropRepeatedRelates(draft, module)
    makeTitlesUnique(draft, index, module)
  }
  const glossary = draft.specs.glossary?.path
  if (glossary && draft.edits.contents.has(glossary)) {
    draft.edits.editJson<Glossary>(glossary, ({ concepts }) => {
      for (const concept of concepts) {
        concept.relates &&= uniqueBy(concept.relates, ({ verb, target }) => [verb, target])
        concept.contrasts &&= uniqueBy(concept.contrasts, ({ target }) => [target])
      }
    })
  }
  await draft.reload()
  await addLinkedReliances(draft)
}

/** A Module must be able to read what its relations name, also once a `uses` or `contains` is gone. */
export async function completeContexts(draft: Draft): Promise<void> {
  for (const module of draft.specs.modules.values()) dropNeedlessInclusions(draft, module)
  const needs = referencesToOtherModules(await draft.index())
  for (const [owner, own] of groupBy(needs, (need) => need.owner)) {
    const context = selectSpecContext(draft.specs, draft.module(owner))
    for (const { id, document } of uniqueBy(own, (need) => [need.document.id])) {
      if (context.has(document)) continue
      const inclusion = {
        kind: 'document',
        target: document.id,
        reason: STOCK_REASONS.related,
      } as const
      draft.editBlock(owner, ({ includes }) => includes.push(inclusion))
      draft.notes.push(`${owner} now includes ${document.id}, because it has a relation to ${id}.`)
    }
  }
  await draft.reload()
}

function dropNeedlessInclusions(draft: Draft, module: SpecModule): void {
  const isStock = ({ reason }: Inclusion) => Object.values(STOCK_REASONS).includes(reason)
  if (!module.block.includes.some(isStock)) return
  const selected = [...selectSpecContext(draft.specs, module)].flatMap(([{ id }, reasons]) =>
    reasons.length > 1 ? id : [],
  )
  draft.editBlock(module.id, (block) => {
    block.includes = block.includes.filter(
      (each) => !isStock(each) || !selected.includes(each.target),
    )
  })
}

/** A promise that has moved is now relied on at its new Module. */
function followReliances(draft: Draft, index: SpecIndex, { id, block }: SpecModule): void {
  const isMoved = (promise: string, target: string) =>
    draft.before.node(promise)?.owner === target &&
    (index.node(promise)?.owner ?? target) !== target
  const moved = [...block.contains, ...block.uses].flatMap(({ target, relies_on = [] }) =>
    relies_on.filter((promise) => isMoved(promise, target)),
  )
  if (moved.length === 0) return
  draft.editBlock(id, ({ contains, uses }) => {
    for (const relation of [...contains, ...uses]) {
      const left = relation.relies_on?.filter((promise) => !moved.includes(promise))
      relation.relies_on = left?.length ? left : undefined
    }
  })
  for (const [target = id, promises] of groupBy(moved, (promise) => index.node(promise)?.owner)) {
    const isIt = (relation: Use) => relation.target === target
    if (target === id) continue
    if ([...block.contains, ...block.uses].some(isIt)) {
      draft.editBlock(id, (now) =>
        [...now.contains, ...now.uses].find(isIt)?.relies_on?.push(...promises),
      )
    } else {
      addRelation(draft, id, 'uses', { target, relies_on: promises })
      draft.uses.added.push({ from: id, to: target })
    }
  }
}

function dropRepeats(draft: Draft, module: SpecModule, block: ModuleBlock): void {
  const { id } = module
  const combine = (relations: Use[]) =>
    [...groupBy(relations, ({ target }) => target)].flatMap(([target, alike]) =>
      target === id ? [] : combineRelations(alike, (each) => isStockRelation(draft, module, each)),
    )
  const isOwn = (target: string) => (draft.specs.documentsById.get(target)?.owner ?? target) === id
  block.contains = combine(block.contains)
  block.uses = combine(block.uses)
  block.includes = uniqueBy(
    block.includes.filter(({ target }) => !isOwn(target)),
    (it) => [it.target],
  )
  block.participates = uniqueBy(
    block.participates.filter(({ peer }) => peer !== id),
    ({ contract, peer, role }) => [contract, peer, role],
  )
  for (const { kind, target, reason } of block.forbids ?? []) {
    if (kind === 'module' && target === id)
      draft.notes.push(`A ban between the two Modules is removed. Its reason was: ${reason}`)
  }
  block.forbids &&= uniqueBy(
    block.forbids.filter(({ kind, target }) => kind === 'package' || target !== id),
    ({ kind, target }) => [kind, target],
  )
}

/** One relation that allows all that they did. An author's explanation wins over a stock sentence. */
function combineRelations(alike: Use[], isStock: (relation: Use) => boolean): Use {
  const kept = alike.find((each) => alike.length === 1 || !isStock(each)) ?? (alike[0] as Use)
  const reliedOn = alike.every(({ relies_on }) => relies_on)
    ? [...new Set(alike.flatMap(({ relies_on = [] }) => relies_on))]
    : undefined
  const only = alike.every(({ only }) => only === kept.only) ? kept.only : undefined
  return { ...kept, relies_on: reliedOn, only }
}

function dropRepeatedRelates(draft: Draft, { id, documents }: SpecModule): void {
  const seen = new Set<string>()
  const isNew = ({ source, verb, target }: NonNullable<Metadata['relations']>[number]) => {
    const key = [source, verb, target].join('\0')
    return !(source === id && target === id) && !seen.has(key) && seen.add(key)
  }
  for (const { path } of documents) {
    draft.editMetadata(path, (metadata) => {
      metadata.relations &&= metadata.relations.filter(isNew)
    })
  }
}

/** Of two realizations with one title, the newcomer gets its former Module's title in front. */
function makeTitlesUnique(draft: Draft, index: SpecIndex, { id, documents }: SpecModule): void {
  const nodes = index.nodes.filter((node) => node.owner === id && node.kind !== 'module')
  const taken = new Set(nodes.flatMap((it) => (it.kind === 'realization' ? [] : it.title.trim())))
  const formerOwnerOf = (node: string) =>
    draft.before.node([...draft.ids].find(([, now]) => now === node)?.[0] ?? node)?.owner ?? ''
  for (const { path } of documents) {
    draft.editMetadata(path, ({ defines = [] }) => {
      for (const realization of defines) {
        const prefix = draft.before.node(formerOwnerOf(realization.id))?.title ?? 'More'
        while (taken.has(realization.title.trim()))
          realization.title = `${prefix} ${realization.title}`
        taken.add(realization.title.trim())
      }
    })
  }
}

/** A `relies_on` must list each promise of its target that the explanation links. */
async function addLinkedReliances(draft: Draft): Promise<void> {
  const index = await draft.index()
  for (const declared of listDeclared(index, 'contains', 'uses')) {
    const { module, relation, target, relies_on } = declared
    if (!relies_on) continue
    const isMissing = (id: string) => {
      const node = index.node(id)
      const isNewcomer = draft.before.node(id)?.owner !== target
      return node?.owner === target && 'promise' in node && isNewcomer && !relies_on.includes(id)
    }
    const missing = new Set(
      linksInMeaning(index, declared)
        .map((it) => it.fragment)
        .filter(isMissing),
    )
    if (missing.size === 0) continue
    draft.editBlock(module.id, (block) =>
      block[relation].find((each) => each.target === target)?.relies_on?.push(...missing),
    )
  }
  await draft.reload()
}

function uniqueBy<Item>(items: Item[], keyOf: (item: Item) => string[]): Item[] {
  return [...groupBy(items, (item) => keyOf(item).join('\0')).values()].map(
    ([first]) => first as Item,
  )
}
