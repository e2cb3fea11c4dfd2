import { isUtf8 } from 'node:buffer'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { digest } from '../../base/files/digest.ts'
import { mayAccess, readIfPresent, replaceJson, statIfPresent } from '../../base/files/files.ts'
import { parentOf } from '../../base/files/paths.ts'
import { prepareFiles, removeFiles } from '../../base/files/write-together.ts'
import { isSparseCheckout } from '../../base/git/sparse-checkout.ts'
import { lineEndOf, withValue } from '../../base/json/edit.ts'
import type { Field, JsonFile } from '../../base/json/json.ts'
import { withNewValue } from '../../base/json/rewrite.ts'
import { editJournalOf } from '../../base/project/edit-journal.ts'
import { findOwnGitFolder } from '../../base/project/git-folders.ts'
import { takeBackEdit } from '../../base/recovery/interrupted-edit.ts'
import { decodeText, shellCommand } from '../../base/text/text.ts'
import type { Tree } from '../load/tree.ts'

const PERMISSIONS = 0o777

/** Changes to a worktree's files, held in memory until `write`. Each file keeps its formatting. */
export class PendingEdits {
  /** The new text of each file, in the order of writing. */
  readonly contents = new Map<string, string>()
  /** The files to delete. A moved file is here under its old path. */
  readonly removed = new Set<string>()
  readonly #root: string
  readonly #committed: Tree | undefined
  readonly #originals = new Map<string, string>()
  /** The files that are not UTF-8. They are edited byte by byte. */
  readonly #bytewise = new Set<string>()
  readonly #verified = new Set<JsonFile>()

  /** With the `tree` of a commit, the edits start from its prefetched files. */
  constructor(root: string, tree?: Tree) {
    this.#root = root
    this.#committed = tree?.commit === undefined ? undefined : tree
  }

  create(path: string, content: string): void {
    this.contents.set(path, content)
    this.removed.delete(path)
  }

  remove(path: string): void {
    this.text(path)
    this.contents.delete(path)
    if (this.#originals.has(path)) this.removed.add(path)
  }

  move(from: string, to: string): void {
    const text = this.text(from)
    this.remove(from)
    this.create(to, text)
  }

  /** Adds Markdown blocks at the end, after a blank line. */
  append(path: string, blocks: string): void {
    const text = this.text(path)
    const ending = /\n\r?\n$/.test(text) ? '' : text.endsWith('\n') ? '\n' : '\n\n'
    this.contents.set(path, text + `${ending}${blocks}\n`.replaceAll('\n', lineEndOf(text)))
  }

  /** Adds Markdown blocks above a line. The first line is 1. */
  insertAbove(path: string, line: number, blocks: string): void {
    const text = this.text(path)
    const lines = text.split(/(?<=\n)/)
    lines.splice(line - 1, 0, `${blocks}\n\n`.replaceAll('\n', lineEndOf(text)))
    this.contents.set(path, lines.join(''))
  }

  /** Changes a file's text, which `change` gets and returns with its BOM and line ends. */
  edit(path: string, change: (text: string) => string): void {
    const text = this.text(path)
    const changed = change(text)
    if (changed !== text) this.contents.set(path, changed)
  }

  /** Changes a JSON file's value in place. What stays the same keeps its text. */
  editJson<Value>(path: string, change: (value: Value) => void): void {
    this.edit(path, (text) => {
      const value = JSON.parse(text.replace(/^\ufeff/, ''))
      const before = JSON.stringify(value)
      change(value)
      return JSON.stringify(value) === before ? text : withNewValue(text, value)
    })
  }

  /** Sets one value. A `field` that ends in -1 adds an item to an array. */
  setJson(file: JsonFile, field: Field, value: unknown): void {
    const { path } = file
    const text = this.text(path)
    // The caller may have read the file from the disk or from these pending edits.
    const isAsRead = (each = '') => decodeText(Buffer.from(each), path) === file.text
    if (!this.#verified.has(file) && ![this.#originals.get(path), text].some(isAsRead))
      throw fileChangedError(path)
    this.#verified.add(file)
    this.contents.set(path, withValue(text, field, value))
  }

  /** Refuses if the edits start from another version of `file` than the one that was loaded. */
  requireAsRead(file: JsonFile): void {
    const original = this.#originals.get(file.path)
    if (original !== undefined && decodeText(Buffer.from(original), file.path) !== file.text)
      throw fileChangedError(file.path)
  }

  /** Writes every file or none. A text editor takes no lock, so each file is first checked for changes. */
  write(): void {
    this.#requireUnchanged()
    this.#replace([...this.contents])
    removeFiles(this.#root, [...this.removed])
  }

  /** The same, and if the process is killed, the next command takes the edits back. Needs the Specs' lock. */
  writeWithJournal(): void {
    if (this.contents.size + this.removed.size === 0) return
    // A sandbox may show the Git folder read-only.
    if (!mayAccess(findOwnGitFolder(this.#root), 'write')) {
      this.write()
      return
    }
    this.#requireUnchanged()
    const files = [...this.contents.keys(), ...this.removed].map((path) => {
      const [before, after] = [this.#originals.get(path), this.contents.get(path)]
      return {
        path,
        before: before === undefined ? null : this.#bytes(path, before).toString('base64'),
        after: after === undefined ? null : digest(this.#bytes(path, after)),
        mode: this.#modeOf(path),
      }
    })
    const journal = { pid: process.pid, files }
    replaceJson(editJournalOf(this.#root), journal)
    try {
      this.write()
    } catch (error) {
      takeBackEdit(this.#root, journal)
      throw error
    }
    rmSync(editJournalOf(this.#root))
  }

  /** Forgets the edits that have cancelled each other out. */
  dropUnchanged(): void {
    for (const [path, text] of this.contents) {
      if (text === this.#originals.get(path)) this.contents.delete(path)
    }
  }

  /** Takes back what `write` changed, except in files that someone has edited since. */
  undo(): void {
    this.#replace(
      [...this.#originals].filter(([path]) => this.#read(path) === this.contents.get(path)),
    )
  }

  /** A file's text as the edits leave it, with its BOM and line ends. */
  text(path: string): string {
    const pending = this.contents.get(path)
    if (pending !== undefined) return pending
    const text = this.#committed?.content(path).toString() ?? this.#read(path)
    if (text === undefined) {
      throw isSparseCheckout(this.#root) ? leftOutError(path) : fileChangedError(path)
    }
    if (!this.#originals.has(path)) this.#originals.set(path, text)
    return text
  }

  #requireUnchanged(): void {
    for (const path of [...this.contents.keys(), ...this.removed]) {
      if (this.#read(path) !== this.#originals.get(path)) throw fileChangedError(path)
    }
  }

  #replace(contents: [path: string, text: string][]): void {
    const files = contents.map(([path, text]) => {
      return { path, content: this.#bytes(path, text), mode: this.#modeOf(path) }
    })
    const putInPlace = prepareFiles(this.#root, files)
    putInPlace()
  }

  #modeOf(path: string): number | undefined {
    const stats = statIfPresent(join(this.#root, path))
    return stats && stats.mode & PERMISSIONS
  }

  #bytes(path: string, text: string): Buffer {
    return Buffer.from(text, this.#bytewise.has(path) ? 'latin1' : 'utf8')
  }

  #read(path: string): string | undefined {
    const bytes = readIfPresent(join(this.#root, path))
    if (bytes && !isUtf8(bytes)) this.#bytewise.add(path)
    return bytes?.toString(this.#bytewise.has(path) ? 'latin1' : 'utf8')
  }
}

function leftOutError(path: string): Refusal {
  return new Refusal({
    code: 'unwritable_file',
    detail: 'this file has to be edited, but the sparse checkout leaves it out',
    remedy: `Run: ${shellCommand(['git', 'sparse-checkout', 'add', '--', parentOf(path) || path])}`,
    location: { path },
  })
}

function fileChangedError(path: string): Refusal {
  return new Refusal({
    code: 'specs_changed',
    reason: 'environment',
    detail: 'the file changed while this command was running',
    remedy: 'Run the command again.',
    location: { path },
  })
}
