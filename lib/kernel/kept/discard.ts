import { rmSync } from 'node:fs'
import type { TracePruned } from '#schemas/trace-pruned'
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { isWithin } from '../../base/files/paths.ts'
import { deleteRef } from '../../base/git/refs.ts'
import { listOtherWorktrees, removeWorktree } from '../../base/git/worktrees.ts'
import type { Project } from '../../base/project/project.ts'
import { listed } from '../../base/text/text.ts'
import { listKeptCommits, listKeptFiles } from './list.ts'
import { removeEntry } from './store.ts'

/** Deletes kept work for good. Nothing is deleted if one of the `ids` is unknown. */
export async function discardKeptWork(
  project: Project,
  ids: readonly string[] | 'all',
  dryRun: boolean,
): Promise<TracePruned> {
  const all = [...listKeptFiles(project), ...(await listKeptCommits(project))]
  const unknown = ids === 'all' ? [] : ids.filter((id) => !all.some((work) => work.id === id))
  if (unknown.length > 0) {
    throw new Refusal({
      code: 'invalid_input',
      detail: `no kept work has the id ${listed(unknown)}`,
      remedy: 'List the ids with: concorde trace list --kept',
    })
  }
  const result: TracePruned = { removed: [], failed: [], dry_run: dryRun }
  for (const { id, kind, paths } of all) {
    if (!id || (ids !== 'all' && !ids.includes(id))) continue
    try {
      if (!dryRun && kind === 'commits') for (const ref of paths) await deleteRef(project.root, ref)
      else if (!dryRun) await deleteFiles(project, id, paths)
      result.removed.push(...paths)
    } catch (error) {
      result.failed.push({ path: paths[0] ?? id, error: asRefusal(error).locatedDetail })
    }
  }
  return result
}

async function deleteFiles(project: Project, id: string, paths: string[]): Promise<void> {
  const nested = listOtherWorktrees(project).filter((worktree) =>
    paths.some((path) => isWithin(worktree, path)),
  )
  // Git would go on treating their branches as checked out.
  for (const worktree of nested)
    await removeWorktree(project.root, worktree, { ignoreRefusal: true })
  for (const path of paths) rmSync(path, { recursive: true, force: true })
  removeEntry(project, id)
}
