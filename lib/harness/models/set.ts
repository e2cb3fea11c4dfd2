import { join } from 'node:path'
import { split } from 'shlex'
import type { AgentCommand, ModelMap } from '#schemas/model-map'
import type { ModelSet } from '#schemas/models-set'
import type { Choice, Reasoning, WorkerSettings } from '#schemas/workers'
import { usageError } from '../../base/errors/refusal.ts'
import { futureRealPath, statIfPresent } from '../../base/files/files.ts'
import { prepareFiles } from '../../base/files/write-together.ts'
import { isObject, JsonFile, prettyJson } from '../../base/json/json.ts'
import { modelMapFile, readModelMap } from '../../base/programs/model-map.ts'
import { WORKERS_FILE } from '../../base/project/file-names.ts'
import { BACKENDS, type BackendName } from '../backends/backends.ts'
import { chooseModel } from './choice.ts'
import { requireLocalModel } from './map.ts'
import { checkRunnable } from './runnable.ts'
import { readSettings, validateSettings } from './settings.ts'

export interface ModelRequest {
  backend: BackendName
  model: string
  id?: string
  reasoning?: Reasoning
  operation?: string
  worker?: string
}

/** Changes one entry of each file and keeps the rest. Both are checked before either is written. */
export function setModel(
  root: string,
  request: ModelRequest,
): { output: ModelSet; warning?: string } {
  const { backend, model, id, operation, worker } = request
  if (worker && !operation) throw usageError('--worker needs --operation', 'Add --operation NAME.')
  if (!/^[\w.-]+$/.test(model)) {
    const remedy = `Give the agent's own id with --id, and a short name of your choice with --model.`
    throw usageError(
      `the model name "${model}" may contain only letters, digits, ".", "_" and "-"`,
      remedy,
    )
  }

  const before = statIfPresent(join(root, WORKERS_FILE)) && readSettings(root).value
  const settings = withChoice(before, request)
  const checked = validateSettings(new JsonFile(WORKERS_FILE, prettyJson(settings), settings))
  chooseModel(checked, { operation, worker: worker ?? 'worker' })

  const files = [
    {
      name: WORKERS_FILE,
      path: join(root, WORKERS_FILE),
      before: before as object | undefined,
      after: settings as object,
    },
  ]
  const map = readModelMap()?.value
  const local = id === undefined ? requireLocalModel(model, backend) : readId(map, request, id)
  const warning = checkRunnable(root, backend, local)
  if (id !== undefined) {
    const models = { ...map?.models, [model]: { ...map?.models[model], [backend]: local } }
    const after = { schema_version: 1, ...map, models }
    files.push({ name: modelMapFile(), path: modelMapFile(), before: map, after })
  }
  const changed = files.filter((file) => prettyJson(file.before) !== prettyJson(file.after))
  // Links are followed, because the model map is often a link into a user's dotfiles.
  const contents = changed.map(({ path, after }) => ({
    path: futureRealPath(path),
    content: prettyJson(after),
  }))
  prepareFiles('/', contents)()
  return { output: { backend, model, written: changed.map(({ name }) => name) }, warning }
}

function withChoice(before: WorkerSettings | undefined, request: ModelRequest): WorkerSettings {
  const { backend, model, reasoning, operation, worker } = request
  const settings: WorkerSettings = structuredClone(before) ?? {
    schema_version: 2,
    enabled_models: {},
  }
  settings.enabled_models[model] ??= {}
  const chosen = (entry?: Choice) => ({ ...entry, backend, model, ...(reasoning && { reasoning }) })
  if (!operation) return { ...settings, default: chosen(settings.default) }

  const own = settings.operations?.[operation] ?? {}
  if (worker) own.workers = { ...own.workers, [worker]: chosen(own.workers?.[worker]) }
  else own.default = chosen(own.default)
  return { ...settings, operations: { ...settings.operations, [operation]: own } }
}

/** A command keeps the other keys of its entry. */
function readId(
  map: ModelMap | undefined,
  { backend, model }: ModelRequest,
  id: string,
): string | AgentCommand {
  if (BACKENDS[backend].agent) return id
  const earlier = map?.models[model]?.[backend]
  return { ...(isObject(earlier) && earlier), argv: splitCommandLine(id) }
}

function splitCommandLine(commandLine: string): string[] {
  try {
    return split(commandLine)
  } catch (error) {
    throw usageError(
      `--id is not a valid command line: ${(error as Error).message}`,
      'Close each quote.',
    )
  }
}
