import type { RunResult } from '#schemas/run-result'
import { Refusal } from '../../base/errors/refusal.ts'
import { isWithin } from '../../base/files/paths.ts'
import { findRun, resultIn } from '../../kernel/records/runs.ts'
import type { Run } from './run.ts'

/** An earlier run that this one builds on. */
export interface EarlierRun extends RunResult {
  folder: string
}

export function loadInputRun({ project, binding }: Run, id: string): EarlierRun {
  const refuse = (fault: string) =>
    new Refusal({
      code: 'input_not_admissible',
      detail: `--input ${id} ${fault}`,
      remedy: binding
        ? `Name an ok run of this workspace. They are listed by: concorde task show ${binding.workspace}`
        : 'Name an ok run that was made outside any task. They are listed by: concorde trace list --unbound',
    })
  const found = findRun(project, id)
  if (!found) throw refuse('names no run')
  const result = resultIn(found.folder)
  if (result?.status !== 'ok') {
    throw refuse(`is ${found.status}, and only an ok run has an output to build on`)
  }
  // Compared by folder, because a closed task may have had the same name.
  if (binding ? isWithin(found.folder, binding.traces) : result.workspace === null) {
    return { ...result, folder: found.folder }
  }
  throw refuse(
    result.workspace ? `is a run of the task ${result.workspace}` : 'is a run outside any task',
  )
}
