import type { AgentCommand, ModelMap } from '#schemas/model-map'
import { Refusal } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import type { JsonFile } from '../../base/json/json.ts'
import { findModelId, modelMapFile, readModelMap } from '../../base/programs/model-map.ts'
import { BACKEND_NAMES, BACKENDS, type BackendName, isBackendName } from '../backends/backends.ts'

/**
 * Looks up the model's id for a backend in this machine's model map. The project's name for it is
 * never used as the id.
 */
export function requireLocalModel(model: string, backend: BackendName): string | AgentCommand {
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
  for (const name of Object.keys(map.value.models)) requireKnownBackends(map, name)
  const local = findModelId(map.value, model, backend)
  if (local) return local
  throw map.refusal(
    'model_unmapped',
    ['models', model],
    `the model map has no id for "${model}" on the backend ${backend}`,
    `Add under "models": ${JSON.stringify(entry).slice(1, -1)}`,
  )
}

/** The schema cannot check this, since it names no backend. */
function requireKnownBackends(map: JsonFile<ModelMap>, model: string): void {
  const { network, ...ids } = map.value.models[model] ?? {}
  for (const [key, id] of Object.entries(ids)) {
    const refuse = (detail: string, remedy: string) =>
      map.refusal('model_map_invalid', ['models', model, key], detail, remedy)
    if (!isBackendName(key)) {
      const keys = [...BACKEND_NAMES, 'network']
      const remedy = `${didYouMean(key, keys)}The keys there are: ${keys.join(', ')}.`
      throw refuse(`the model "${model}" has the unknown key "${key}"`, remedy)
    }
    const { placeholderId } = BACKENDS[key]
    if (typeof id === typeof placeholderId) continue
    const remedy = `Write "${key}": ${JSON.stringify(placeholderId)}`
    throw refuse(`"${key}" of the model "${model}" has the wrong form`, remedy)
  }
}
