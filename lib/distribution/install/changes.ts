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
import { Refusal } from '../../base/errors/refusal.ts'
import { requireDiskSpace } from '../../base/files/disk-space.ts'
import {
  readIfPresent,
  replaceJson,
  statIfPresent,
  writeTemporaryFile,
} from '../../base/files/files.ts'
import { foldersAbove, withoutSlash } from '../../base/files/paths.ts'
import {
  completeInstallation,
  type Journal,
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
export class Changes {
  readonly project: Project
  private readonly writes = new Map<string, Write>()
  private readonly removals: string[] = []
  private readonly links = new Map<string, string>()

  constructor(project: Project) {
    this.project = project
  }

  /** The paths that will be different afterwards. */
  get paths(): string[] {
    return [...this.writes.keys(), ...this.removals, ...this.links.keys()]
  }

  has(path: string): boolean {
    return statIfPresent(this.at(path)) !== undefined
  }

  /** A file that is wholly the installer's. */
  place(path: string, content: Buffer | string, mode?: number): void {
    this.write(path, { content: Buffer.from(content), mode })
  }

  /** The same for Markdown or JSON that Git tracks. What a formatter has made of it stays. */
  placeText(path: string, text: string): void {
    this.requirePlain(path)
    const present = readIfPresent(this.at(path))
    if (!present || !differOnlyInLayout(path, `${present}`, text)) this.place(path, text)
  }

  /** Made last and outside the journal, so nothing that completes an installation may need it. */
  link(path: string, target: string): void {
    const wanted = relative(dirname(path), target)
    const isLink = statIfPresent(this.at(path))?.isSymbolicLink()
    if (isLink && readlinkSync(this.at(path)) === wanted) return
    this.remove(path)
    this.links.set(path, wanted)
  }

  /** A file of the user's, which is left alone if they save it before the change is complete. */
  amend(path: string, content: Buffer | string): void {
    this.write(path, { content: Buffer.from(content), modified: readModifiedTime(this.at(path)) })
  }

  remove(path: string): void {
    if (!this.has(path)) return
    this.requireFolders(path)
    this.removals.push(path)
  }

  /** Whatever can fail, such as a full disk, fails while the project is still as it was. */
  apply(): void {
    if (this.paths.length === 0) return
    const writes = [...this.writes.values()]
    requireDiskSpace(this.project.root, {
      bytes: writes.reduce((sum, { content }) => sum + content.length, 0),
      // The folders are made only after the journal, when there is no way back.
      files: writes.length + new Set([...this.writes.keys()].flatMap(foldersAbove)).size,
    })
    const firstNew = mkdirSync(this.at(FRAMEWORK), { recursive: true })
    const drafts = mkdtempSync(this.at(`${FRAMEWORK}/drafts-`))
    const fromRoot = (file: string) => relative(this.project.root, file)
    try {
      const moves = [...this.writes].map(([path, { content, mode, modified }]) => {
        return { draft: fromRoot(writeTemporaryFile(drafts, content, mode)), path, modified }
      })
      const journal: Journal = { moves, removals: [fromRoot(drafts), ...this.removals] }
      replaceJson(journalFile(this.project), journal)
    } catch (error) {
      rmSync(firstNew ?? drafts, { recursive: true })
      throw error
    }
    completeInstallation(this.project)
    for (const [path, target] of this.links) symlinkSync(target, this.at(path))
  }

  /** Refuses a link, or the wrong kind of entry, at `path` or on the way there. */
  requirePlain(path: string): void {
    this.requireFolders(path)
    if (statIfPresent(this.at(path))?.isFile() === false) throw obstacle(path, 'file')
  }

  private requireFolders(path: string): void {
    const other = foldersAbove(path)
      .map(withoutSlash)
      .find((folder) => statIfPresent(this.at(folder))?.isDirectory() === false)
    if (other) throw obstacle(other, 'folder')
  }

  private write(path: string, wanted: Write): void {
    this.requirePlain(path)
    const present = statIfPresent(this.at(path))
    const presentMode = present && present.mode & 0o777
    const mode = wanted.mode ?? presentMode
    const isCurrent =
      present && mode === presentMode && readFileSync(this.at(path)).equals(wanted.content)
    if (isCurrent) return
    requireWritable(this.project.root, path)
    this.writes.set(path, { ...wanted, mode })
  }

  private at(path: string): string {
    return join(this.project.root, path)
  }
}

/** A rename that fails would leave a journal that no command could complete. */
function requireWritable(root: string, path: string): void {
  const folders = foldersAbove(path).map((folder) => join(root, folder))
  accessSync(folders.find(existsSync) ?? root, constants.W_OK)
}

function obstacle(path: string, kind: 'file' | 'folder'): Refusal {
  return new Refusal({
    code: 'install_failed',
    detail: `the installer needs a plain ${kind} here, and found something else`,
    remedy: 'Move it out of the way, then run the command again.',
    location: { path },
  })
}
