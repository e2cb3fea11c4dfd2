import { type Block, isText, type Markdown } from './markdown.ts'

/** A place after which the Markdown is not parsed as its writer meant. */
export interface MarkdownError {
  kind: 'fence' | 'comment' | 'nesting'
  line: number
  block?: Block
}

const OPENING_MARKS = /^ {0,3}(`{3,}|~{3,}) ?\w[\w -]*$/gm

export function findMarkdownErrors(markdown: Markdown): MarkdownError[] {
  const markdownErrors: MarkdownError[] = []
  for (const block of markdown.blocks) {
    if (block.kind === 'fence' && !isClosed(block)) {
      markdownErrors.push({ kind: 'fence', line: block.line, block })
    }
    const line = block.content.includes('<!--') ? openCommentIn(block, markdown) : undefined
    if (line !== undefined) markdownErrors.push({ kind: 'comment', line, block })
  }
  const { tooDeepAt } = markdown
  return tooDeepAt === undefined
    ? markdownErrors
    : [...markdownErrors, { kind: 'nesting', line: tooDeepAt }]
}

/** If a fence contains the opening of a similar fence, the closing marks belong to that inner one. */
export function isClosed({ content, marks, line, endLine }: Block): boolean {
  const hasClosingLine = breaksIn(content) === endLine - line - 2
  const inner = [...content.matchAll(OPENING_MARKS)]
  return hasClosingLine && !inner.some(([, innerMarks]) => innerMarks?.startsWith(marks))
}

function breaksIn(text: string): number {
  return text.split('\n').length - 1
}

function openCommentIn(block: Block, markdown: Markdown): number | undefined {
  const lineOf = (text: string, at: number) =>
    at < 0 ? undefined : block.line + breaksIn(text.slice(0, at))
  const { content } = block
  if (block.kind === 'html') {
    return lineOf(content, content.indexOf('<!--', content.lastIndexOf('-->')))
  }
  if (!isText(block) || content.includes('\\<!--')) return undefined
  const { prose } = markdown.inline(block)
  return lineOf(prose, prose.indexOf('<!--'))
}
