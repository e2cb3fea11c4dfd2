import { join } from 'node:path'
import optionsShape from '#schemas/task-run-options'
import type { TraceTree } from '#schemas/trace-tree'
import { readRecord, unlessDamaged } from '../../base/files/stored.ts'
import { TASK_RUN_OPTIONS } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { findRun } from '../records/runs.ts'
import { readTree } from './tree.ts'

/** The run that proposed a task's Modules. It ran before the task was open, so the task's trace lacks it. */
export function readProposal(project: Project, taskFolder: string): TraceTree | undefined {
  const id = readRecord(join(taskFolder, TASK_RUN_OPTIONS), optionsShape)?.proposal
  const run = id ? unlessDamaged(() => findRun(project, id)) : undefined
  return run && readTree(project, run.folder)
}
