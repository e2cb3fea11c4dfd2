/** Where this process's secrets come from. Adding to it reads nothing, so every command can afford it. */
import { shareInProcess } from '../memory/shared.ts'
import type { Project } from '../project/project.ts'
import type { Secret, Secrets } from './secrets.ts'

interface SecretSource {
  /** What Git ignores in the worktree, if that has been listed already. */
  ignored?: Iterable<string>
  /** They are kept when the worktree is removed, because its task's log is committed after that. */
  secrets?: Secret[]
  isRead: boolean
}

interface Scope {
  primary?: string
  worktrees: Map<string, SecretSource>
  /** The values that Concorde has handed to a program. */
  handed: Secret[]
  /** Whether the primary branch holds a value. */
  committed: Map<string, boolean>
  /** Built from all of the above when first needed. */
  known?: Secrets
}

export const scope = shareInProcess<Scope>('secrets', () => ({
  worktrees: new Map(),
  handed: [],
  committed: new Map(),
}))

export function includeProject({ root, primary }: Project): void {
  scope.primary = primary
  includeWorktree(root)
  includeWorktree(primary)
}

/** With `ignored`, a fresh list of its ignored entries, the worktree is read again without asking Git. */
export function includeWorktree(root: string, ignored?: Iterable<string>): void {
  const source = scope.worktrees.get(root)
  if (source && !ignored) return
  scope.worktrees.set(root, { ...source, ignored, isRead: false })
  scope.known = undefined
}

/** For a process that runs one command after another, while the project changes. */
export function expireSecrets(): void {
  for (const source of scope.worktrees.values()) {
    Object.assign(source, { ignored: undefined, isRead: false })
  }
  scope.committed.clear()
  scope.known = undefined
}
