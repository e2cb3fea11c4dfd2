import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'
import mapShape, { type AgentCommand, type ModelMap } from '#schemas/model-map'
import { Refusal } from '../errors/refusal.ts'
import { readStoredFile } from '../files/stored.ts'
import type { JsonFile } from '../json/json.ts'
import { parseShaped } from '../json/shape.ts'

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
  const bytes = readStoredFile(file, 'model_map_invalid')
  return bytes && parseShaped(bytes, file, mapShape, 'model_map_invalid')
}

/** The schema has checked the shape of an object here, but its generated type cannot say so. */
export function findModelId(map: ModelMap | undefined, model: string, backend: string) {
  return map?.models[model]?.[backend] as unknown as string | AgentCommand | undefined
}
