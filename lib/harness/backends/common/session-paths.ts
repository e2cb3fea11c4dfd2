import { jsonOrUndefined } from '../../../base/json/json.ts'
import type { SandboxPaths } from '../../../kernel/sandbox/paths.ts'

/**
 * Rewrites the paths in a conversation that is stored as lines of JSON. It is kept with the project's
 * paths, and each round has another copy. The provider signs a model's `thinking`, so that stays as it is.
 */
export function rewriteSession(
  session: string,
  paths: SandboxPaths,
  direction: 'toInside' | 'toOutside',
): string {
  if (!paths.prefix) return session
  function rewrite(this: { type?: unknown }, key: string, value: unknown) {
    const isSigned = key === 'thinking' || this.type === 'reasoning'
    return typeof value === 'string' && !isSigned ? paths[direction](value) : value
  }
  return session.replace(/^[^\n]+/gm, (line) => {
    const entry = jsonOrUndefined(line)
    return entry === undefined ? line : JSON.stringify(entry, rewrite)
  })
}
