import { join } from 'node:path'
import { Refusal } from '../../base/errors.ts'
import { readIfPresent, statIfPresent } from '../../base/files.ts'
import type { Field, JsonFile } from '../../base/json.ts'
import { lineEndOf, withValue } from '../../base/json-edit.ts'
import { decodeText } from '../../base/text.ts'
import { prepareFiles } from '../../base/write-together.ts'

const PERMISSIONS = 0o777

/** Changes to a worktree's files, held in memory. A file keeps the manner in which it was saved. */
export class Draft {
  /** The new text of each file, in the order of writing. */
  readonly contents = new Map<string, string>()
  readonly #root: string
  readonly #originals = new Map<string, string>()

  constructor(root: string) {
    this.#root = root
  }

  create(path: string, content: string): void {
    this.contents.set(path, content)
  }

  /** Adds Markdown blocks at the end, after a blank line. */
  append(path: string, blocks: string): void {
    const text = this.#text(path)
    const ending = /\n\r?\n$/.test(text) ? '' : text.endsWith('\n') ? '\n' : '\n\n'
    this.contents.set(path, text + `${ending}${blocks}\n`.replaceAll('\n', lineEndOf(text)))
  }

  /** Sets one value. A `field` that ends in -1 adds an item to an array. */
  setJson(file: JsonFile, field: Field, value: unknown): void {
    const { path } = file
    const text = this.#text(path)
    const original = Buffer.from(this.#originals.get(path) ?? '')
    if (decodeText(original, path) !== file.text) throw changedMeanwhile(path)
    this.contents.set(path, withValue(text, field, value))
  }

  /** Writes every file or none. An editor takes no lock, so each is read once more first. */
  write(): void {
    const files = [...this.contents].map(([path, content]) => {
      if (this.#read(path) !== this.#originals.get(path)) throw changedMeanwhile(path)
      const stats = statIfPresent(join(this.#root, path))
      return { path, content, mode: stats && stats.mode & PERMISSIONS }
    })
    const putInPlace = prepareFiles(this.#root, files)
    putInPlace()
  }

  #text(path: string): string {
    const text = this.contents.get(path) ?? this.#read(path)
    if (text === undefined) throw changedMeanwhile(path)
    if (!this.#originals.has(path)) this.#originals.set(path, text)
    return text
  }

  #read(path: string): string | undefined {
    return readIfPresent(join(this.#root, path))?.toString()
  }
}

function changedMeanwhile(path: string): Refusal {
  return new Refusal({
    code: 'specs_changed',
    reason: 'environment',
    detail: 'the file changed while this command was running',
    remedy: 'Run the command again.',
    location: { path },
  })
}
