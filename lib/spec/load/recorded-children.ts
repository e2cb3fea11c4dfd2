/** The names in a folder as one text: each after a letter for its kind, and joined with slashes. */

import type { FolderEntry } from '../../base/cache/listings.ts'
import type { Children } from './disk.ts'
import type { Kind } from './tree.ts'

const KIND_MARKS = { file: 'f', folder: 'd', link: 'l', other: 'o', missing: '-' }
const MARKED_KINDS = new Map(Object.entries(KIND_MARKS).map(([kind, mark]) => [mark, kind as Kind]))

/** It starts the children of a folder in which only these names were asked for. */
export const PARTLY = '?'

export function encodeChildren(children: Children, names?: string[]): string {
  const marked: string[] = []
  const add = (kind: Kind, name: string) => marked.push(KIND_MARKS[kind] + name)
  if (names) for (const name of new Set(names)) add(children.get(name) ?? 'missing', name)
  else children.forEach(add)
  return (names ? PARTLY : '') + marked.join('/')
}

export function decodeChildren(content: string): Children {
  const children: Children = new Map()
  for (const marked of content === '' ? [] : content.split('/')) {
    children.set(marked.slice(1), MARKED_KINDS.get(marked.charAt(0)) as Kind)
  }
  return children
}

export function decodeEntries(content: string): FolderEntry[] {
  return content === '' ? [] : content.split('/').map((marked) => new RecordedEntry(marked))
}

class RecordedEntry implements FolderEntry {
  readonly name: string
  readonly mark: string

  constructor(marked: string) {
    this.name = marked.slice(1)
    this.mark = marked.charAt(0)
  }

  isFile(): boolean {
    return this.mark === KIND_MARKS.file
  }

  isDirectory(): boolean {
    return this.mark === KIND_MARKS.folder
  }

  isSymbolicLink(): boolean {
    return this.mark === KIND_MARKS.link
  }
}
