import { dirname, join, resolve } from 'node:path'
import type { Binding } from '#schemas/binding'
import { Refusal } from '../../base/errors/refusal.ts'
import { futureRealPath, listIfPresent } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'
import { stateFolder } from '../../base/project/state-folders.ts'
import type { RunRequest } from './parameters.ts'

/** The run's final folder. Until it has its workspace, a run is kept in `.concorde/lobby/`. */
export function chooseRunFolder(
  { context: { project }, input }: RunRequest,
  id: string,
  binding?: Binding,
): string {
  const runs = binding ? join(binding.traces, 'runs') : stateFolder(project, 'unbound')
  if (input['trace-at'] === undefined) return join(runs, id)
  const folder = futureRealPath(resolve(input['trace-at']))
  const isInside = binding && isWithin(dirname(folder), binding.traces)
  if (isInside && listIfPresent(folder).length === 0) return folder
  throw new Refusal({
    code: 'invalid_input',
    detail: `--trace-at names ${folder}, which ${isInside ? 'is not empty' : "is not in the workspace's folder"}`,
    remedy: binding
      ? `Name a new folder in ${binding.traces}.`
      : 'Leave out --trace-at when you run outside a task.',
  })
}
