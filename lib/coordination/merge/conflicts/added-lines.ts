/** Resolves the conflicts of a text file in which both sides have only added lines. */
import { MARKER_LENGTH } from '../../../base/git/trial-merge.ts'

const marker = (character: string) => `[${character}]{${MARKER_LENGTH}}[^\\n]*\\n`

const CONFLICT = new RegExp(
  `^${marker('<')}(.*?)^${marker('|')}(.*?)^${marker('=')}(.*?)^${marker('>')}`,
  'gms',
)

/**
 * `marked` has its conflicts in the diff3 style. Returns it with our lines before theirs, or undefined
 * if a side changed or removed a line. With `sharesHeadings`, headings that both added stand once.
 */
export function keepBothSides(marked: string, { sharesHeadings = false } = {}): string | undefined {
  if ([...marked.matchAll(CONFLICT)].some(([, , base]) => base !== '')) return undefined
  return marked.replace(CONFLICT, (_, ours: string, _base, theirs: string) =>
    sharesHeadings ? joinBelowSharedStart(ours, theirs) : ours + theirs,
  )
}

/** Two tasks often both begin an "Unreleased" section, and both end it with a blank line. */
function joinBelowSharedStart(oursText: string, theirsText: string): string {
  const [ours, theirs] = [splitLines(oursText), splitLines(theirsText)]
  let shared = 0
  while (shared < ours.length && ours[shared] === theirs[shared]) shared++
  const [start, ourRest, theirRest] = [
    ours.slice(0, shared),
    ours.slice(shared),
    theirs.slice(shared),
  ]
  if (start.every(isBlank)) return oursText + theirsText
  const continuesOurList = !isHeading(theirRest)
  while (continuesOurList && isBlank(ourRest.at(-1)) && isBlank(theirRest.at(-1))) ourRest.pop()
  return [...start, ...ourRest, ...theirRest].join('')
}

function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n/g) ?? []
}

function isBlank(line: string | undefined): boolean {
  return line?.trim() === ''
}

/** In Markdown or reStructuredText. */
function isHeading([first = '', second = '']: string[]): boolean {
  return first.startsWith('#') || /^[=~^-]{3,}\s*$/.test(second)
}
