import { Lines } from '../../../base/text/lines.ts'
import { CODE_WORD } from '../../reading/inline.ts'
import { type Sentence, splitSentences } from '../../reading/sentences.ts'
import type { Passage } from './passages.ts'
import type { Problem } from './problem.ts'
import { excerpt } from './wording.ts'

export const MAX_WORDS = { prose: 35, definition: 50, statement: Number.POSITIVE_INFINITY }

export const STYLE_CHECKS = [
  ['CHK.style.sentence-length', checkLength],
  ['CHK.style.semicolon', checkSemicolon],
  ['CHK.style.one-obligation', checkObligations],
] as const

/**
 * Finds what is wrong with a text. If it finds nothing in a passage, it must find nothing in any of its
 * sentences.
 */
export type TextCheck = (text: string, kind: Passage['kind']) => StyleProblem | undefined

type StyleProblem = Pick<Problem, 'detail' | 'remedy'> & { offset?: number }

const HOLDS_A_WORD = new RegExp(`[\\p{L}\\p{N}${CODE_WORD}]`, 'u')
const HAS_MANY_WORDS = new RegExp(`^\\s*(?:\\S+\\s+){${MAX_WORDS.prose}}`)
const OBLIGATION = /\b(?:MUST|SHALL|SHOULD|MAY)\b/g

function checkLength(text: string, kind: Passage['kind']): StyleProblem | undefined {
  const limit = MAX_WORDS[kind]
  // Each word takes a letter and a space.
  if (text.length < limit * 2) return undefined
  if (!HAS_MANY_WORDS.test(text)) return undefined
  const words = text.split(/\s+/).filter((word) => HOLDS_A_WORD.test(word)).length
  if (words <= limit) return undefined
  return {
    detail: `a ${kind === 'definition' ? kind : 'sentence'} has at most ${limit} words, but ${excerpt(text)} has ${words}`,
    remedy:
      kind === 'definition'
        ? "Shorten it, and move the detail to the concept's explanation."
        : 'Split it into shorter sentences, or turn its parts into a list.',
  }
}

function checkSemicolon(text: string, kind: Passage['kind']): StyleProblem | undefined {
  const offset = text.indexOf(';')
  if (offset < 0) return undefined
  return {
    offset,
    detail: `prose has no semicolon, but ${excerpt(text)} has one`,
    remedy:
      kind === 'prose'
        ? 'Write a full stop and a new sentence, or a list. Put code in a code span.'
        : 'Keep one clause in this sentence, and move the other to the prose that explains it.',
  }
}

function checkObligations(text: string, kind: Passage['kind']): StyleProblem | undefined {
  const found: string[] = text.match(OBLIGATION) ?? []
  if (found.length < 2) return undefined
  // That is an error of CHK.requirement.statement already.
  if (kind === 'statement' && found.indexOf('SHALL') !== found.lastIndexOf('SHALL'))
    return undefined
  return {
    detail: `a sentence has at most one of MUST, SHALL, SHOULD and MAY, but ${excerpt(text)} has ${found.length}`,
    remedy: 'Give each obligation a sentence of its own.',
  }
}

export function findStyleProblems(passages: Passage[], check: TextCheck): Problem[] {
  return passages
    .filter(({ inline, kind }) => check(inline.prose, kind))
    .flatMap((passage) => problemsIn(passage, check))
}

function problemsIn({ inline, kind, subject, locate }: Passage, check: TextCheck): Problem[] {
  const lines = new Lines(inline.prose)
  return splitSentences(inline.prose).flatMap(({ text, start }: Sentence) => {
    const problem = check(text, kind)
    if (!problem) return []
    const { offset = 0, detail, remedy } = problem
    return { location: locate(lines.positionAt(start + offset).line - 1), detail, remedy, subject }
  })
}
