/** The flags that last: a later `task run` of the same task need not repeat them. */
import { join } from 'node:path'
import optionsShape, { type TaskRunOptions } from '#schemas/task-run-options'
import { replaceJson } from '../../base/files/files.ts'
import { readRecord } from '../../base/files/stored.ts'
import { TASK_RUN_OPTIONS } from '../../base/project/file-names.ts'
import type { Request } from './request.ts'

export function readOptions(taskFolder: string): TaskRunOptions {
  return readRecord(join(taskFolder, TASK_RUN_OPTIONS), optionsShape) ?? {}
}

export function saveOptions(taskFolder: string, request: Request, proposal?: string): void {
  const earlier = readOptions(taskFolder)
  const choose = (on: boolean, off: boolean) => (on || off ? on : undefined)
  const options: TaskRunOptions = {
    specify: choose(request.specify, request['no-specify']) ?? earlier.specify,
    review: choose(request.review, request['no-review']) ?? earlier.review,
    rounds: request.rounds ?? earlier.rounds,
    budget_usd: request.budget ?? earlier.budget_usd,
    proposal: proposal ?? earlier.proposal,
    declared: earlier.declared,
  }
  replaceJson(join(taskFolder, TASK_RUN_OPTIONS), options)
}

export function saveDeclared(taskFolder: string, declared: TaskRunOptions['declared']): void {
  replaceJson(join(taskFolder, TASK_RUN_OPTIONS), { ...readOptions(taskFolder), declared })
}
