import settingsShape, { type Choice, type Limits, type WorkerSettings } from '#schemas/workers'
import workersOfOperation from '../../../share/operations.json'
import { Refusal } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import { readSettingsFile } from '../../base/files/stored.ts'
import { type Field, fieldName, type JsonFile } from '../../base/json/json.ts'
import { WORKERS_FILE } from '../../base/project/file-names.ts'
import { BACKEND_NAMES, isBackendName } from '../backends/backends.ts'

/** The worker ids of each Operation, which the build gathers from their declarations. */
export const OPERATIONS = new Map<string, string[]>(Object.entries(workersOfOperation))

const DEFAULT_LIMITS: Required<Limits> = {
  timeout_seconds: 1800,
  max_turns: 200,
  max_budget_usd: null,
  rounds: 3,
  task_rounds: 12,
  task_budget_usd: 25,
  retries: 5,
  retry_delay_seconds: 15,
  max_wait_seconds: 900,
}

export type Settings = JsonFile<WorkerSettings>

/** One worker of one Operation. Without an Operation, only the project's default applies. */
export interface WorkerId {
  operation?: string
  worker: string
}

export interface SettingsEntry {
  field: Field
  choice: Choice
}

/** Reads and validates the worktree's .concorde/workers.json. */
export function readSettings(root: string): Settings {
  const file = readSettingsFile(root, WORKERS_FILE, settingsShape, 'config_invalid')
  if (!file) {
    throw new Refusal({
      code: 'config_missing',
      detail: 'the file is missing, so no model is chosen for the workers',
      remedy:
        'Choose a model, for example with: concorde models set --backend claude --model sonnet --id sonnet. Then commit .concorde/workers.json.',
      location: { path: WORKERS_FILE },
    })
  }
  return validateSettings(file)
}

export function validateSettings(settings: Settings): Settings {
  for (const [operation, { workers = {} }] of Object.entries(settings.value.operations ?? {})) {
    const field = ['operations', operation]
    requireKnown(settings, field, 'Operation', [...OPERATIONS.keys()])
    for (const worker of Object.keys(workers)) {
      requireKnown(
        settings,
        [...field, 'workers', worker],
        'worker',
        OPERATIONS.get(operation) ?? [],
      )
    }
  }
  for (const entry of listAllWorkers().flatMap((workerId) => entriesFor(settings, workerId))) {
    requireEnabled(settings, entry)
    requireKnownBackend(settings, entry)
  }
  return settings
}

export function limitsOf({ value }: Settings): Required<Limits> {
  return { ...DEFAULT_LIMITS, ...value.limits }
}

/** For work that may need no worker, and so no such file. */
export function readLimits(root: string): Required<Limits> {
  const file = readSettingsFile(root, WORKERS_FILE, settingsShape, 'config_invalid')
  return file ? limitsOf(file) : DEFAULT_LIMITS
}

export function listAllWorkers(): Required<WorkerId>[] {
  return [...OPERATIONS].flatMap(([operation, workers]) =>
    workers.map((worker) => ({ operation, worker })),
  )
}

/** The entries that apply to a worker, the most specific first. */
export function entriesFor(
  { value }: Settings,
  { operation = '', worker }: WorkerId,
): SettingsEntry[] {
  const own = value.operations?.[operation]
  const candidates: [Field, Choice | undefined][] = [
    [['operations', operation, 'workers', worker], own?.workers?.[worker]],
    [['operations', operation, 'default'], own?.default],
    [['default'], value.default],
  ]
  return candidates.flatMap(([field, choice]) => (choice ? [{ field, choice }] : []))
}

function requireKnown(settings: Settings, field: Field, noun: string, known: string[]): void {
  const name = String(field.at(-1))
  if (known.includes(name)) return
  const remedy = `${didYouMean(name, known)}Valid names are: ${known.join(', ')}.`
  throw settings.refusal('config_invalid', field, `there is no ${noun} "${name}"`, remedy)
}

function requireKnownBackend(settings: Settings, { field, choice: { backend } }: SettingsEntry) {
  if (backend === undefined || isBackendName(backend)) return
  throw settings.refusal(
    'config_invalid',
    [...field, 'backend'],
    `there is no backend "${backend}"`,
    `${didYouMean(backend, BACKEND_NAMES)}The backends are: ${BACKEND_NAMES.join(', ')}.`,
  )
}

function requireEnabled(settings: Settings, { field, choice: { model } }: SettingsEntry): void {
  const enabled = Object.keys(settings.value.enabled_models)
  if (model === undefined || enabled.includes(model)) return
  throw settings.refusal(
    'model_not_enabled',
    [...field, 'model'],
    `${fieldName(field)} names the model "${model}", which enabled_models does not list`,
    `${didYouMean(model, enabled)}Add "${model}": {} to enabled_models, or name one of: ${enabled.join(', ')}.`,
  )
}
