import type { BackendName } from '#schemas/workers'
import { type Backend, backendMissing } from './backend.ts'
import { claude } from './claude/claude.ts'
import { command } from './command.ts'

const pi: Backend = () => {
  throw backendMissing(
    'the worker is set to run on pi, the default, and this Concorde has no backend for pi',
    'Add "backend": "claude" or "backend": "command" to its entry in .concorde/workers.json.',
  )
}

export const BACKENDS: Record<BackendName, Backend> = { claude, command, pi }
