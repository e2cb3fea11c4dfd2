import type { MalformedHeading } from '../../reading/malformed-headings.ts'
import { MAX_NESTING } from '../../reading/markdown.ts'
import type { MarkdownError } from '../../reading/syntax-errors.ts'
import type { Problem } from './problem.ts'
import { excerpt, invisibleCharacterNote } from './wording.ts'

const MESSAGES: Record<
  MarkdownError['kind'],
  (marks?: string) => Pick<Problem, 'detail' | 'remedy'>
> = {
  fence: (marks) => ({
    detail: `this fence has no closing ${marks} of its own, so the text after it declares nothing`,
    remedy: `End it with a line of only ${marks}. To show a fence within it, give the outer one more marks.`,
  }),
  comment: () => ({
    detail: 'this HTML comment has no closing -->, so it is unclear what it hides',
    remedy: 'End it with -->. A comment that holds a blank line must begin on a line of its own.',
  }),
  nesting: () => ({
    detail: `lists are read ${MAX_NESTING / 2 - 1} deep and quotes ${MAX_NESTING - 1}, but this is deeper, so the text from here may be lost`,
    remedy: 'Indent it less, or give it a heading of its own.',
  }),
}

export function markdownProblem(path: string, { kind, line, block }: MarkdownError): Problem {
  return { location: { path, line }, ...MESSAGES[kind](block?.marks) }
}

export function malformedHeadingProblem(path: string, malformed: MalformedHeading): Problem {
  const { kind, id, title, line, block } = malformed
  const hashes = '#'.repeat(block.level >= 2 && block.level <= 5 ? block.level : 3)
  return {
    location: { path, line },
    detail: `a ${kind} is a heading of level 2 to 5 that reads "id — Title", but ${faultOf(malformed)}`,
    remedy: `Write "${hashes} ${id} — ${title || 'Title'}" after a blank line, with no indent. If it is no ${kind}, reword it.`,
    subject: id,
  }
}

function faultOf({ block }: MalformedHeading): string {
  if (block.item) return 'this stands in a list'
  if (block.kind === 'code') return 'this is indented as code'
  if (block.kind === 'html') return 'this is part of the HTML above it'
  if (block.kind !== 'heading') return `this is no heading${invisibleCharacterNote(block.content)}`
  if (block.level < 2 || block.level > 5) return `this has level ${block.level}`
  return `this reads ${excerpt(block.content)}${invisibleCharacterNote(block.content)}`
}
