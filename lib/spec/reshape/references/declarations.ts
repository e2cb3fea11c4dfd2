/** Rewrites the ids in `verifies` comments and decorators. The same words elsewhere in a test stay. */
import { groupBy } from '../../../base/collections.ts'
import { replaceIds } from '../../queries/successors.ts'
import { readIndexedDeclarations } from '../../validation/rules/evidence.ts'
import type { Draft } from '../draft/draft.ts'
import { splitLines } from '../draft/passages.ts'

const DECORATOR = /^\s*@/
const SCENARIO = /\bscenario\.[\w-]/

/** It reads the declarations of the Specs as they were, so it runs once, after all other steps. */
export async function rewriteDeclarations(draft: Draft): Promise<void> {
  if (![...draft.ids.keys()].some((id) => id.startsWith('scenario.'))) return
  const { valid } = await readIndexedDeclarations(draft.before)
  const changed = valid.filter(({ scenario_id }) => draft.ids.has(scenario_id))
  for (const [path, declarations] of groupBy(changed, ({ path }) => path)) {
    draft.edits.edit(path, (text) => {
      const bom = text.startsWith('\ufeff') ? '\ufeff' : ''
      const lines = splitLines(text.slice(bom.length))
      const starts = [...new Set(declarations.map(({ line }) => line - 1))]
      for (const start of starts.sort((left, right) => right - left)) {
        const length = measureDeclaration(lines, start)
        const declaration = lines.slice(start, start + length).join('')
        lines.splice(start, length, rewriteDeclaration(declaration, draft))
      }
      return bom + lines.join('')
    })
  }
}

/** In lines. Only a decorator can have several. */
function measureDeclaration(lines: string[], start: number): number {
  if (!DECORATOR.test(lines[start] ?? '')) return 1
  return lines.slice(start).findIndex((line) => line.replace(/#.*/, '').includes(')')) + 1
}

function rewriteDeclaration(text: string, draft: Draft): string {
  const removed: string[] = []
  let rest = replaceIds(text, (id) => {
    if (!id.startsWith('scenario.')) return id
    if (draft.follow(id) === null) removed.push(id)
    return draft.follow(id) ?? id
  })
  for (const id of removed) {
    const word = String.raw`(?:\b[ru])?["']*${id.replaceAll('.', '\\.')}(?![\w-]|\.[\w-])["']*`
    const beforeAnother = new RegExp(String.raw`${word}[\s,;]+(?=[ru]?["']*scenario\.)`)
    rest = rest.replace(
      beforeAnother.test(rest) ? beforeAnother : new RegExp(`[\\s,;]*${word}`),
      '',
    )
  }
  if (SCENARIO.test(rest)) return rest
  // The line may also open or close a longer comment.
  const [opens, closes] = [rest.includes('/*'), rest.includes('*/')]
  return opens === closes
    ? ''
    : rest.replace(/[ \t]*verifies[ \t]*:[ \t.]*/i, opens ? '' : ' ').replace('* */', '*/')
}
