import { type Rule, warning } from '../model/rule.ts'
import { findStyleProblems, MAX_WORDS, STYLE_CHECKS } from '../text/style.ts'
import { definitions } from './declared.ts'

const FAILS_WHEN = {
  'CHK.style.sentence-length': `A sentence other than a requirement's statement has over ${MAX_WORDS.prose} words, or a definition over ${MAX_WORDS.definition}.`,
  'CHK.style.semicolon': 'Prose contains a semicolon.',
  'CHK.style.one-obligation': 'A sentence contains more than one of MUST, SHALL, SHOULD and MAY.',
}

/** These check the glossary's definitions. `findTextProblems` checks the readings. */
export const STYLE_RULES: Rule[] = STYLE_CHECKS.map(([id, check]) =>
  warning(id, FAILS_WHEN[id], (specIndex) =>
    findStyleProblems(specIndex.cached(definitions), check),
  ),
)
