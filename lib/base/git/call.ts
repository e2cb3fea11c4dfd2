/** How the operations in this folder call Git. No file outside this folder imports it. */
import { findPrefix } from '../project/subfolder.ts'
import * as run from './run.ts'

/** The folder to run Git in, alone or with the variables and settings that every call there gets. */
export type Repo = string | { root: string; env?: Record<string, string>; settings?: string[] }

interface CallOptions extends run.GitOptions {
  /** Each is `name=value`, and overrides the user's configuration. Hooks inherit them. */
  settings?: string[]
}

/** Concorde writes LF in a CRLF checkout too, which `core.safecrlf` would refuse. */
export const ANY_LINE_ENDS = 'core.safecrlf=false'

/** Concorde writes its commit messages in UTF-8, whichever encoding the user's editor has. */
export const UTF8_MESSAGE = 'i18n.commitEncoding=UTF-8'

export function rootOf(repo: Repo): string {
  return typeof repo === 'string' ? repo : repo.root
}

/**
 * The project's prefix. The operations here take and give project paths, also where Git's own command
 * has paths from the top. With another Git folder, Git takes the folder that it runs in for the top.
 */
export function prefixOf(repo: Repo): string {
  return typeof repo !== 'string' && repo.env?.GIT_DIR ? '' : findPrefix(rootOf(repo))
}

/** The flag with which a diff leaves out what is outside the project, and gives project paths. */
export function relativeFlag(repo: Repo): string {
  return prefixOf(repo) ? '--relative' : '--no-relative'
}

export function runGit(repo: Repo, args: string[], options?: CallOptions) {
  return run.runGit(...prepareCall(repo, args, options))
}

/** Git's output as text, without its last line end. */
export function git(repo: Repo, args: string[], options?: CallOptions): Promise<string> {
  return run.git(...prepareCall(repo, args, options))
}

/** The fields of an output that was asked for with `-z`. */
export function gitList(repo: Repo, args: string[], options?: CallOptions): Promise<string[]> {
  return run.gitList(...prepareCall(repo, args, options))
}

export async function gitLines(repo: Repo, args: string[], options?: CallOptions) {
  return (await git(repo, args, options)).split('\n').filter(Boolean)
}

/** A pathspec for exactly this path, even if it has a `*` or starts with a colon. */
export function literalPathspec(path: string): string {
  return `:(literal)${path}`
}

/** The input of a command that reads a list with `-z --stdin`. */
export function joinWithNul(items: string[]): string {
  return items.map((item) => `${item}\0`).join('')
}

function prepareCall(repo: Repo, args: string[], { settings = [], ...options }: CallOptions = {}) {
  const place = typeof repo === 'string' ? { root: repo } : repo
  const overrides = [...(place.settings ?? []), ...settings].flatMap((each) => ['-c', each])
  // A full disk is recognised by Git's message, so that must not be translated.
  const keepsHooks = args[0] === 'config' || overrides.some((each) => /^core.hooksPath=/.test(each))
  const env = { LANGUAGE: 'C', ...(!keepsHooks && withoutHooks()), ...place.env, ...options.env }
  return [place.root, overrides.concat(args), { ...options, env }] as const
}

/** Even `git add` and `git update-ref` have hooks, and a hook may run a worker's code. */
function withoutHooks(): Record<string, string> {
  const count = Number(process.env.GIT_CONFIG_COUNT) || 0
  return {
    GIT_CONFIG_COUNT: `${count + 1}`,
    [`GIT_CONFIG_KEY_${count}`]: 'core.hooksPath',
    [`GIT_CONFIG_VALUE_${count}`]: '/dev/null',
  }
}
