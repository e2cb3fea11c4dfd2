/** The boundary of a worktree's focus, kept in the index so that most edits need no look at the Specs. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { areUnchanged, type Stamps, stampFiles } from '../../../base/cache/stamps.ts'
import { readCache, writeCache } from '../../../base/cache/store.ts'
import { type Boundary, Levels } from '../../../base/ownership/levels.ts'
import { BINDING } from '../../../base/project/file-names.ts'
import { focusFile } from '../../../base/project/git-folders.ts'
import type { Project } from '../../../base/project/project.ts'
import type { Target } from './locate.ts'
import { isSwitch } from './switches.ts'

const NAME = 'focus'

interface StoredBoundary {
  root: string
  /** The absolute paths that it was computed from, joined by NUL. One string is read far sooner than thousands. */
  sources: string
  stamps: Stamps
  boundary: Boundary
}

/** Whether `target` may be written, as far as that is plain without Git and the Specs. If not, ask `judgeWrite`. */
export function isPlainlyWritable(home: Project, { file, inside }: Target): boolean {
  if (!inside) return !mayHaveFocus(home) || !isSwitch(home, file)
  if (!mayHaveFocus(inside.project)) return !mayHaveFocus(home)
  const boundary = readStoredBoundary(inside.project)
  return boundary !== undefined && new Levels(boundary).of(inside.path) === 'rw'
}

export function readStoredBoundary(project: Project): Boundary | undefined {
  const stored = readCache<StoredBoundary>(project, NAME)
  const isFresh =
    stored?.root === project.root && areUnchanged(stored.sources.split('\0'), stored.stamps)
  return isFresh ? stored.boundary : undefined
}

/** `paths` are the project's files that it rests on, none of which was read before the time `readFrom`. */
export function storeBoundary(
  project: Project,
  boundary: Boundary,
  paths: string[],
  readFrom: number,
): void {
  const { root } = project
  const files = [...listFocusFiles(root), ...paths.map((path) => `${root}/${path}`)]
  const stamps = stampFiles(files, readFrom)
  writeCache(project, NAME, { root, sources: files.join('\0'), stamps, boundary })
}

function mayHaveFocus({ root }: Project): boolean {
  return listFocusFiles(root).some((file) => existsSync(file))
}

function listFocusFiles(root: string): string[] {
  return [focusFile(root), join(root, BINDING)]
}
