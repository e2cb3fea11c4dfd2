/** Rewrites the ids in `verifies` comments and decorators. The same words elsewhere in a test stay. */
import { groupBy } from '../../../base/collections.ts'
import type { TestDeclaration } from '../../declarations/declaration.ts'
import type { PendingEdits } from '../../edit/pending-edits.ts'
import { replaceIds } from '../../queries/successors.ts'
import { splitLines } from '../draft/passages.ts'

/** The new id of each scenario that changes, or null if it is removed. */
type Ids = ReadonlyMap<string, string | null>

const DECORATOR = /^\s*@/
const SCENARIO = /\bscenario\.[\w-]/

export function rewriteDeclarations(edits: PendingEdits, all: TestDeclaration[], ids: Ids): void {
  const changed = all.filter(({ scenario_id }) => ids.has(scenario_id))
  for (const [path, declarations] of groupBy(changed, ({ path }) => path)) {
    edits.edit(path, (text) => {
      const bom = text.startsWith('\ufeff') ? '\ufeff' : ''
      const lines = splitLines(text.slice(bom.length))
      const starts = [...new Set(declarations.map(({ line }) => line - 1))]
      for (const start of starts.sort((left, right) => right - left)) {
        const length = measureDeclaration(lines, start)
        const declaration = lines.slice(start, start + length).join('')
        lines.splice(start, length, rewriteDeclaration(declaration, ids))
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

function rewriteDeclaration(text: string, ids: Ids): string {
  const removed: string[] = []
  let rest = replaceIds(text, (id) => {
    if (!id.startsWith('scenario.')) return id
    if (ids.get(id) === null) removed.push(id)
    return ids.get(id) ?? id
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
