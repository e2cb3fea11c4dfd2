import { join } from 'node:path'
import { readIfPresent } from '../../base/files/files.ts'
import { decodeText } from '../../base/text/text.ts'
import type { PlannedChanges } from './changes.ts'
import type { Installed } from './receipt.ts'
import { differOnlyInLayout } from './reformatted.ts'
import { resolveLinksInProject, type UserFileEdit } from './user-files.ts'

/** Adds Concorde's lines to the user's files, or removes them. A file can take several edits. */
export class EditedFiles {
  /** For the receipt: the empty lists and objects that the files had before. */
  readonly foundEmpty: Installed['foundEmpty']
  readonly #changes: PlannedChanges
  readonly #created: string[]
  readonly #files = new Map<string, { before: Buffer; now: Buffer; isEmptied?: boolean }>()

  constructor(changes: PlannedChanges, installed: Installed | undefined) {
    this.#changes = changes
    this.#created = installed?.created ?? []
    this.foundEmpty = { ...installed?.foundEmpty }
  }

  /** Returns the path of the file. CLAUDE.md, for one, is often a link to AGENTS.md. */
  add(edit: UserFileEdit): string {
    const { path, file, text } = this.#read(edit)
    const empty = !edit.isPersonal && this.#changes.has(path) && edit.findEmpty?.(text)
    if (empty) this.foundEmpty[empty.depth === 0 ? path : keyOf(path, edit, empty.depth)] = empty
    file.now = Buffer.from(edit.add(text, path), edit.encoding)
    file.isEmptied = false
    return path
  }

  remove(edit: UserFileEdit): void {
    const { path, file, text } = this.#read(edit)
    const shared = this.foundEmpty[path]
    const empty =
      this.foundEmpty[keyOf(path, edit, 2)] ??
      this.foundEmpty[keyOf(path, edit, 1)] ??
      (edit.field && shared?.depth === 2 ? undefined : shared)
    const rest = edit.remove(text, path, empty)
    if (rest === text) return
    const isBlank =
      ['', '{}'].includes(rest.trim()) ||
      (edit.blank !== undefined && differOnlyInLayout('.json', rest, edit.blank))
    file.now = Buffer.from(
      isBlank && empty?.depth === 0 && edit.blank ? empty.text : rest,
      edit.encoding,
    )
    file.isEmptied = isBlank && (edit.isPersonal || this.#created.includes(path))
  }

  /** Adds the result to the planned changes. A file that Concorde created goes when nothing is left in it. */
  plan(): { amended: string[]; emptied: string[] } {
    const changed = [...this.#files].filter(([, { before, now }]) => !before.equals(now))
    for (const [path, { now, isEmptied }] of changed) {
      if (isEmptied) this.#changes.remove(path)
      else this.#changes.editUserFile(path, now)
    }
    const select = (isGone: boolean) =>
      changed.filter(([, { isEmptied = false }]) => isEmptied === isGone).map(([path]) => path)
    return { amended: select(false), emptied: select(true) }
  }

  #read({ path: named, encoding }: UserFileEdit) {
    const { root } = this.#changes.project
    const path = resolveLinksInProject(root, named)
    this.#changes.requirePlainFile(path)
    const before = readIfPresent(join(root, path)) ?? Buffer.of()
    const file = this.#files.get(path) ?? { before, now: before }
    this.#files.set(path, file)
    // This refuses another encoding, because writing the text back would corrupt the file.
    if (encoding === 'utf8') decodeText(file.now, path)
    return { path, file, text: file.now.toString(encoding) }
  }
}

function keyOf(path: string, { field }: UserFileEdit, depth: number): string {
  return field ? `${path}#${field.slice(0, depth).join('.')}` : path
}
