import { type Dirent, readFileSync, statSync } from 'node:fs'
import { listIfPresent } from '../../base/files/files.ts'
import type { Kind } from './tree.ts'

/** What a folder holds, by name, in the order in which the system lists it. */
export type Children = Map<string, Kind>

/** All that a `WorktreeTree` reads of its worktree, so that a subclass can record it. */
export class Disk {
  readonly root: string
  readonly isRecording: boolean = false
  readonly #folders = new Map<string, Children>()

  constructor(root: string) {
    this.root = root
  }

  /** `folder` is empty or ends in a slash. It is listed only once. */
  children(folder: string): Children {
    let children = this.#folders.get(folder)
    if (!children) {
      children = this.list(folder)
      this.#folders.set(folder, children)
    }
    return children
  }

  /** Documents share folders, so listing a folder once saves a `stat` for each. */
  kindIn(folder: string, name: string): Kind | undefined {
    return this.children(folder).get(name)
  }

  size(path: string): number | undefined {
    return statSync(`${this.root}/${path}`, { throwIfNoEntry: false })?.size
  }

  read(path: string): Buffer {
    return readFileSync(`${this.root}/${path}`)
  }

  /** Says that an answer depends on a file that other code, or Git, is about to read. */
  dependOn(_file: string): void {}

  protected list(folder: string): Children {
    return listChildren(`${this.root}/${folder}`)
  }
}

export function listChildren(folder: string): Children {
  const children: Children = new Map()
  for (const entry of listIfPresent(folder)) children.set(entry.name, kindOf(entry))
  return children
}

function kindOf(entry: Dirent): Kind {
  if (entry.isFile()) return 'file'
  if (entry.isDirectory()) return 'folder'
  return entry.isSymbolicLink() ? 'link' : 'other'
}
