import * as fs from 'node:fs'
import { join, relative, resolve } from 'node:path'
import journalShape, { type ApplyJournal, type JournalEntry } from '#schemas/apply-journal'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { digest } from '../../base/files/digest.ts'
import { readIfPresent, replaceFile, statIfPresent, unlessMissing } from '../../base/files/files.ts'
import { foldersAbove, parentOf, withoutSlash } from '../../base/files/paths.ts'
import { readStoredFile } from '../../base/files/stored.ts'
import { parseShaped } from '../../base/json/shape.ts'
import { applyFolderOf } from '../../base/project/apply-folder.ts'
import type { Project } from '../../base/project/project.ts'
import type { ViewChange } from '../audit/view-changes.ts'
import { contentOf, type Item, readOwnItem } from '../view/items.ts'
import type { View } from '../view/view.ts'

/**
 * The journal's file is named after its state, so one rename changes it.
 *
 * - `idle`: the worktree is whole, and the journal's files can be deleted.
 * - `swapping`: the worktree may have part of the round. After a kill, the round is undone.
 * - `applied`: the worktree has the whole round. The files that it replaced are still to be kept.
 */
const STATES = ['idle', 'swapping', 'applied'] as const
type State = (typeof STATES)[number]

export interface RoundFiles {
  /** Where to keep the changes that are not applied, and the files that are replaced. */
  folder: string
  /** Only for a worker. What a program under `concorde sandbox` writes may be a person's work. */
  draftList?: string
}

const SIDES = ['old', 'new']

/** The record of a round that is being applied, and the place of the files on their way in and out. */
export class Journal {
  readonly project: Project
  readonly record: ApplyJournal
  readonly #folder: string
  #state: State

  static plan(
    { project, stage }: View,
    changes: ViewChange[],
    { folder, draftList }: RoundFiles,
  ): Journal {
    const { root } = project
    const findMount = createMountFinder(root)
    const foldersOf = (some: ViewChange[]) => [
      ...new Set(some.flatMap(({ path }) => foldersAbove(path))),
    ]
    const record: ApplyJournal = {
      round_folder: relative(project.primary, folder),
      draft_list: draftList && relative(project.primary, draftList),
      entries: changes.map(({ path, before, after }) => ({
        path,
        mount: findMount(parentOf(path)),
        before: before && fingerprintOf(before),
        after: after && fingerprintOf(after),
      })),
      new_folders: foldersOf(changes.filter(({ after }) => after)).filter(
        (folder) => !isFolder(`${root}/${folder}`),
      ),
      removed_folders: foldersOf(changes.filter(({ after }) => !after)).filter(
        (folder) => !fs.existsSync(`${stage.path}/${folder}`),
      ),
    }
    return new Journal(project, record, 'idle')
  }

  /** The journal that a killed command left in the worktree, if there is one. */
  static open(project: Project): Journal | undefined {
    const folder = applyFolderOf(project.root)
    const state = STATES.find((each) => fs.existsSync(join(folder, `${each}.json`)))
    const file = join(folder, `${state}.json`)
    if (!state && !fs.existsSync(join(folder, 'old'))) {
      fs.rmSync(folder, { recursive: true, force: true })
      return undefined
    }
    try {
      const { value } = parseShaped(
        readStoredFile(file, 'apply_failed') ?? Buffer.of(),
        file,
        journalShape,
        'apply_failed',
      )
      return new Journal(project, value, state ?? 'idle')
    } catch (error) {
      throw new Refusal({
        code: 'apply_failed',
        reason: 'environment',
        detail: `a round was interrupted while it was being applied, and its journal in ${folder} is damaged`,
        remedy: `Your files from before the round are in ${folder}/old, and the round's are in ${folder}/new. Take what you need, then delete ${folder}`,
        causes: [asRefusal(error)],
      })
    }
  }

  private constructor(project: Project, record: ApplyJournal, state: State) {
    this.project = project
    this.record = record
    this.#folder = applyFolderOf(project.root)
    this.#state = state
  }

  get state(): State {
    return this.#state
  }

  get roundFolder(): string {
    return resolve(this.project.primary, this.record.round_folder)
  }

  inWorktree({ path }: JournalEntry): string {
    return `${this.project.root}/${path}`
  }

  /** Where the worktree's file is from the moment when it is replaced or deleted. */
  oldFile({ path, mount }: JournalEntry): string {
    return `${this.#store(mount)}/old/${path}`
  }

  /** Where the round's file is whenever it is not in the worktree. */
  newFile({ path, mount }: JournalEntry): string {
    return `${this.#store(mount)}/new/${path}`
  }

  write(): void {
    replaceFile(join(this.#folder, 'idle.json'), JSON.stringify(this.record))
    for (const store of this.#storesInWorktree()) {
      replaceFile(join(store, '.gitignore'), '*\n')
      for (const side of SIDES) shieldFromGitClean(join(store, side))
    }
  }

  enter(state: State): void {
    if (state === this.#state) return
    fs.renameSync(join(this.#folder, `${this.#state}.json`), join(this.#folder, `${state}.json`))
    this.#state = state
  }

  /** The journal's own file goes last, so that the next command can go on after a kill. */
  remove(): void {
    this.enter('idle')
    const sides = SIDES.map((side) => join(this.#folder, side))
    for (const folder of [...this.#storesInWorktree(), ...sides, this.#folder]) {
      fs.rmSync(folder, { recursive: true, force: true })
    }
  }

  /** A file cannot be renamed from one mount to another, so each mount has a folder of its own. */
  #store(mount: string | undefined): string {
    return mount === undefined ? this.#folder : `${this.project.root}/${mount}.concorde-apply`
  }

  #storesInWorktree(): string[] {
    const mounts = new Set(this.record.entries.flatMap(({ mount }) => mount ?? []))
    return [...mounts].map((mount) => this.#store(mount))
  }
}

/** The digest of the content, a space, and the mode or the kind. */
export function fingerprintOf(item: Item): string {
  return `${digest(contentOf(item))} ${item.kind === 'file' ? item.mode.toString(8) : item.kind}`
}

export function readFingerprint(file: string): string | undefined {
  return unlessMissing(() => fingerprintOf(readOwnItem(file)))
}

/** `git clean -xdf` leaves a folder alone if it looks like a repository. */
function shieldFromGitClean(folder: string): void {
  for (const name of ['objects', 'refs'])
    fs.mkdirSync(join(folder, '.git', name), { recursive: true })
  replaceFile(join(folder, '.git/HEAD'), 'ref: refs/heads/main\n')
}

function isFolder(folder: string): boolean {
  return statIfPresent(withoutSlash(folder))?.isDirectory() === true
}

/** Returns a function that gives a journal entry's `mount` for the folder that holds the entry. */
function createMountFinder(root: string): (folder: string) => string | undefined {
  const gitMount = readMountId(join(applyFolderOf(root), '../..'))
  const known = new Map([['', { id: readMountId(root), top: '' }]])
  const find = (folder: string): { id: string; top: string } => {
    let mount = known.get(folder)
    if (mount) return mount
    mount = find(parentOf(folder))
    const id = isFolder(`${root}/${folder}`) ? readMountId(`${root}/${folder}`) : mount.id
    if (id !== mount.id) mount = { id, top: folder }
    known.set(folder, mount)
    return mount
  }
  return (folder) => (find(folder).id === gitMount ? undefined : find(folder).top)
}

/** Two bind mounts can share a device, and two Btrfs subvolumes a mount, so both numbers count. */
function readMountId(folder: string): string {
  const descriptor = fs.openSync(folder, 'r')
  try {
    const info = readIfPresent(`/proc/self/fdinfo/${descriptor}`)?.toString() ?? ''
    return `${fs.fstatSync(descriptor).dev} ${/^mnt_id:.*/m.exec(info)}`
  } finally {
    fs.closeSync(descriptor)
  }
}
