/** Finds runs on disk, for commands that did not start them. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import resultShape, { type RunResult } from '#schemas/run-result'
import type { TraceNode } from '#schemas/trace'
import { Refusal } from '../../base/errors/refusal.ts'
import { listIfPresent, readIfPresent } from '../../base/files/files.ts'
import { parseShaped } from '../../base/json/shape.ts'
import { findLockHolder } from '../../base/locks/holders.ts'
import type { Project } from '../../base/project/project.ts'
import { recordFolders, statePath } from '../../base/project/state-folders.ts'
import { Trace } from './trace.ts'

export interface RunRecord {
  folder: string
  node: TraceNode
  /** `lost` for a run that was killed: it has not ended, and nobody holds its lock. */
  status: TraceNode['status'] | 'lost'
}

export function isRunId(id: string): boolean {
  return /^[rw]-\d{8}T\d{6}-\w+(?:-[0-9a-f]{8})?$/.test(id)
}

export function readRun(project: Project, folder: string): RunRecord | undefined {
  const first = Trace.read(folder)?.node
  const isUnheld = first?.status === 'running' && !findLockHolder(project, `runs/${first.id}`)
  // It may have ended, and let go of its lock, just after it was read.
  const node = isUnheld ? Trace.read(folder)?.node : first
  if (!node) return undefined
  // The result is saved first, so a run that was killed right after that has ended all the same.
  const isCutOff = isUnheld && node.status === 'running'
  return { folder, node, status: isCutOff ? (resultIn(folder)?.status ?? 'lost') : node.status }
}

export function resultIn(folder: string): RunResult | undefined {
  const file = join(folder, 'result.json')
  const bytes = readIfPresent(file)
  return bytes && parseShaped(bytes, file, resultShape, 'record_unreadable').value
}

/** The folders of the runs in a workspace's folder, also those that `--trace-at` put elsewhere in it. */
export function listRunFolders(workspace: string): string[] {
  return listIfPresent(workspace)
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(workspace, name))
    .flatMap((folder) =>
      existsSync(join(folder, 'status.json')) ? folder : listRunFolders(folder),
    )
}

/** A run by its id: in the lobby, unbound, or in a current or an ended task. */
export function findRun(project: Project, id: string): RunRecord | undefined {
  if (!isRunId(id)) return undefined
  // The lobby comes first, since runs move out of it and never into it.
  for (const kind of ['lobby', 'unbound'] as const) {
    const run = readRun(project, join(statePath(project, kind), id))
    if (run) return run
  }
  for (const kind of ['tasks', 'history'] as const) {
    for (const task of recordFolders(project, kind)) {
      const folder = listRunFolders(join(task, 'workspace')).find((each) => isRun(each, id))
      if (folder) return readRun(project, folder)
    }
  }
  return undefined
}

export function requireRun(project: Project, id: string): RunRecord {
  const run = findRun(project, id)
  if (run) return run
  throw new Refusal({
    code: 'unknown_run',
    detail: `there is no run "${id}"`,
    remedy: "Give the run_id of a result. A task's runs are listed by: concorde task show TASK",
  })
}

function isRun(folder: string, id: string): boolean {
  if (folder.endsWith(`/${id}`)) return true
  return readIfPresent(join(folder, 'status.json'))?.includes(`"run_id": "${id}"`) === true
}
