/**
 * Claude Code runs this before each use of a file tool. No rule allows a write, so only an explicit
 * "allow" from here does: a hook that is missing, crashes or times out lets nothing through.
 */
import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { type Boundary, Levels } from '../../../base/ownership/levels.ts'
import { explainRefusal } from '../common/explain-refusal.ts'

export interface HookPolicy {
  /** As the agent sees it. */
  root: string
  prefix: string
  boundary: Boundary
}

const { root, prefix, boundary }: HookPolicy = JSON.parse(
  readFileSync(process.argv[2] ?? '', 'utf8'),
)
const {
  hook_event_name: event,
  cwd,
  tool_name: tool,
  tool_input: input,
} = JSON.parse(readFileSync(0, 'utf8'))
const use = tool === 'Read' ? 'read' : 'write'
// Shell commands are always allowed: they run in the shell's sandbox, and nobody could answer a
// prompt.
const reason =
  tool === 'Bash'
    ? undefined
    : explainRefusal(
        new Levels(boundary),
        root,
        use,
        resolve(cwd, input.file_path ?? input.notebook_path),
        prefix,
      )

// Claude Code asks a second time about names that it protects, such as `.npmrc`.
const decision =
  event === 'PermissionRequest'
    ? { decision: { behavior: reason ? 'deny' : 'allow', message: reason } }
    : { permissionDecision: reason ? 'deny' : 'allow', permissionDecisionReason: reason }
if (reason || use === 'write') {
  process.stdout.write(
    JSON.stringify({ hookSpecificOutput: { hookEventName: event, ...decision } }),
  )
}
