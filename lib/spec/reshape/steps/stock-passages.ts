import { singleSpaced } from '../../../base/text/text.ts'
import { STOCK_RELATIONS } from '../../edit/stock-sentences.ts'
import { link, targetOf } from '../../edit/stub.ts'
import type { SpecDocument, Specs } from '../../load/model.ts'
import type { Draft } from '../draft/draft.ts'
import { findStockPassage, readPending, removeLines, replaceLines } from '../draft/passages.ts'

/** Deletes the stock sentences that explain nothing any more, and has the others name their present target. */
export async function settleStockPassages(draft: Draft): Promise<void> {
  const { specs, edits } = draft
  const index = await draft.index()
  for (const document of specs.documents.values()) {
    const { path, metadata } = document
    if (!edits.contents.has(metadata.path) && !edits.contents.has(path)) continue
    const targets = listPointers(specs, document)
    const isLinked = (anchor: string) =>
      [...index.readings.values()].some(
        ({ text, links }) =>
          text.includes(`#${anchor}`) &&
          links.some((it) => it.path === path && it.fragment === anchor),
      )
    const reading = readPending(draft, path)
    // From the end, so that the lines of those still to come stay right.
    for (const { id } of reading.anchors.toReversed()) {
      const { block, sentence } = findStockPassage(reading, id) ?? {}
      if (!block) continue
      if (!targets.has(id) && !isLinked(id)) removeLines(draft, path, block)
      const target = specs.modules.get(targets.get(id) ?? '')
      if (!target || (sentence !== 'uses' && sentence !== 'contains')) continue
      const text = `<a id="${id}"></a>${STOCK_RELATIONS[sentence].join(link(path, targetOf(target)))}`
      if (singleSpaced(block.content) !== text) replaceLines(draft, path, block, [text])
    }
  }
  await draft.reload()
}

/** The anchors of a document that something points to, each with the target of its relation, if any. */
function listPointers({ modules, glossary }: Specs, { path, owner, metadata }: SpecDocument) {
  const module = modules.get(owner)
  const { contains = [], uses = [], participates = [] } = module?.block ?? {}
  const inEntry = (meaning: string) =>
    meaning.startsWith('#') ? module?.entry.path + meaning : meaning
  const pointers = [
    ...(metadata.value.defines ?? []).map(({ meaning }) => [path + meaning]),
    ...(glossary?.conceptsByOwner.get(owner) ?? []).map(({ explanation }) => [explanation]),
    ...participates.map(({ meaning }) => [inEntry(meaning)]),
    ...[...contains, ...uses].map(({ meaning, target }) => [inEntry(meaning), target]),
  ]
  return new Map(
    pointers.flatMap(([pointer = '', target]) =>
      pointer.startsWith(`${path}#`) ? [[pointer.slice(path.length + 1), target] as const] : [],
    ),
  )
}
