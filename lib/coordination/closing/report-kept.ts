import { readdirSync } from 'node:fs'
import { holdsFiles } from '../../base/files/walk.ts'
import { listRefs } from '../../base/git/refs.ts'
import { listProcessesIn } from '../../base/process/working-folders.ts'
import { listed } from '../../base/text/text.ts'
import { type KeptEntry, keptRefs } from '../../kernel/kept/store.ts'
import type { ClosingContext } from './context.ts'
import { listMoved, removeIfUnused } from './move-aside.ts'

/** Reads Git and the kept folder, so that it also reports what an interrupted close has saved. */
export async function reportKeptWork(context: ClosingContext): Promise<void> {
  const { project, task, plan, kept, warnings } = context
  const { worktree, created_at } = task.record
  for (const ref of await listRefs(
    project.primary,
    `${keptRefs(project.primary)}${plan.history}/`,
  )) {
    kept.push(ref)
    warnings.push(
      `Work that was on no branch is kept as ${ref}. See it with: git show ${ref}, and drop it with: git update-ref -d ${ref}`,
    )
  }
  for (const entry of listMoved(project, worktree)) {
    if ((entry.record?.kept_at ?? '') < created_at) continue
    if (holdsFiles(entry.folder)) {
      kept.push(entry.folder)
      warnings.push(describeKeptFiles(entry))
    }
    const processes = listProcessesIn(entry.folder)
    if (processes.length === 0) removeIfUnused(project, entry)
    else
      warnings.push(
        `Still running in the removed worktree: ${listed(processes)}. Files written there now go to ${entry.folder}`,
      )
  }
}

export function describeKeptFiles({ id, folder, record }: KeptEntry): string {
  const names = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.isDirectory() || holdsFiles(`${folder}/${entry.name}`))
    .map((entry) => entry.name + (entry.isDirectory() ? '/' : ''))
  const subject =
    record?.kind === 'submodules'
      ? 'Submodule clones that may hold the only copy of a commit'
      : 'Files that existed only in the worktree'
  return `${subject} were moved to ${folder}: ${listed(names)}. Take what you need, then run: concorde trace prune --discard ${id}`
}
