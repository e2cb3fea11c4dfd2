import type { BackendName } from '#schemas/workers'
import { Refusal } from '../../base/errors/refusal.ts'
import { modelMapFile, readModelMap } from '../../base/programs/model-map.ts'
import { BACKENDS, type IdOn } from '../backends/backends.ts'

/**
 * Looks up the model's id for a backend in this machine's model map. The project's name for it is
 * never used as the id.
 */
export function requireLocalModel<Name extends BackendName>(
  model: string,
  backend: Name,
): IdOn<Name> {
  const entry = { [model]: { [backend]: BACKENDS[backend].placeholderId } }
  const map = readModelMap()
  if (!map) {
    throw new Refusal({
      code: 'model_map_missing',
      reason: 'environment',
      detail: 'this machine has no model map',
      remedy: `Write it with: concorde models set --backend ${backend} --model ${model} --id LOCAL_ID, or by hand: ${JSON.stringify({ schema_version: 1, models: entry })}`,
      location: { path: modelMapFile() },
    })
  }
  const local = map.value.models[model]?.[backend]
  if (local) return local
  throw map.refusal(
    'model_unmapped',
    ['models', model],
    `the model map has no id for "${model}" on the backend ${backend}`,
    `Add under "models": ${JSON.stringify(entry).slice(1, -1)}`,
  )
}
