/** The boundary of a worktree's focus, kept in the index so that most edits need no look at the Specs. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { areUnchanged, type Stamps, stampFiles } from '../../../base/cache/stamps.ts'
import { readCache, writeCache } from '../../../base/cache/store.ts'
import { type Boundary, Levels } from '../../../base/ownership/levels.ts'
import { BINDING } from '../../../base/project/file-names.ts'
import { findOwnGitFolder, focusFile } from '../../../base/project/git-folders.ts'
import type { Project } from '../../../base/project/project.ts'
import { isBesideProject, type Target } from './locate.ts'
import { isSwitch } from './switches.ts'

const BOUNDARY = 'focus'
const DISTANT_SOURCES = 'focus-sources'

/** Each `stat` takes a hundredth of a millisecond or more, and the hook before an edit has about two to spare. */
const MOST_NEAR_SOURCES = 200

interface Stamped {
  files: string[]
  stamps: Stamps
}

interface StoredBoundary {
  root: string
  boundary: Boundary
  /** The files that it was computed from. */
  sources: Stamped
  /** A large project has further sources. They are stored apart, under the same `id`. */
  distant?: {
    id: number
    /** One of these changes whenever Git or a command of Concorde changes a Spec. */
    signals: Stamped
  }
}

/** Whether `target` may be written, as far as that is plain without Git and the Specs. If not, ask `judgeWrites`. */
export function isPlainlyWritable(home: Project, { file, inside }: Target): boolean {
  if (!inside) return !mayHaveFocus(home) || !(isSwitch(home, file) || isBesideProject(home, file))
  const { project, path } = inside
  if (!mayHaveFocus(project)) return !mayHaveFocus(home)
  const stored = readIfSourcesHold(project)
  if (!stored || new Levels(stored.boundary).of(path) !== 'rw') return false
  return !stored.distant || holds(stored.distant.signals) || doDistantSourcesHold(project, stored)
}

/** Looks at every source. It also renews the signals, so that the hook before the next edit need not. */
export function readStoredBoundary(project: Project): Boundary | undefined {
  const stored = readIfSourcesHold(project)
  if (!stored?.distant) return stored?.boundary
  const signals = stamp(listSignals(project))
  if (!doDistantSourcesHold(project, stored)) return undefined
  if (!holds(stored.distant.signals)) {
    writeCache(project, BOUNDARY, { ...stored, distant: { ...stored.distant, signals } })
  }
  return stored.boundary
}

/** Whether the hook before an edit may have missed a Spec that somebody changed by hand. */
export function hasMissedChange(project: Project): boolean {
  const stored = readIfSourcesHold(project)
  return stored?.distant !== undefined && !doDistantSourcesHold(project, stored)
}

/** `restsOn` are the absolute files that it rests on, the likeliest to change it first. None was read before `readFrom`. */
export function storeBoundary(
  project: Project,
  boundary: Boundary,
  restsOn: string[],
  readFrom: number,
): void {
  const { root } = project
  const files = [...listFocusFiles(root), ...restsOn]
  const sources = stamp(files.slice(0, MOST_NEAR_SOURCES), readFrom)
  const stored: StoredBoundary = { root, boundary, sources }
  if (files.length > MOST_NEAR_SOURCES) {
    stored.distant = { id: Math.random(), signals: stamp(listSignals(project), readFrom) }
    const others = stamp(files.slice(MOST_NEAR_SOURCES), readFrom)
    writeCache(project, DISTANT_SOURCES, { id: stored.distant.id, ...others })
  }
  writeCache(project, BOUNDARY, stored)
}

export function forgetBoundary(project: Project): void {
  writeCache(project, BOUNDARY, {})
}

function readIfSourcesHold(project: Project): StoredBoundary | undefined {
  const stored = readCache<StoredBoundary>(project, BOUNDARY)
  return stored?.root === project.root && holds(stored.sources) ? stored : undefined
}

function doDistantSourcesHold(project: Project, { distant }: StoredBoundary): boolean {
  const others = readCache<Stamped & { id: number }>(project, DISTANT_SOURCES)
  return others !== undefined && others.id === distant?.id && holds(others)
}

/** Git's index, and the lock that a command takes to edit the Specs. */
function listSignals({ root }: Project): string[] {
  return [join(findOwnGitFolder(root), 'index'), join(root, '.concorde/locks/specs.lock')]
}

function stamp(files: string[], readFrom?: number): Stamped {
  return { files, stamps: stampFiles(files, readFrom) }
}

function holds({ files, stamps }: Stamped): boolean {
  return areUnchanged(files, stamps)
}

function mayHaveFocus({ root }: Project): boolean {
  return listFocusFiles(root).some((file) => existsSync(file))
}

function listFocusFiles(root: string): string[] {
  return [focusFile(root), join(root, BINDING)]
}
