import type { ModuleFit } from '#schemas/modules'
import { count } from '../../base/text/text.ts'
import { asText, oneLine, section, table } from '../../cli/text/layout.ts'
import { percent } from './suggestions.ts'

const MOST_ROWS = 15
const FEW_COMMITS = 30

export function fitText({ commits, shallow, modules, pairs, suggestions }: ModuleFit): string {
  const changed = modules.filter((each) => each.commits > 0).sort((a, b) => b.commits - a.commits)
  const rows = (heading: string[], all: string[][]) =>
    all.length === 0
      ? []
      : [
          ...table([heading, ...all.slice(0, MOST_ROWS)]),
          ...(all.length > MOST_ROWS
            ? [`and ${all.length - MOST_ROWS} more, which --format json lists`]
            : []),
        ]
  const mechanical =
    commits.mechanical > 0
      ? ` It leaves out ${count(commits.mechanical, 'mechanical commit')}.`
      : ''
  return asText([
    `This counts the ${commits.counted} of the last ${count(commits.read, 'commit')} that changed source files.${mechanical}`,
    ...(shallow ? ['This clone is shallow. For more history, run: git fetch --unshallow'] : []),
    ...(commits.counted < FEW_COMMITS ? ['That is too few to say much.'] : []),
    ...section(
      'How often a commit to a Module changed no other',
      rows(
        ['Module', 'Commits', 'Alone'],
        changed.map(({ id, commits, alone }) => [id, `${commits}`, `${percent(alone, commits)}%`]),
      ),
    ),
    ...section(
      'Modules that change together',
      rows(
        ['Module', 'With', 'Commits', 'Of its own', ''],
        pairs.map(({ module, other, together, percent, related }) => {
          return [
            module,
            other,
            `${together}`,
            `${percent}%`,
            related ? '' : 'neither uses the other',
          ]
        }),
      ),
    ),
    ...section(
      'Suggestions',
      suggestions
        .slice(0, MOST_ROWS)
        .flatMap(({ reason, command }) => [oneLine(reason), `  ${command}`]),
    ),
    ...(suggestions.length === 0 && commits.counted >= FEW_COMMITS
      ? ['', 'No boundary stands out as wrong.']
      : []),
  ])
}
