/** Writes new realizations, and edits the paths of those that exist. */
import type { Metadata, Realization } from '#schemas/metadata'
import { groupBy } from '../../base/collections.ts'
import { type SpecBinding, type SpecModule, writtenPaths } from '../load/model.ts'
import { escapeMarkdown } from '../markdown-text.ts'
import type { PendingEdits } from './pending-edits.ts'

export type PathLists = Pick<Realization, 'entries' | 'patterns' | 'trees'>

export interface NewRealization extends PathLists {
  id: string
  title: string
  /** The sentence in the Module's entry that explains it. */
  prose: string
  open?: boolean
}

/** Builds the metadata and the Markdown for each of `wanted` that binds at least one path. */
export function buildRealizations(wanted: NewRealization[]) {
  const binding = wanted.filter((each) => writtenPaths(each).length > 0)
  const defines = binding.map(
    ({ id, title, open, ...lists }): Realization => ({
      id,
      type: 'realization',
      title,
      meaning: `#${id}`,
      ...listedPaths(lists),
      ...(open && { open }),
    }),
  )
  return { defines, passages: binding.map(({ id, prose }) => `<a id="${id}"></a>${prose}`) }
}

/** The path lists to write: always `entries`, and the others only if they are not empty. */
export function listedPaths({ entries = [], patterns = [], trees = [] }: PathLists) {
  return { entries, ...(patterns.length > 0 && { patterns }), ...(trees.length > 0 && { trees }) }
}

/** Adds a realization to a Module's entry, under a heading of its own. */
export function addRealization(
  edits: PendingEdits,
  { entry }: SpecModule,
  wanted: NewRealization,
): void {
  const { defines, passages } = buildRealizations([wanted])
  edits.append(entry.path, `## ${escapeMarkdown(wanted.title)}\n\n${passages[0]}`)
  edits.setJson(entry.metadata, ['defines', -1], defines[0])
}

/**
 * Replaces some bindings with other paths, or with none. Removes each realization that is left without
 * a path, and returns their ids.
 */
export function replaceBindings(
  edits: PendingEdits,
  replacements: Map<SpecBinding, string[]>,
): string[] {
  const removed: string[] = []
  for (const [{ metadata }, bindings] of groupBy(replacements.keys(), ({ document }) => document)) {
    edits.editJson<Metadata>(metadata.path, (value) => {
      value.defines = value.defines?.filter((realization, index) => {
        const own = bindings.filter(({ field }) => field[1] === index)
        for (const [key, changed] of groupBy(own, ({ field }) => field[2])) {
          const byPosition = new Map(changed.map((it) => [it.field[3], replacements.get(it)]))
          realization[key] = realization[key]?.flatMap((path, at) => byPosition.get(at) ?? path)
        }
        const isEmptied = writtenPaths(realization).length === 0
        if (isEmptied) removed.push(realization.id)
        return !isEmptied
      })
    })
  }
  return removed
}
