import { didYouMean } from '../../base/errors/suggest.ts'
import { BACKENDS, type BackendName } from '../backends/backends.ts'
import {
  entriesFor,
  listAllWorkers,
  type Settings,
  type SettingsEntry,
  type WorkerId,
} from './settings.ts'

const DEFAULT_BACKEND: BackendName = 'pi'

export interface ModelChoice {
  backend: BackendName
  /** The project's name for the model. */
  model: string
  /** Null leaves it to the agent. */
  reasoning: string | null
}

/**
 * Chooses one worker's backend, model and reasoning level. Refuses if any worker's level is
 * invalid.
 */
export function chooseModel(settings: Settings, workerId: WorkerId): ModelChoice {
  for (const each of [workerId, ...listAllWorkers()]) requireKnownLevel(settings, each)
  const { backend, model, reasoning } = resolveChoice(settings, workerId)
  if (model !== undefined) return { backend, model, reasoning: reasoning ?? null }
  const [enabled] = Object.keys(settings.value.enabled_models)
  throw settings.refusal(
    'model_unresolved',
    ['default'],
    `no entry names a model for ${workerId.operation ? `${workerId.worker} of ${workerId.operation}` : 'this worker'}`,
    `Give the default a model, such as: "default": {"model": "${enabled}"}`,
  )
}

/** The settings that apply to a worker, and the entry that set each one. */
export function resolveChoice(settings: Settings, workerId: WorkerId) {
  const entries = entriesFor(settings, workerId)
  const ofBackend = entries.find(({ choice }) => choice.backend)
  const chooser = entries.findIndex(({ choice }) => choice.model)
  const model = entries[chooser]?.choice.model

  // A model's own level ranks just below the entry that chose the model.
  const own: SettingsEntry[] = model
    ? [{ field: ['enabled_models', model], choice: settings.value.enabled_models[model] ?? {} }]
    : []
  const ofLevel = entries
    .toSpliced(chooser + 1, 0, ...own)
    .find(({ choice }) => choice.reasoning !== undefined)
  return {
    // `validateSettings` has checked the name.
    backend: (ofBackend?.choice.backend ?? DEFAULT_BACKEND) as BackendName,
    model,
    reasoning: ofLevel?.choice.reasoning,
    chosenBy: {
      backend: ofBackend?.field,
      model: entries[chooser]?.field,
      reasoning: ofLevel?.field,
    },
  }
}

function requireKnownLevel(settings: Settings, workerId: WorkerId): void {
  const { backend, reasoning, chosenBy } = resolveChoice(settings, workerId)
  const { levels } = BACKENDS[backend]
  if (reasoning === undefined || levels.includes(reasoning)) return
  throw settings.refusal(
    'config_invalid',
    [...(chosenBy.reasoning ?? []), 'reasoning'],
    `the backend ${backend} has no reasoning level "${reasoning}"`,
    `${didYouMean(reasoning, levels)}Its levels are: ${levels.join(', ')}.`,
  )
}
