import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'
import mapShape, { type ModelIds } from '#schemas/model-map'
import type { BackendName } from '#schemas/workers'
import { Refusal } from '../../base/errors.ts'
import { readIfPresent } from '../../base/files.ts'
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

/** How this machine reaches a project model on one backend. The name itself is never a fallback. */
export function localModel<Name extends BackendName>(
  model: string,
  backend: Name,
): NonNullable<ModelIds[Name]> {
  const file = modelMapFile()
  const entry = { [model]: { [backend]: PLACEHOLDERS[backend] } }
  const bytes = readIfPresent(file)
  if (!bytes) {
    throw new Refusal({
      code: 'model_map_missing',
      reason: 'environment',
      detail: 'this machine has no model map',
      remedy: `Write it, for example: ${JSON.stringify({ schema_version: 1, models: entry })}`,
      location: { path: file },
    })
  }
  const map = parseShaped(bytes, file, mapShape, 'model_map_invalid')
  const local = map.value.models[model]?.[backend]
  if (local) return local
  throw map.refusal(
    'model_unmapped',
    ['models', model],
    `the map does not say how to reach "${model}" on the backend ${backend}`,
    `Add under "models": ${JSON.stringify(entry).slice(1, -1)}`,
  )
}
