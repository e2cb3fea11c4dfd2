import type { BackendName } from '#schemas/workers'
import { didYouMean } from '../../base/errors/suggest.ts'
import { BACKENDS } from '../backends/backends.ts'
import { allSeats, type Entry, entriesFor, type Seat, type Settings } from './settings.ts'

const DEFAULT_BACKEND: BackendName = 'pi'

export interface ModelChoice {
  backend: BackendName
  /** The project's name for the model. */
  model: string
  /** Null leaves it to the agent. */
  reasoning: string | null
}

/** The backend, model and level of one worker, once the levels of all workers prove usable. */
export function chooseModel(settings: Settings, seat: Seat): ModelChoice {
  for (const each of [seat, ...allSeats()]) requireKnownLevel(settings, each)
  const { backend, model, reasoning } = resolveChoice(settings, seat)
  if (model !== undefined) return { backend, model, reasoning: reasoning ?? null }
  const [enabled] = Object.keys(settings.value.enabled_models)
  throw settings.refusal(
    'model_unresolved',
    ['default'],
    `no entry names a model for ${seat.operation ? `${seat.worker} of ${seat.operation}` : 'this worker'}`,
    `Give the default a model, such as: "default": {"model": "${enabled}"}`,
  )
}

/** What applies to a seat, and the entry that set each field. */
export function resolveChoice(settings: Settings, seat: Seat) {
  const entries = entriesFor(settings, seat)
  const ofBackend = entries.find(({ choice }) => choice.backend)
  const chooser = entries.findIndex(({ choice }) => choice.model)
  const model = entries[chooser]?.choice.model

  // A model's own level ranks just below the entry that chose the model.
  const own: Entry[] = model
    ? [{ field: ['enabled_models', model], choice: settings.value.enabled_models[model] ?? {} }]
    : []
  const ofLevel = entries
    .toSpliced(chooser + 1, 0, ...own)
    .find(({ choice }) => choice.reasoning !== undefined)
  return {
    backend: ofBackend?.choice.backend ?? DEFAULT_BACKEND,
    model,
    reasoning: ofLevel?.choice.reasoning,
    chosenBy: {
      backend: ofBackend?.field,
      model: entries[chooser]?.field,
      reasoning: ofLevel?.field,
    },
  }
}

function requireKnownLevel(settings: Settings, seat: Seat): void {
  const { backend, reasoning, chosenBy } = resolveChoice(settings, seat)
  const { levels } = BACKENDS[backend]
  if (reasoning === undefined || levels.includes(reasoning)) return
  throw settings.refusal(
    'config_invalid',
    [...(chosenBy.reasoning ?? []), 'reasoning'],
    `the backend ${backend} has no reasoning level "${reasoning}"`,
    `${didYouMean(reasoning, levels)}Its levels are: ${levels.join(', ')}.`,
  )
}
