import type { Metadata, Realization } from '#schemas/metadata'
import { groupBy } from '../../../base/collections.ts'
import { compareBytes, sortedByBytes } from '../../../base/files/paths.ts'
import type { PathBinding } from '../../../base/ownership/ownership.ts'
import { shortName } from '../../edit/identity.ts'
import { buildRealizations, type PathLists, replaceBindings } from '../../edit/realizations.ts'
import { STOCK, STOCK_HEADINGS, type StockSentence } from '../../edit/stock-sentences.ts'
import {
  BINDING_KEYS,
  type SpecBinding,
  type SpecDocument,
  writtenPaths,
} from '../../load/model.ts'
import { renameId } from '../../queries/successors.ts'
import { readingOf } from '../../reading/reading.ts'
import { roleOfFile } from '../../tests/file-roles.ts'
import { diagramsOf } from '../../validation/readings/views.ts'
import { listEdges } from '../../validation/rules/declared.ts'
import type { Draft } from '../draft/draft.ts'
import { addToSection, findStockPassage, readPending } from '../draft/passages.ts'
import { Renaming } from '../references/renaming.ts'
import { rewriteReferences } from '../references/rewrite.ts'
import { movePassage } from './move-passage.ts'
import { type Move, planMoves } from './plan-moves.ts'

/** Which paths a realization can take without making its stock sentence untrue. */
const FITS: Partial<Record<StockSentence, (path: string) => boolean>> = {
  files: () => true,
  listedFiles: () => true,
  otherFiles: () => true,
  openFiles: () => true,
  openTests: (path) => roleOfFile(path) === 'test',
  openDocumentation: (path) => /\.(?:mdx?|rst|adoc)$|(?:^|\/)docs?\//i.test(path),
}

interface MoveOptions {
  /** New Spec files, which no directory entry may cover. */
  documents?: string[]
  /** Leaves an author's paragraph where it is, unless something refers to its realization. */
  leavesProse?: boolean
}

/** Gives paths to other Modules. A realization that moves as a whole takes its paragraph along. */
export async function movePaths(draft: Draft, moves: Move[], options: MoveOptions = {}) {
  const { replacements, takerOf, ...plan } = await planMoves(draft, moves, options.documents)
  const renaming = new Renaming()
  const referenced = await listReferencedIds(draft)
  const travelling = []
  let { gained } = plan
  for (const [document, realization, bindings] of listEmptied(replacements)) {
    const shares = [...groupBy(bindings, takerOf)].sort((a, b) => b[1].length - a[1].length)
    const [taker, taken = []] = shares[0] ?? []
    const isListed = ({ kind, path }: SpecBinding) =>
      draft.specs.modules
        .get(taker ?? '')
        ?.bindings.some((it) => it.kind === kind && it.path === path)
    const paths = taken.filter((binding) => !isListed(binding))
    const isAuthored = !identifyRealization(draft, document, realization)
    const isWanted =
      referenced.has(realization.id) || (isAuthored && shares.length === 1 && !options.leavesProse)
    draft.emptied.push(realization.id)
    if (taker && paths.length > 0 && isWanted) {
      const emptied = {
        ...realization,
        entries: realization.entries && [],
        patterns: undefined,
        trees: undefined,
      }
      travelling.push({ document, realization: { ...emptied, ...toPathLists(paths) }, taker })
      gained = gained.filter(({ path }) => !paths.some((each) => each.path === path))
      continue
    }
    if (referenced.has(realization.id)) renaming.ids.set(realization.id, null)
    const prose = isAuthored ? ` Its prose remains in ${document.path}.` : ''
    draft.notes.push(`${realization.id} has no entries left and is removed.${prose}`)
  }
  replaceBindings(draft.edits, replacements)
  for (const { document, realization, taker } of travelling) {
    await moveRealization(draft, renaming, document, realization, taker)
  }
  await draft.reload()
  if (renaming.ids.size > 0) {
    await rewriteReferences(draft, renaming)
    await draft.reload()
  }
  await addBindings(draft, gained)
}

/** Adds each binding to its Module: to a realization that says nothing special, or to a new one. */
export async function addBindings(draft: Draft, bindings: PathBinding[]): Promise<void> {
  for (const [, own] of groupBy(
    bindings.toSorted((a, b) => Number(a.open ?? 0) - Number(b.open ?? 0)),
    ({ module, open }) => `${module} ${!open}`,
  )) {
    const [{ module, open = false }] = own as [PathBinding]
    const { entry } = draft.module(module)
    const lists = toPathLists(own.toSorted((a, b) => compareBytes(a.path, b.path)))
    const general = entry.metadata.value.defines?.find((each) => {
      const sentence = identifyRealization(draft, entry, each)
      return !each.open === !open && own.every(({ path }) => sentence && FITS[sentence]?.(path))
    })
    if (general) draft.editMetadata(entry.path, (it) => extendRealization(it, general.id, lists))
    else await addRealization(draft, module, lists, open)
  }
  await draft.reload()
}

/** Which stock sentence explains a realization. Undefined if an author's words do. */
export function identifyRealization(
  draft: Draft,
  { path }: SpecDocument,
  { meaning }: Realization,
) {
  const document = draft.specs.documents.get(path)
  return document && findStockPassage(readingOf(draft.specs, document), meaning.slice(1))?.sentence
}

/** The ids that a relation, a link or a diagram names. */
export async function listReferencedIds(draft: Draft): Promise<Set<string>> {
  const index = await draft.index()
  const linking = [...index.readings.values()].filter(({ text }) => text.includes('#realization.'))
  return new Set([
    ...listEdges(index, 'relates').flatMap(({ source, target }) => [source, target]),
    ...linking.flatMap(({ links }) => links.map(({ fragment }) => fragment)),
    ...[...draft.specs.modules.values()]
      .flatMap((module) => diagramsOf(index, module).views)
      .flatMap(({ targets }) => [...targets.values()].map(({ id }) => id)),
  ])
}

function toPathLists(bindings: PathBinding[]): PathLists {
  const byKind = [...groupBy(bindings, ({ kind }) => kind)]
  return Object.fromEntries(
    byKind.map(([kind, alike]) => [BINDING_KEYS[kind], alike.map(({ path }) => path)]),
  )
}

function* listEmptied(replacements: Map<SpecBinding, string[]>) {
  const gone = [...replacements].flatMap(([binding, paths]) => (paths.length === 0 ? binding : []))
  const realizationOf = ({ document, field }: SpecBinding) =>
    document.metadata.value.defines?.[field[1]]
  for (const [realization, bindings] of groupBy(gone, realizationOf)) {
    if (realization && bindings[0] && bindings.length === writtenPaths(realization).length)
      yield [bindings[0].document, realization, bindings] as const
  }
}

async function moveRealization(
  draft: Draft,
  renaming: Renaming,
  document: SpecDocument,
  realization: Realization,
  taker: string,
): Promise<void> {
  const index = await draft.index()
  const { entry } = draft.module(taker)
  const isTaken = (id: string) =>
    index.node(id) !== undefined || [...renaming.ids.values()].includes(id)
  const id = renameId(realization.id, document.owner, taker, isTaken)
  const from = { path: document.path, fragment: realization.meaning.slice(1) }
  const to = movePassage(draft, renaming, from, entry.path, STOCK_HEADINGS.files, id)
  renaming.ids.set(realization.id, id)
  renaming.moveAnchor({ path: document.path, fragment: realization.id }, { ...to, fragment: id })

  const relations =
    document.metadata.value.relations?.filter(({ source }) => source === realization.id) ?? []
  draft.editMetadata(document.path, (metadata) => {
    metadata.relations &&= metadata.relations.filter(({ source }) => source !== realization.id)
  })
  draft.editMetadata(entry.path, (metadata) => {
    metadata.defines = [
      ...(metadata.defines ?? []),
      { ...realization, id, meaning: `#${to.fragment}` },
    ]
    if (relations.length > 0) metadata.relations = [...(metadata.relations ?? []), ...relations]
  })
  draft.notes.push(`${realization.id} moved with its paragraph to ${entry.path}.`)
}

/** A list that was sorted stays so. */
function extendRealization({ defines = [] }: Metadata, id: string, lists: PathLists): void {
  const realization = defines.find((each) => each.id === id) as Realization
  for (const key of Object.values(BINDING_KEYS)) {
    const [old, added] = [realization[key] ?? [], lists[key] ?? []]
    const isSorted = sortedByBytes(old).join('\0') === old.join('\0')
    if (added.length > 0)
      realization[key] = isSorted ? sortedByBytes([...old, ...added]) : [...old, ...added]
  }
}

async function addRealization(draft: Draft, module: string, lists: PathLists, open: boolean) {
  const index = await draft.index()
  const { entry, block } = draft.module(module)
  const { anchors } = readPending(draft, entry.path)
  let id = `realization.${shortName(module)}.${open ? 'open' : 'files'}`
  // A removed realization may have left its anchor in the text.
  while (index.node(id) || anchors.some((each) => each.id === id)) id += '-more'
  const [title, prose] = open ? ['open files', STOCK.openFiles] : ['files', STOCK.files]
  const wanted = { id, title: `${block.title} ${title}`, prose, open, ...lists }
  const { defines, passages } = buildRealizations([wanted])
  addToSection(draft, entry.path, STOCK_HEADINGS.files, passages.join())
  draft.editMetadata(entry.path, (metadata) => {
    metadata.defines = [...(metadata.defines ?? []), ...defines]
  })
}
