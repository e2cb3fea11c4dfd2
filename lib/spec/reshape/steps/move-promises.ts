import { Refusal } from '../../../base/errors/refusal.ts'
import { didYouMean } from '../../../base/errors/suggest.ts'
import { escapeMarkdown } from '../../markdown-text.ts'
import { findFreePath, planPromisesDocument } from '../../promises/documents.ts'
import { findSectionEnd } from '../../promises/sections.ts'
import type { SpecPromise } from '../../reading/promises.ts'
import type { Draft } from '../draft/draft.ts'
import { addToSection, readPending, removeLines } from '../draft/passages.ts'
import { Renaming } from '../references/renaming.ts'
import { rewriteReferences } from '../references/rewrite.ts'
import { rebaseMarkdown } from './move-passage.ts'

const HEADINGS = { requirement: 'Requirements', scenario: 'Scenarios', contract: 'Contracts' }

/** Moves promises of the Module `from` to new Modules. They keep their ids, so no test has to change. */
export async function movePromises(draft: Draft, from: string, moves: Map<string, string>) {
  if (moves.size === 0) return
  const index = await draft.index()
  const own = index.nodes.filter((node) => node.owner === from && 'promise' in node)
  const renaming = new Renaming()
  const documents = new Map<string, string>()
  for (const [id, taker] of moves) {
    const source = own.find((node) => node.id === id)?.document?.path
    if (!source)
      throw unknownPromise(
        id,
        from,
        own.map((node) => node.id),
      )
    const path = documents.get(taker) ?? addPromisesDocument(draft, taker)
    documents.set(taker, path)

    const reading = readPending(draft, source)
    const { kind, block } = reading.promises.find((each) => each.id === id) as SpecPromise
    const { line } = block
    const endLine = kind === 'contract' ? block.endLine : findSectionEnd(reading, block)
    const text = reading.text
      .split('\n')
      .slice(line - 1, endLine - 1)
      .join('\n')
      .trim()
    addToSection(
      draft,
      path,
      HEADINGS[kind],
      rebaseMarkdown(reading, text.replace(/^#+ /, '### '), path),
    )
    removeLines(draft, source, { line, endLine })
    const inside = [
      ...reading.anchors,
      ...reading.promises.map((it) => ({ id: it.id, line: it.block.line })),
    ]
    for (const { id: fragment } of inside.filter((it) => it.line >= line && it.line < endLine)) {
      renaming.moveAnchor({ path: source, fragment }, { path, fragment })
    }
  }
  await draft.reload()
  await rewriteReferences(draft, renaming)
  await draft.reload()
}

function addPromisesDocument(draft: Draft, id: string): string {
  const module = draft.module(id)
  const path = findFreePath(draft.specs, draft.edits, module, 'promises')
  const text = `# Promises of ${escapeMarkdown(module.block.title)}`
  planPromisesDocument(draft.specs, draft.edits, module, { path, text })
  return path
}

function unknownPromise(id: string, module: string, known: string[]): Refusal {
  return new Refusal({
    code: 'unknown_promise',
    detail: `${module} has no promise with the id "${id}"`,
    remedy: `${didYouMean(id, known)}List its promises with: concorde promise show ${module}`,
  })
}
