import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from 'node:fs'
import { dirname, join, relative } from 'node:path'
import type { InstallJournal } from '#schemas/install-journal'
import { Refusal } from '../../base/errors/refusal.ts'
import { requireDiskSpace } from '../../base/files/disk-space.ts'
import { replaceJson, statIfPresent, writeTemporaryFile } from '../../base/files/files.ts'
import { foldersAbove, withoutSlash } from '../../base/files/paths.ts'
import { readStoredFile, unlessDamaged } from '../../base/files/stored.ts'
import {
  completeInstallation,
  journalFile,
  readModifiedTime,
} from '../../base/installation/journal.ts'
import { FRAMEWORK } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { differOnlyInLayout } from './reformatted.ts'

interface Write {
  content: Buffer
  mode?: number
  modified?: number
}

/** What an installation, an update or an uninstallation will do. Nothing is written before `apply`. */
export class PlannedChanges {
  readonly project: Project
  private readonly writes = new Map<string, Write>()
  readonly removals: string[] = []
  private readonly links = new Map<string, string>()

  constructor(project: Project) {
    this.project = project
  }

  /** The paths that will be different afterwards. Bytecode is left out: V8 never makes the same twice. */
  get paths(): string[] {
    const written = [...this.writes.keys()].filter((path) => !path.endsWith('.bytecode'))
    return [...written, ...this.removals, ...this.links.keys()]
  }

  has(path: string): boolean {
    return statIfPresent(this.absolutePath(path)) !== undefined
  }

  /** For a file that belongs to Concorde entirely. */
  writeOwnFile(path: string, content: Buffer | string, mode?: number): void {
    this.write(path, { content: Buffer.from(content), mode })
  }

  /** The same for Markdown or JSON that Git tracks. A copy that differs only in formatting is kept. */
  writeOwnText(path: string, text: string): void {
    this.requirePlainFile(path)
    const present = unlessDamaged(() => readStoredFile(path, 'install_failed', this.project.root))
    if (!present || !differOnlyInLayout(path, `${present}`, text)) this.writeOwnFile(path, text)
  }

  /** Links are made last and are not in the journal, so completing an installation must not need one. */
  link(path: string, target: string): void {
    const wanted = relative(dirname(path), target)
    const isLink = statIfPresent(this.absolutePath(path))?.isSymbolicLink()
    if (isLink && readlinkSync(this.absolutePath(path)) === wanted) return
    this.remove(path)
    this.links.set(path, wanted)
  }

  /** If the user saves this file before the change is complete, their version is kept. */
  editUserFile(path: string, content: Buffer | string): void {
    this.write(path, {
      content: Buffer.from(content),
      modified: readModifiedTime(this.absolutePath(path)),
    })
  }

  remove(path: string): void {
    if (!this.has(path)) return
    this.requireFolders(path)
    this.removals.push(path)
  }

  /** Whatever can fail, such as a full disk, fails while the project is still as it was. */
  apply(): void {
    if (this.writes.size === 0 && this.paths.length === 0) return
    const writes = [...this.writes.values()]
    requireDiskSpace(this.project.root, {
      bytes: writes.reduce((sum, { content }) => sum + content.length, 0),
      // The folders count too: they are made after the journal is saved, when it is too late to stop.
      files: writes.length + new Set([...this.writes.keys()].flatMap(foldersAbove)).size,
    })
    const firstNew = mkdirSync(this.absolutePath(FRAMEWORK), { recursive: true })
    const drafts = mkdtempSync(this.absolutePath(`${FRAMEWORK}/drafts-`))
    const fromRoot = (file: string) => relative(this.project.root, file)
    try {
      const moves = [...this.writes].map(([path, { content, mode, modified }]) => {
        return { draft: fromRoot(writeTemporaryFile(drafts, content, mode)), path, modified }
      })
      const journal: InstallJournal = { moves, removals: [fromRoot(drafts), ...this.removals] }
      replaceJson(journalFile(this.project), journal)
    } catch (error) {
      rmSync(firstNew ?? drafts, { recursive: true })
      throw error
    }
    completeInstallation(this.project)
    for (const [path, target] of this.links) symlinkSync(target, this.absolutePath(path))
  }

  /** Refuses a link, or the wrong kind of entry, at `path` or on the way there. */
  requirePlainFile(path: string): void {
    this.requireFolders(path)
    if (statIfPresent(this.absolutePath(path))?.isFile() === false)
      throw wrongKindOfEntry(path, 'file')
  }

  private requireFolders(path: string): void {
    const other = foldersAbove(path)
      .map(withoutSlash)
      .find((folder) => statIfPresent(this.absolutePath(folder))?.isDirectory() === false)
    if (other) throw wrongKindOfEntry(other, 'folder')
  }

  private write(path: string, wanted: Write): void {
    this.requirePlainFile(path)
    const present = statIfPresent(this.absolutePath(path))
    const presentMode = present && present.mode & 0o777
    const mode = wanted.mode ?? presentMode
    const isCurrent =
      present &&
      mode === presentMode &&
      present.size === wanted.content.length &&
      readFileSync(this.absolutePath(path)).equals(wanted.content)
    if (isCurrent) return
    requireWritable(this.project.root, path)
    this.writes.set(path, { ...wanted, mode })
  }

  private absolutePath(path: string): string {
    return join(this.project.root, path)
  }
}

/** A rename that fails would leave a journal that no command could complete. */
function requireWritable(root: string, path: string): void {
  const folders = foldersAbove(path).map((folder) => join(root, folder))
  accessSync(folders.find(existsSync) ?? root, constants.W_OK)
}

function wrongKindOfEntry(path: string, kind: 'file' | 'folder'): Refusal {
  return new Refusal({
    code: 'install_failed',
    detail: `the installer needs a regular ${kind} here, but found a link or another kind of file`,
    remedy: 'Move it out of the way, then run the command again.',
    location: { path },
  })
}
