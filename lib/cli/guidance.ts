import { readIfPresent } from '../base/files/files.ts'
import { installedFile } from '../base/installation/installation.ts'
import { PARTS, type Part } from '../base/parts.ts'

export const GUIDANCE = 'share/guidance/'

/** The main agent's skill, its block in CLAUDE.md, or a task session's first prompt. */
type Kind = 'skill' | 'block' | 'session'

/** One section for each of `parts` that has one, so that no agent is told of a command that it lacks. */
export function composeGuidance(kind: Kind, parts: Part[]): string {
  // The part that runs tasks says who the reader is, and so comes first.
  const order = new Set<Part>(['coordination', ...PARTS])
  const read = (name: string) => readIfPresent(installedFile(GUIDANCE, kind, `${name}.md`))
  const readSection = (part: Part) =>
    (parts.includes('coordination') ? undefined : read(`${part}-without-tasks`)) ?? read(part)
  return [...order]
    .filter((part) => parts.includes(part))
    .flatMap((part) => readSection(part)?.toString() ?? [])
    .join('\n')
}
