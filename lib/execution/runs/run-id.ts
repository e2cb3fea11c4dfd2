import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { newRunId } from '../../base/project/state-folders.ts'
import { findRun, isRunId } from '../../kernel/records/runs.ts'
import type { RunRequest } from './parameters.ts'

/** Makes a new id, or takes the one from --run-id if no run has used it. */
export function chooseRunId({ context: { project }, name, input }: RunRequest): string {
  const id = input['run-id']
  if (id === undefined) return newRunId(name)
  if (!isRunId(id)) {
    throw usageError(`"${id}" is not a run id`, `Use an id of this form: ${newRunId(name)}`)
  }
  if (!findRun(project, id)) return id
  throw new Refusal({
    code: 'run_exists',
    detail: `the run ${id} already exists`,
    remedy: `Wait for its result with: concorde task wait --run ${id}`,
  })
}
