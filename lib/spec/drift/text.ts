import type { Drift } from '#schemas/drift'
import { count, listed } from '../../base/text/text.ts'

const MOST_LISTED = 10

/** Says how much was read and what was skipped, which the findings do not show. */
export function summaryText(result: Drift): string {
  const { summary, unread, unresolved, unjudged_uses, stale_baseline, notes } = result
  const { imports, files, crossing, external, baselined } = summary
  const generated = unresolved.filter(({ reason }) => reason === 'generated').length
  const accepted = unresolved.filter((each) => each.accepted).length
  const open = unresolved.filter((each) => !each.accepted && each.reason !== 'generated')
  const unlisted = open.length - MOST_LISTED
  const languages = unread
    .filter(({ name, path }) => name !== path)
    .map((each) => `${each.files} ${each.name}${each.accepted ? ' (accepted)' : ''}`)
  const lines = [
    `${count(imports, 'import')}, ${count(files, 'file')} read: ${crossing} between Modules, ${external} external, ${unresolved.length} unresolved.`,
    ...open
      .slice(0, MOST_LISTED)
      .map(
        ({ path, line, specifier, reason }) =>
          `  ${path}${line ? `:${line}` : ''}: ${specifier} (${reason.replace('_', ' ')})`,
      ),
    unlisted > 0 && `  and ${unlisted} more. See: concorde drift --jq .result.unresolved`,
    generated > 0 && `  ${generated} of generated files, which Git ignores`,
    accepted > 0 && `  ${accepted} that the baseline accepts`,
    languages.length > 0 &&
      `Not read, since drift does not know the language: ${listed(languages)}.`,
    unjudged_uses.length > 0 &&
      `${unjudged_uses.length} "uses" not judged, since the code on one side was not read or is in another language.`,
    baselined > 0 && `The baseline accepts ${count(baselined, 'finding')}.`,
    stale_baseline.length > 0 &&
      `The baseline lists ${count(stale_baseline.length, 'pair')} with no drift left. To drop those, give its path to both --baseline and --write-baseline.`,
    ...notes.slice(0, MOST_LISTED).map(({ path, message }) => `${path}: ${message}`),
    notes.length > MOST_LISTED && 'For more such files, see: concorde drift --jq .result.notes',
  ]
  // A specifier comes from the project's files, so its control characters must not reach the terminal.
  return lines.flatMap((line) => (line ? `${line.replace(/\p{Cc}/gu, ' ')}\n` : [])).join('')
}
