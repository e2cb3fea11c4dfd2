import type { ParseErrorCode } from 'jsonc-parser'

/** Deeper than any real file, and shallow enough for every recursive reader. */
export const MAX_DEPTH = 100

class Fault {
  readonly offset: number
  readonly detail: string
  readonly remedy: string

  constructor(offset: number, detail: string, remedy: string) {
    this.offset = offset
    this.detail = detail
    this.remedy = remedy
  }
}

/** For a fault that is none of the common slips, such as a file that was cut short. */
export const SYNTAX_REMEDY = 'Correct the JSON there.'
export const EMPTY_REMEDY = 'Write its JSON.'

/** Where and why `text` is not strict JSON. */
export function firstFault(text: string): Fault {
  const open: Set<string>[] = []
  const begin = (offset: number) => {
    if (open.push(new Set()) <= MAX_DEPTH) return
    throw new Fault(offset, `the JSON is nested over ${MAX_DEPTH} deep`, 'Flatten it.')
  }
  const end = () => void open.pop()
  try {
    loadPositionParser().visit(
      text,
      {
        onObjectBegin: begin,
        onArrayBegin: begin,
        onObjectEnd: end,
        onArrayEnd: end,
        onObjectProperty(key, offset) {
          if (open.at(-1)?.has(key)) {
            throw new Fault(offset, `the key "${key}" is repeated`, 'Keep one of the two.')
          }
          open.at(-1)?.add(key)
        },
        onError(error, offset, length) {
          throw syntaxFault(text, error, offset, length)
        },
      },
      { disallowComments: true },
    )
  } catch (fault) {
    if (fault instanceof Fault) return fault
    throw fault
  }
  return new Fault(0, 'not valid JSON', SYNTAX_REMEDY)
}

/** Most commands have no fault to locate, and so never load it. */
export function loadPositionParser(): typeof import('jsonc-parser') {
  return require('jsonc-parser')
}

/** Common mistakes, recognised by the text around the error. Any other gets the parser's own message. */
const SLIPS: [before: RegExp, found: RegExp, detail: string, remedy: string][] = [
  [/^$/, /^$/, 'there is nothing in it', EMPTY_REMEDY],
  [/,$/, /^[\]}]/, 'a comma comes before this closing bracket', 'Delete that comma.'],
  [/$/, /^\/[/*]/, 'JSON has no comments', 'Delete the comment.'],
  [/$/, /^['‘’“”]/, 'this is not a straight double quote', 'Quote with ".'],
  [/$/, /^```/, 'this is a Markdown fence', 'Keep only what is inside it.'],
  [/$/, /^<{7}/, 'this is the mark of a merge conflict', 'Resolve the conflict.'],
]

function syntaxFault(text: string, error: ParseErrorCode, offset: number, length: number): Fault {
  const [before, found] = [
    text.slice(0, offset).trimEnd().slice(-1),
    text.slice(offset, offset + Math.min(length, 30)),
  ]
  const slip = SLIPS.find((row) => row[0].test(before) && row[1].test(found))
  if (slip) return new Fault(offset, `not valid JSON: ${slip[2]}`, slip[3])
  const words = loadPositionParser()
    .printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase()
  const place = found === '' ? 'the end of the text' : JSON.stringify(found)
  return new Fault(offset, `not valid JSON: ${words} at ${place}`, SYNTAX_REMEDY)
}
