import type { ModelIds } from '#schemas/model-map'
import type { BackendName } from '#schemas/workers'
import { claude } from './claude/claude.ts'
import { command } from './command/command.ts'
import type { Backend } from './common/backend.ts'
import { pi } from './pi/pi.ts'

export type IdOn<Name extends BackendName> = NonNullable<ModelIds[Name]>

/**
 * The type check fails unless this table, schemas/workers.json and schemas/model-map.json list the
 * same backends.
 */
export const BACKENDS: { [Name in BackendName]: Backend<IdOn<Name>> } = { pi, claude, command }

export const BACKEND_NAMES = Object.keys(BACKENDS) as BackendName[]
