/** Resolves the conflicts of a text file in which both sides have only added lines. */
import { MARKER_LENGTH } from '../../../base/git/trial-merge.ts'

const marker = (character: string) => `[${character}]{${MARKER_LENGTH}}[^\\n]*\\n`

const CONFLICT = new RegExp(
  `^${marker('<')}(.*?)^${marker('|')}(.*?)^${marker('=')}(.*?)^${marker('>')}`,
  'gms',
)

/** The characters that underline a heading in reStructuredText, as they are usually ranked. */
const UNDERLINES = '=-~^"'

/** A release's heading in a plain text changelog. */
const VERSION_LINE = /^(?:v(?:ersion)? ?)?\d+\.\d+|^unreleased\b/i

/**
 * `marked` has its conflicts in the diff3 style. Returns it with the lines of both sides. Returns undefined
 * if a side changed or removed a line, or if a line would end up below a heading of the other side.
 */
export function keepBothSides(marked: string, { isChangelog = false } = {}): string | undefined {
  let isResolved = true
  const text = marked.replace(CONFLICT, (_, ours: string, base: string, theirs: string) => {
    const lines =
      base === '' ? combine(splitLines(ours), splitLines(theirs), isChangelog) : undefined
    isResolved &&= lines !== undefined
    return lines?.join('') ?? ''
  })
  return isResolved ? text : undefined
}

function combine(ours: string[], theirs: string[], isChangelog: boolean): string[] | undefined {
  // Two tasks often both begin the same "Unreleased" section.
  const shared = isChangelog ? findSharedStart(ours, theirs) : []
  const [ourRest, theirRest] = [ours.slice(shared.length), theirs.slice(shared.length)]
  const orders: [string[], string[]][] = [
    [ourRest, theirRest],
    [theirRest, ourRest],
  ]
  if (isChangelog && startsUnreleased(theirRest)) orders.reverse()
  const [first, second] = orders.find((order) => keepsHeadings(...order)) ?? []
  if (!first || !second) return undefined
  const continuesList =
    shared.length > 0 && !isBlank(second[0]) && headingLevel(second, 0) === undefined
  // Each side ended the shared section with a blank line, and one is enough.
  while (continuesList && isBlank(first.at(-1)) && second.some(isBlank)) first.pop()
  return [...shared, ...first, ...second]
}

/** Whether `second` can follow `first` without coming under one of its headings. */
function keepsHeadings(first: string[], second: string[]): boolean {
  const start = second.findIndex((line) => !isBlank(line))
  const level = start === -1 ? 0 : (headingLevel(second, start) ?? Infinity)
  return first.every((_, index) => level <= (headingLevel(first, index) ?? Infinity))
}

function findSharedStart(ours: string[], theirs: string[]): string[] {
  const length = ours.findIndex((line, index) => line !== theirs[index])
  const shared = length === -1 ? ours : ours.slice(0, length)
  return shared.every(isBlank) ? [] : shared
}

function startsUnreleased(lines: string[]): boolean {
  const start = lines.findIndex((line) => !isBlank(line))
  return (
    headingLevel(lines, start) !== undefined && /unreleased|next|upcoming/i.test(lines[start] ?? '')
  )
}

/** 1 for the highest kind of heading. Undefined for any other line. */
function headingLevel(lines: string[], index: number): number | undefined {
  const line = lines[index] ?? ''
  const hashes = /^(#+)\s/.exec(line)?.[1]
  if (hashes) return hashes.length
  const underline = /^([=~^"-])\1{2,}\s*$/.exec(lines[index + 1] ?? '')?.[1]
  if (underline && !isBlank(line)) return UNDERLINES.indexOf(underline) + 1
  return VERSION_LINE.test(line) ? 2 : undefined
}

function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n/g) ?? []
}

function isBlank(line: string | undefined): boolean {
  return line?.trim() === ''
}
