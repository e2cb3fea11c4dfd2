import { join, relative } from 'node:path'
import { readIfPresent, realPathIfPresent } from '../../base/files.ts'
import type { Empty } from '../../base/json-edit.ts'
import { isWithin } from '../../base/paths.ts'
import { decodeText } from '../../base/text.ts'
import type { Changes } from './changes.ts'

/** Our share of a file that is the user's. `remove` undoes `add`, byte for byte. */
export interface Amendment {
  path: string
  /** `latin1` carries any bytes through, for a file that has no encoding of its own. */
  encoding: 'utf8' | 'latin1'
  add(text: string, path: string): string
  /** What `add` would fill, and `remove` could not tell from something that `add` made. */
  findEmpty?(text: string): Empty | undefined
  remove(text: string, path: string, foundEmpty?: Empty): string
}

/** The file as it is now. CLAUDE.md is often a link to AGENTS.md, which is then the one to amend. */
export function readAmendable(changes: Changes, { path: named, encoding }: Amendment) {
  const { root } = changes.project
  const real = realPathIfPresent(join(root, named))
  const path = real && isWithin(real, root) ? relative(root, real) : named
  changes.requirePlain(path)
  const bytes = readIfPresent(join(root, path)) ?? Buffer.of()
  // Only to refuse another encoding, which writing the text back would garble.
  if (encoding === 'utf8') decodeText(bytes, path)
  return { path, text: bytes.toString(encoding) }
}

/** One line end goes between, whether or not `text` has its last, so that it can be taken out again. */
export function appended(text: string, passage: string, lineEnd: string): string {
  // A last CR and our LF would read as one line end, and go together.
  const between = text.endsWith('\r') ? '\r\n' : lineEnd
  return text === '' ? passage : text + between + passage
}

/** What is left when a passage between `before` and `after` goes, with the line end that it brought. */
export function closedUp(before: string, after: string): string {
  const isOurs = after === '' || /\n\r?\n$/.test(before)
  return (isOurs ? before.replace(/\r?\n$/, '') : before) + after
}
