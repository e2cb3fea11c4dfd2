/** The summary as plain data, so that each format escapes all of its text in one place. */
import type { TaskSummary } from '#schemas/task-summary'

export type SummaryFacts = Omit<TaskSummary, 'headline' | 'attention'>

export type Phrase = (string | { code: string })[]

export type Tone = 'good' | 'bad' | 'doubtful'

export interface Item {
  /** A word or two that come first, such as `passed`. */
  label?: { text: string; tone?: Tone }
  text: Phrase
  /** Someone's own words, which may have several lines. */
  quote?: string
  details?: Item[]
}

export interface Section {
  heading?: string
  note?: Phrase
  quote?: string
  items?: Item[]
  /** Its items are few, and stay when the others are cut to fit. */
  isWhole?: boolean
}

export interface Chapter {
  heading: string
  kind?: 'attention' | 'evidence' | 'claims'
  sections: Section[]
}

export interface Outline {
  title: string
  lead: Phrase[]
  chapters: Chapter[]
}

type Value = Phrase | string | number | false | null | undefined

export function phrase(literals: TemplateStringsArray, ...values: Value[]): Phrase {
  return literals.flatMap((literal, index) => {
    const value = values[index] ?? false
    return [literal, ...(Array.isArray(value) ? value : value === false ? [] : [String(value)])]
  })
}

/** An id, a path or a command. */
export function code(text: string): Phrase {
  return [{ code: text }]
}

export function codeList(names: string[], limit = 5): Phrase {
  const shown = names.slice(0, limit).flatMap((name) => [', ', { code: name }])
  return [...shown.slice(1), names.length > limit ? ` and ${names.length - limit} more` : '']
}

export function plainText(text: Phrase): string {
  return text.map((part) => (typeof part === 'string' ? part : part.code)).join('')
}
