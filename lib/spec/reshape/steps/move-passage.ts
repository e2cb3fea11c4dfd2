import { isText } from '../../reading/markdown.ts'
import type { Reading } from '../../reading/reading.ts'
import type { Draft } from '../draft/draft.ts'
import { addToSection, findFreeAnchor, readPending, removeLines } from '../draft/passages.ts'
import { rewriteMarkdown } from '../references/markdown.ts'
import { type Place, Renaming } from '../references/renaming.ts'

const ANCHOR_TAG = /<a\s+id\s*=\s*(["']).*?\1\s*>\s*<\/a>[ \t]*/gi
const DEFINITION = /^ {0,3}\[([^\]\n]+)\]:.*$/gm

/**
 * Moves the paragraph at an anchor to a section of another document. Text that is more than one paragraph
 * of its own, or also explains something else, is copied and not cut.
 */
export function movePassage(
  draft: Draft,
  renaming: Renaming,
  from: Place,
  path: string,
  heading: string,
  wanted: string,
): Place {
  const reading = readPending(draft, from.path)
  const blocks = reading.anchors.find(({ id }) => id === from.fragment)?.blocks ?? []
  const paragraphs = blocks
    .filter((block) => isText(block) && block.kind !== 'cell')
    .map(({ content }) => content.replace(ANCHOR_TAG, '').trim())
    .filter(Boolean)
  const to = { path, fragment: findFreeAnchor(readPending(draft, path), wanted) }
  const text = `<a id="${to.fragment}"></a>${paragraphs.join('\n\n')}`
  addToSection(draft, path, heading, rebaseMarkdown(reading, text, path))
  renaming.moveAnchor(from, to)

  const [first] = blocks
  const isAlone =
    blocks.length === 1 && !first?.item && first?.content.match(ANCHOR_TAG)?.length === 1
  if (first && isAlone) removeLines(draft, from.path, first)
  return to
}

/** A part of `reading` as the document at `to` must write it, with the link definitions that it needs. */
export function rebaseMarkdown(reading: Reading, part: string, to: string): string {
  const isNeeded = ([line, label = '']: string[]) =>
    !part.includes(line ?? '') && part.toLowerCase().includes(`[${label.toLowerCase()}]`)
  const definitions = [...reading.text.matchAll(DEFINITION)].filter(isNeeded).map(([line]) => line)
  const text = [part, definitions.join('\n')].filter(Boolean).join('\n\n')
  return rewriteMarkdown(text, { renaming: new Renaming(), from: reading.path, to, kind: 'other' })
}
