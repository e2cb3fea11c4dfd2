import type { BackendName } from '#schemas/workers'
import type { Backend } from './backend.ts'
import { claude } from './claude/claude.ts'
import { command } from './command.ts'
import { pi } from './pi/pi.ts'

export const BACKENDS: Record<BackendName, Backend> = { claude, command, pi }
