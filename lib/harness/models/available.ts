import type { Offers } from '#schemas/models-reply'
import { readModelMap } from '../../base/programs/model-map.ts'
import { asText, section, table } from '../../cli/text/layout.ts'
import { BACKEND_NAMES, BACKENDS, type BackendName } from '../backends/backends.ts'

export const LISTING_BACKENDS = BACKEND_NAMES.filter((name) => BACKENDS[name].listModels)

/**
 * Lists the agent's models with their names in the model map, and the map's ids that the agent does
 * not offer.
 */
export async function listAvailableModels(backend: BackendName): Promise<Offers> {
  const { ids = [], isComplete = false } = (await BACKENDS[backend].listModels?.()) ?? {}
  const mapped = Object.entries(readModelMap()?.value.models ?? {}).flatMap(
    ([name, { [backend]: id }]) => (typeof id === 'string' ? { name, id } : []),
  )
  const namesOf = (wanted: string) =>
    mapped.filter(({ id }) => id === wanted).map(({ name }) => name)
  const unlisted = mapped.filter(({ id }) => !ids.includes(id))
  const offered = new Set(isComplete ? ids : [...ids, ...unlisted.map(({ id }) => id)])
  return {
    backend,
    models: [...offered].map((id) => ({ id, names: namesOf(id) })),
    stale: isComplete ? unlisted : [],
  }
}

export function availableModelsText({ backend, models, stale }: Offers): string {
  const rows = models.map(({ id, names }) => [id, names.join(', ')])
  return asText([
    ...(rows.length > 0
      ? table([['LOCAL ID', 'NAMES IN THE MAP'], ...rows])
      : [`${backend} is not logged in for any model.`]),
    ...section(
      `In the map, but not offered by ${backend}:`,
      stale.map(({ name, id }) => `${name}: ${id}`),
    ),
  ])
}
