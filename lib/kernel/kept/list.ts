import { statSync } from 'node:fs'
import { basename } from 'node:path'
import type { KeptWork } from '#schemas/kept-work'
import { groupBy } from '../../base/collections.ts'
import { compareBytes } from '../../base/files/paths.ts'
import { holdsFiles, measureBytes } from '../../base/files/walk.ts'
import { listRefsOnNoBranch } from '../../base/git/refs.ts'
import { findLockHolder } from '../../base/locks/holders.ts'
import type { Project } from '../../base/project/project.ts'
import { recordFolders } from '../../base/project/state-folders.ts'
import { listLostCopies } from './backups.ts'
import { filterOnlyCopies } from './only-copies.ts'
import { findRunCopies, RECORD_KINDS, taskOf } from './run-copies.ts'
import { type KeptEntry, keptRefs, listEntries } from './store.ts'

export type KeptFiles = Omit<KeptWork, 'bytes' | 'kept_at'> & { id: string; kept_at?: string }

/** The work that exists nowhere else, newest first. */
export async function listKeptWork(project: Project): Promise<KeptWork[]> {
  const found = listKeptFiles(project)
  const allPaths = found.flatMap(({ paths }) => paths)
  const [onlyCopies, commits] = await Promise.all([
    filterOnlyCopies(project.primary, allPaths).then((paths) => new Set(paths)),
    listKeptCommits(project),
  ])
  const files = found.flatMap((work) => {
    const paths = work.paths.filter((path) => onlyCopies.has(path))
    if (!paths[0]) return []
    const kept_at = work.kept_at ?? statSync(paths[0]).mtime.toISOString()
    return { ...work, paths, bytes: measureBytes(paths), kept_at }
  })
  return [...files, ...commits].sort((left, right) => compareBytes(right.kept_at, left.kept_at))
}

/** Includes those whose content Git has by now. */
export function listKeptFiles(project: Project): KeptFiles[] {
  const stored = listEntries(project).map((entry) => describeEntry(project, entry))
  return [...listInRuns(project), ...stored]
    .map((work) => ({ ...work, paths: work.paths.filter(holdsFiles) }))
    .filter(({ paths }) => paths.length > 0)
}

export function describeEntry(project: Project, entry: KeptEntry): KeptFiles {
  const { id, folder, record } = entry
  const { kind = 'worktree', task = null, kept_at } = record ?? {}
  const paths = kind === 'run' ? listLostCopies(project, entry) : [folder]
  return { id, kind, task, run_id: kind === 'run' ? id : null, code: null, paths, kept_at }
}

/** The refs are `KEY/COMMIT`, or lie below that for a submodule's branches. */
export async function listKeptCommits({ primary }: Project): Promise<KeptWork[]> {
  const refs = await listRefsOnNoBranch(primary, keptRefs(primary))
  const idOf = ({ ref }: { ref: string }) =>
    ref.slice(keptRefs(primary).length).split('/', 2).join('/')
  return [...groupBy(refs, idOf)].map(([id, group]) => ({
    id,
    kind: 'commits',
    task: id.replace(/[./].*/, ''),
    run_id: null,
    code: null,
    paths: group.map(({ ref }) => ref),
    bytes: null,
    kept_at: new Date(Math.max(...group.map(({ time }) => time))).toISOString(),
  }))
}

/** A run in progress may still use its copies, so they are left out. */
function listInRuns(project: Project): KeptFiles[] {
  return RECORD_KINDS.flatMap((kind) =>
    recordFolders(project, kind).flatMap((top) => {
      const task = taskOf(kind, basename(top))
      return findRunCopies(top)
        .filter(({ id }) => !findLockHolder(project, `runs/${id}`))
        .map(({ id, code, paths }) => ({ id, kind: 'run' as const, task, run_id: id, code, paths }))
    }),
  )
}
