import type { Outline } from '../code/outline.ts'
import { placeComments } from '../code/place-comments.ts'
import { defineSyntax, QUOTED, tokenize } from '../code/tokenize.ts'

const STARRED_BLOCK = /\/\*+[ \t]*\n(?:[ \t]*\*(?!\/).*\n){1,200}[ \t]*\*+\//
const ONE_LINE = /(?:\/\/|#(?!\[)|--(?=[\s-]|[Vv](?:erifies|ERIFIES))|\/\*.).*/

/**
 * No comment or string goes past its line, since a wrong guess would hide the declarations below. A block
 * with a star on every line is no guess.
 */
const SYNTAX = defineSyntax(new RegExp(`(?<!\\S)(?:${STARRED_BLOCK.source}|${ONE_LINE.source})`), [
  QUOTED,
  /'[^'\n]{0,200}'/,
])

/** Reads a language that we do not parse. Its tests are what the declarations stand above. */
export function readOther(text: string): Outline {
  return placeComments(tokenize(text, SYNTAX), [])
}
