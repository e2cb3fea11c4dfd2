import { randomUUID } from 'node:crypto'
import { rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { StoredReport } from '#schemas/issue'
import sourceShape, { type IssueSource } from '#schemas/issue-source'
import { Refusal } from '../base/errors/refusal.ts'
import { didYouMean } from '../base/errors/suggest.ts'
import { digestOfValue } from '../base/files/digest.ts'
import { replaceJson } from '../base/files/files.ts'
import { readRecord } from '../base/files/stored.ts'
import { findCommit } from '../base/git/revisions.ts'
import { parseShaped } from '../base/json/shape.ts'
import type { KnownModules } from '../base/project/known-modules.ts'
import type { Project } from '../base/project/project.ts'
import { recordFolders, stateFolder } from '../base/project/state-folders.ts'
import { hasPart } from '../cli/load.ts'
import { readNamedFile } from '../cli/read.ts'
import { readBinding } from '../kernel/records/binding.ts'

export async function readProvenance(path: string): Promise<IssueSource> {
  const { bytes, name } = await readNamedFile(path)
  return parseShaped(bytes, name, sourceShape, 'invalid_issue').value
}

/** The named task, which may have ended, or else this worktree's. A project without tasks takes any name. */
export function chooseTask(project: Project, task: string | undefined) {
  const own = readBinding(project.root)?.workspace
  if (task === undefined || task === own || !hasPart(project.root, 'coordination'))
    return task ?? own
  // The folder is enough, since a damaged record may be the very problem to report.
  const known = [...recordFolders(project, 'tasks'), ...recordFolders(project, 'history')].map(
    (folder) => basename(folder),
  )
  if (known.includes(task)) return task
  throw new Refusal({
    code: 'unknown_task',
    detail: `there is no task "${task}"`,
    remedy: `${didYouMean(task, known)}List the tasks with: concorde task list`,
  })
}

/** The source of a report that was given without --provenance. */
export async function createProvenance(
  root: string,
  report: StoredReport,
  modules: KnownModules | undefined,
  task: string | undefined,
): Promise<IssueSource> {
  const target_id = report.owner_target_id ?? modules?.root
  if (target_id === undefined) {
    throw new Refusal({
      code: 'no_reporting_module',
      detail: 'the report has no owner, and the project has no root Module to use as its reporter',
      remedy: 'Add "owner_target_id" to the report. Without Specs, any name will do.',
    })
  }
  return {
    invocation_id: `cli-${randomUUID()}`,
    agent: 'main-agent',
    operation: 'issues',
    phase: 'report',
    target_id,
    context_id: modules?.digest ?? null,
    change_id: task ?? null,
    head: (await findCommit(root, 'HEAD')) ?? null,
  }
}

/**
 * Saves the source in a file until the report is committed. Every command gets a new invocation id,
 * from which the Issue's id is derived, so repeating a killed command would otherwise create a
 * second Issue. Call it with the merge lock held.
 */
export function persistProvenance(project: Project, report: StoredReport, fresh: IssueSource) {
  const file = join(
    stateFolder(project, 'pending'),
    `report-${digestOfValue([report, fresh.change_id])}`,
  )
  const source = readRecord(file, sourceShape, 'recovery_failed') ?? fresh
  replaceJson(file, source)
  return { source, [Symbol.dispose]: () => rmSync(file) }
}
