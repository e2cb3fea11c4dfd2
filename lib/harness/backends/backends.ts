import * as found from '#backends'
import type { AgentCommand } from '#schemas/model-map'
import type { Backend } from './common/backend.ts'

export type BackendName = keyof typeof found

/** The build finds these by their files. A backend gets only an id of its placeholder's type. */
export const BACKENDS: Record<BackendName, Backend<string | AgentCommand>> = { ...found }

export const BACKEND_NAMES = Object.keys(BACKENDS) as BackendName[]

export function isBackendName(name: string): name is BackendName {
  return Object.hasOwn(BACKENDS, name)
}
