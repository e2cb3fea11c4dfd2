import { readlinkSync } from 'node:fs'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { readIfPresent, realPathIfPresent, statIfPresent } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'
import type { Empty } from '../../base/json/edit.ts'
import { decodeText } from '../../base/text/text.ts'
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
  const path = throughLinks(root, named)
  changes.requirePlain(path)
  const bytes = readIfPresent(join(root, path)) ?? Buffer.of()
  // Only to refuse another encoding, which writing the text back would garble.
  if (encoding === 'utf8') decodeText(bytes, path)
  return { path, text: bytes.toString(encoding) }
}

/** Where `path` really is or would be, if its links stay in the project's files. Else `path` itself. */
export function throughLinks(root: string, path: string): string {
  const real = follow(join(root, path), MOST_LINKS)
  const isInside = isWithin(real, root) && !isWithin(real, join(root, '.git'))
  return isInside ? relative(root, real) : path
}

const MOST_LINKS = 8

/** Git keeps no empty folder, so in a clone a link to a shared folder may lead nowhere yet. */
function follow(path: string, links: number): string {
  const real = realPathIfPresent(path)
  if (real) return real
  const place = join(follow(dirname(path), links), basename(path))
  const isLink = links > 0 && statIfPresent(place)?.isSymbolicLink()
  return isLink ? follow(resolve(dirname(place), readlinkSync(place)), links - 1) : place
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
