import { isScenarioId, type Mark } from './mark.ts'

const COMMENT = /^\s*(\/\/+|#+|--+)\s*(verifies)\s*:(.*)$/is
const MENTIONS_SCENARIO = /\bscenario\.\S/i
const DOTTED_NAME = /^[\w-]+\.[\w-][\w.-]*$/

/** Parses a comment line. Undefined unless it is a `verifies` comment. */
export function parseCommentMark(text: string, line: number): Mark | undefined {
  const [, opening, keyword, rest = ''] = COMMENT.exec(text) ?? []
  if (keyword === undefined) return undefined
  const ids = rest
    .split(/[\s,;]+/)
    .map((word) => word.replace(/\.$/, ''))
    .filter(Boolean)
  if (isProse(keyword, ids)) return undefined
  const nonId = ids.find((word) => !isScenarioId(word))
  if (ids.length > 0 && nonId === undefined) return { line, ids }

  const detail =
    nonId === undefined
      ? 'the declaration names no scenario'
      : `a declaration holds only ids that start with "scenario.", and this one has "${nonId}"`
  const meant = ids.filter(isScenarioId).join(', ') || 'scenario.NAME'
  const remedy = `Write the ids alone on the line: ${opening} verifies: ${meant}`
  return { line, ids: [], error: { detail, remedy } }
}

/**
 * Parses a `/* … *\/` comment that starts on `line`. A `//` line in it is code that was commented out. A
 * longer comment is documentation, whose sentences may well start with "Verifies:", so it has no errors.
 */
export function parseBlockMarks(text: string, line: number): Mark[] {
  if (!/verifies/i.test(text)) return []
  const lines = text.replace(/\*\/$/, '').split('\n')
  return lines.flatMap((each, offset) => {
    const words = each.replace(/^\s*\/?\**/, '').replace(/(?<!\*)\*+$/, '')
    const mark = parseCommentMark(`// ${words}`, line + offset)
    return mark && (!mark.error || lines.length === 1) ? mark : []
  })
}

/** "verifies: that totals add up" is a sentence, and a bare "Verifies:" opens a list. */
function isProse(keyword: string, words: string[]): boolean {
  if (words.length === 0) return keyword !== 'verifies'
  if (words.some((word) => MENTIONS_SCENARIO.test(word))) return false
  return !words.every((word) => DOTTED_NAME.test(word))
}
