import { readlinkSync } from 'node:fs'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { realPathIfPresent, statIfPresent } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'
import type { Empty } from '../../base/json/edit.ts'

/** Concorde's addition to one of the user's files. `remove` undoes `add`, byte for byte. */
export interface UserFileEdit {
  path: string
  /** `latin1` keeps every byte as it is, for a file whose encoding is unknown. */
  encoding: 'utf8' | 'latin1'
  /** The two keys under which it adds, in a JSON file that takes several edits. */
  field?: [string, string]
  /** What a file of ours holds when all our additions are gone. */
  blank?: string
  /** Each person has their own copy of the file, so the team's receipt says nothing about it. */
  isPersonal?: boolean
  add(text: string, path: string): string
  /** An empty list or object that the file had before `add`. `remove` must leave it there. */
  findEmpty?(text: string): Empty | undefined
  remove(text: string, path: string, foundEmpty?: Empty): string
}

/** Follows symbolic links, unless they lead out of the project or into .git. The target need not exist. */
export function resolveLinksInProject(root: string, path: string): string {
  const real = followLinks(join(root, path), MAX_LINKS)
  const isInside = isWithin(real, root) && !isWithin(real, join(root, '.git'))
  return isInside ? relative(root, real) : path
}

const MAX_LINKS = 8

/** Git keeps no empty folder, so in a clone a link to a shared folder may lead nowhere yet. */
function followLinks(path: string, links: number): string {
  const real = realPathIfPresent(path)
  if (real) return real
  const unresolved = join(followLinks(dirname(path), links), basename(path))
  const isLink = links > 0 && statIfPresent(unresolved)?.isSymbolicLink()
  return isLink
    ? followLinks(resolve(dirname(unresolved), readlinkSync(unresolved)), links - 1)
    : unresolved
}

/** Always adds exactly one line end before the block, so that removing both restores `text`. */
export function appendBlock(text: string, block: string, lineEnd: string): string {
  // A final CR followed by our LF would later be removed as one CRLF.
  const between = text.endsWith('\r') ? '\r\n' : lineEnd
  return text === '' ? block : text + between + block
}

/** Also removes the line end that `appendBlock` put before the block. */
export function joinAroundRemovedBlock(before: string, after: string): string {
  const isOurs = after === '' || /\n\r?\n$/.test(before)
  return (isOurs ? before.replace(/\r?\n$/, '') : before) + after
}
