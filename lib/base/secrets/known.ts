/**
 * The secrets that Concorde knows, and their redaction. Whatever stores text, shows it to a worker or
 * commits it calls this. They are looked for at the first call, so other commands pay nothing.
 */

import { existsSync } from 'node:fs'
import { unlessDamaged } from '../files/stored.ts'
import { listIgnoredEntries } from '../git/list-files.ts'
import { isTextCommitted } from '../git/search.ts'
import { includeWorktree, scope } from './scope.ts'
import { type Secret, Secrets } from './secrets.ts'
import { readEnvironmentSecrets, readWorktreeSecrets } from './sources.ts'

/** A copy of a text or a JSON value with `[redacted]` for each known secret. */
export function redact<Value>(value: Value): Value {
  return knownSecrets().redact(value)
}

export function knownSecrets(): Secrets {
  if (scope.known) return scope.known
  for (const [root, source] of scope.worktrees) {
    if (source.isRead || !existsSync(root)) continue
    Object.assign(source, { secrets: readWorktreeSecrets(root, source.ignored), isRead: true })
  }
  scope.known = collectSecrets()
  return scope.known
}

/** Has Git list the ignored files now, side by side with other work, so that `redact` need not wait for it. */
export async function prefetchSecrets(): Promise<void> {
  const unlisted = [...scope.worktrees].filter(([, { isRead, ignored }]) => !isRead && !ignored)
  const list = async (root: string) => includeWorktree(root, await listIgnoredEntries(root))
  await Promise.allSettled(unlisted.map(([root]) => list(root)))
}

/** Like `redact`, but it searches no worktree. A command that has run a program has done that already. */
export function redactWithoutSearch<Value>(value: Value): Value {
  return (scope.known ?? collectSecrets()).redact(value)
}

/** Adds values that Concorde hands to a program. */
export function addSecrets(secrets: Secret[]): void {
  scope.handed.push(...secrets)
  scope.known = undefined
}

function collectSecrets(): Secrets {
  const inWorktrees = [...scope.worktrees.values()].flatMap(({ secrets = [] }) => secrets)
  return new Secrets([...inWorktrees, ...readEnvironmentSecrets(), ...scope.handed], isCommitted)
}

/**
 * A value on the primary branch, as in .env.example, is public. A task's own commits prove nothing,
 * and neither do the logs and Issues in which an earlier release may have leaked it.
 */
function isCommitted(value: string): boolean {
  const { primary, committed } = scope
  if (!primary) return false
  if (!committed.has(value)) {
    // Git searches line by line.
    const lines = value.split(/\r?\n/).filter(Boolean)
    const isFound = (line: string) => isTextCommitted(primary, line, { except: '.concorde' })
    committed.set(value, unlessDamaged(() => lines.every(isFound)) ?? false)
  }
  return committed.get(value) === true
}
