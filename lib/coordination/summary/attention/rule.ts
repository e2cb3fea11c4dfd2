import type { Attention, Source } from '#schemas/task-summary'
import { codeList, type Phrase, phrase } from '../words/phrase.ts'

export type Point = Omit<Attention, 'text'> & { text: Phrase }

/** A rule without a text does not apply. */
export type Rule = [kind: string, level: Point['level'], text: Phrase | false | null | undefined]

export function naming(names: string[], say: (list: Phrase) => Phrase): Phrase | false {
  return names.length > 0 && say(codeList(names))
}

export function asOf({ freshness }: Source): string {
  return freshness === 'current' ? '' : ' when last checked'
}

/** Nothing for a current result. `own` has the paths of the task's change. */
export function describeAge(what: string, source: Source, own: string[]): Phrase | false {
  const { freshness, changed_since: paths } = source
  if (freshness === 'current') return false
  if (freshness === 'unknown')
    return phrase`${what} on content that may differ from the present one.`
  if (!paths) return phrase`${what} on earlier content.`
  if (paths.length === 0) return phrase`${what} before the task's goal was changed.`
  const owned = new Set(own)
  const edited = paths.filter((path) => owned.has(path))
  const whose = edited.length === 0 && ', all outside this change'
  const named = codeList([...edited, ...paths.filter((path) => !owned.has(path))], 3)
  return phrase`${what} on earlier content. Changed since${whose}: ${named}.`
}
