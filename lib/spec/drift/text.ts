import type { Drift } from '#schemas/drift'
import { count } from '../../base/text/text.ts'

const MOST_LISTED = 10

/** Says how much was read and what was skipped, which the findings do not show. */
export function summaryText(result: Drift): string {
  const { summary, unresolved, unjudged_uses, stale_baseline, notes } = result
  const { imports, files, crossing, external, baselined } = summary
  const unlisted = unresolved.length - MOST_LISTED
  const lines = [
    `${count(imports, 'import')}, ${count(files, 'file')} read: ${crossing} between Modules, ${external} external, ${unresolved.length} unresolved.`,
    ...unresolved
      .slice(0, MOST_LISTED)
      .map(
        ({ path, line, specifier, reason }) =>
          `  ${path}${line ? `:${line}` : ''}: ${specifier} (${reason.replace('_', ' ')})`,
      ),
    unlisted > 0 && `  and ${unlisted} more. See: concorde drift --jq .result.unresolved`,
    unjudged_uses.length > 0 &&
      `${unjudged_uses.length} "uses" not judged, since the code on one side was not read or is in another language.`,
    baselined > 0 && `The baseline accepts ${count(baselined, 'finding')}.`,
    stale_baseline.length > 0 &&
      `The baseline lists ${count(stale_baseline.length, 'pair')} with no drift left. To drop those, add --write-baseline with the same file.`,
    ...notes.map(({ path, message }) => `${path}: ${message}`),
  ]
  // A specifier comes from the project's files, so its control characters must not reach the terminal.
  return lines.flatMap((line) => (line ? `${line.replace(/\p{Cc}/gu, ' ')}\n` : [])).join('')
}
