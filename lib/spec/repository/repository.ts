import { parse as parseToml } from 'smol-toml'
import { groupBy } from '../../base/collections.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { parentOf, sortedByBytes } from '../../base/files/paths.ts'
import { isObject } from '../../base/json/json.ts'
import { decodeText } from '../../base/text/text.ts'
import type { Tree } from '../load/tree.ts'

/** The YAML library takes quadratic time over a file that is full of faults. */
const LONGEST_YAML = 50_000

const PARSERS = {
  // Our strict JSON parser is not used, because package managers accept a repeated key.
  json: (text: string): unknown => JSON.parse(text),
  toml: (text: string): unknown => parseToml(text),
  yaml(text: string): unknown {
    if (text.length > LONGEST_YAML) throw new Error(`it has over ${LONGEST_YAML} characters`)
    // It is slow to load, and most projects have no such manifest.
    const { parse }: typeof import('yaml') = require('yaml')
    return parse(text, { logLevel: 'error' })
  },
}

/** The project's files and their content. A file that cannot be read gets one note, and counts as absent. */
export class Repository {
  readonly files: string[]
  readonly tree: Tree
  readonly #paths: Set<string>
  readonly #parsed = new Map<string, unknown>()
  readonly #notes = new Map<string, { path: string; message: string }>()
  #byFolder: Map<string, string[]> | undefined

  constructor(tree: Tree, files: string[]) {
    this.tree = tree
    this.files = sortedByBytes(files)
    this.#paths = new Set(files)
  }

  get notes() {
    return [...this.#notes.values()]
  }

  addNote(path: string, message: string): void {
    this.#notes.set(`${path}\0${message}`, { path, message })
  }

  has(path: string): boolean {
    return this.#paths.has(path)
  }

  /** The files directly in `folder`. */
  filesIn(folder: string): string[] {
    this.#byFolder ??= groupBy(this.files, parentOf)
    return this.#byFolder.get(folder) ?? []
  }

  /** The files whose name is `name`. */
  filesNamed(name: string): string[] {
    return this.files.filter((path) => path.endsWith(name) && parentOf(path) + name === path)
  }

  text(path: string): string | undefined {
    return this.#read(path, (text) => text)
  }

  readData(path: string, format: keyof typeof PARSERS): unknown {
    if (!this.#parsed.has(path)) {
      const value = this.#read(path, (text) => {
        const parsed = PARSERS[format](text) ?? {}
        if (!isObject(parsed)) throw new Error('it holds no object')
        return parsed
      })
      this.#parsed.set(path, value)
    }
    return this.#parsed.get(path)
  }

  #read<Value>(path: string, parse: (text: string) => Value): Value | undefined {
    if (!this.has(path)) return undefined
    try {
      return parse(decodeText(this.tree.content(path), path))
    } catch (error) {
      const reason = error instanceof Refusal ? error.fields.detail : (error as Error).message
      this.addNote(path, `skipped, since it cannot be read: ${reason.split('\n')[0]}`)
      return undefined
    }
  }
}
