import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'
import mapShape, { type ModelIds, type ModelMap } from '#schemas/model-map'
import type { BackendName } from '#schemas/workers'
import { Refusal } from '../../base/errors.ts'
import { readIfPresent } from '../../base/files.ts'
import type { JsonFile } from '../../base/json.ts'
import { parseShaped } from '../../base/shape.ts'

const PLACEHOLDERS: Required<ModelIds> = {
  pi: 'PROVIDER/MODEL',
  claude: 'MODEL',
  command: { argv: ['PROGRAM'] },
}

export function modelMapFile(): string {
  const { CONCORDE_MODEL_MAP: named, XDG_CONFIG_HOME: configHome } = process.env
  if (!named) return join(configHome || join(homedir(), '.config'), 'concorde', 'models.json')
  if (isAbsolute(named)) return named
  throw new Refusal({
    code: 'model_map_invalid',
    detail: `CONCORDE_MODEL_MAP must be an absolute path, but is "${named}"`,
    remedy: 'Give the whole path, which then means the same in every worktree.',
  })
}

export function readModelMap(): JsonFile<ModelMap> | undefined {
  const file = modelMapFile()
  const bytes = readIfPresent(file)
  return bytes && parseShaped(bytes, file, mapShape, 'model_map_invalid')
}

/** How this machine reaches a project model on one backend. The name itself is never a fallback. */
export function localModel<Name extends BackendName>(
  model: string,
  backend: Name,
): NonNullable<ModelIds[Name]> {
  const entry = { [model]: { [backend]: PLACEHOLDERS[backend] } }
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
    `the map does not say how to reach "${model}" on the backend ${backend}`,
    `Add under "models": ${JSON.stringify(entry).slice(1, -1)}`,
  )
}
