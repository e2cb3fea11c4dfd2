/**
 * A hook may run code that a worker wrote. So Git gets a folder of scripts that stand in for the user's
 * hooks, and each starts its hook in a sandbox. Git itself stays outside, where it can sign and filter.
 */

import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { basename, delimiter, dirname, join } from 'node:path'
import { isFile, mayAccess, readIfPresent, replaceFile } from '../files/files.ts'
import { type InnerProgram, installedFile } from '../installation/installation.ts'
import { findNode, findProgram } from '../process/search-path.ts'
import { findOwnGitFolder } from '../project/git-folders.ts'
import type { Project } from '../project/project.ts'
import { type Outsider, readOutsiders } from '../project/sandbox-settings.ts'
import { findTop } from '../project/subfolder.ts'
import { shellCommand } from '../text/text.ts'

export const HOOK_RUNNER: InnerProgram = {
  source: 'lib/kernel/hooks/main.ts',
  bundle: 'dist/lib/git-hook.cjs',
  sharesPackages: true,
}

const SANDBOXED_HOOKS: Outsider[] = [
  ...(['pre-commit', 'pre-merge-commit', 'prepare-commit-msg', 'commit-msg', 'pre-push'] as const),
]

/** These exist for their effects on the machine or the repository, which a sandbox would throw away. */
export const UNSANDBOXED_HOOKS: Outsider[] = [
  ...(['post-commit', 'post-rewrite', 'post-checkout', 'post-merge', 'pre-auto-gc'] as const),
  ...(['reference-transaction', 'post-index-change'] as const),
]

/** What `git lfs install` writes. It runs none of the project's code. */
const LFS_HOOK = /^(?:#!.*\n)?(?:command -v git-lfs .*; \}\n)?git lfs [\w-]+ "\$@"\s*$/

/** Concorde confines the code that it runs, and a sandbox inside another could not start. */
const CONCORDE_LINE = /^\s*(?:#.*|set -\w+|(?:exec )?concorde [\w =,./@:-]*)?\s*$/

export interface StandIns {
  /** The value for `core.hooksPath`. */
  folder: string
  /** The user's hooks that do not run, because they are not allowed outside the sandbox. */
  skipped: Outsider[]
}

/** `hooksFolder` has the user's own hooks. */
export function writeStandIns(project: Project, hooksFolder: string): StandIns {
  const hooks = [...SANDBOXED_HOOKS, ...UNSANDBOXED_HOOKS].flatMap((name) => {
    const file = join(hooksFolder, name)
    const text = readHookScript(file)
    return text === undefined ? [] : { name, file, text }
  })
  const outside = hooks.length > 0 ? readOutsiders(project) : []
  const scripts = new Map<string, string>()
  for (const { name, file, text } of hooks) {
    if (outside.includes(name) || outside.includes('hooks'))
      scripts.set(name, runOutside(project, file))
    else if (LFS_HOOK.test(text)) scripts.set(name, `exec git lfs ${name} "$@"`)
    else if (runsOnlyConcorde(text)) scripts.set(name, runConcorde(file))
    else if (SANDBOXED_HOOKS.includes(name)) scripts.set(name, runInSandbox(project, file, text))
  }
  const skipped = hooks.map(({ name }) => name).filter((name) => !scripts.has(name))
  return { folder: scripts.size > 0 ? writeScripts(project, scripts) : '/dev/null', skipped }
}

/** The text that the hook at `file` runs. Undefined if it would run nothing. */
export function readHookScript(file: string): string | undefined {
  if (!isFile(file) || !mayAccess(file, 'run')) return undefined
  const script = findScript(file)
  if (!isFile(script)) return undefined
  return mayAccess(script, 'read') ? readIfPresent(script)?.toString() : ''
}

function findScript(file: string): string {
  return isHuskyFolder(dirname(file)) ? join(dirname(file), '..', basename(file)) : file
}

/** Husky has a stub for every hook there, which runs the script of that name in the folder above. */
export function isHuskyFolder(folder: string): boolean {
  return basename(folder) === '_' && isFile(join(folder, 'h'))
}

function runOutside({ root, primary }: Project, file: string): string {
  const checkouts =
    root === primary ? [] : [...new Set([root, findTop(root), primary, findTop(primary)])]
  const tools = checkouts.map((each) => join(each, 'node_modules/.bin') + delimiter)
  return [
    restoreHooksPath(file),
    `export PATH=${shellCommand([tools.join('')])}"$PATH"`,
    `exec ${shellCommand([file])} "$@"`,
  ].join('\n')
}

function runsOnlyConcorde(text: string): boolean {
  return /concorde /.test(text) && text.split('\n').every((line) => CONCORDE_LINE.test(line))
}

/** Without Husky's stub, which would look for `concorde` in the worktree's packages first. */
function runConcorde(file: string): string {
  const flags = isHuskyFolder(dirname(file)) ? ['-e'] : []
  return `${restoreHooksPath(file)}\nexec ${shellCommand(['sh', ...flags, findScript(file)])}`
}

/** A hook manager asks Git where the hooks are, and must not rewrite the stand-ins. */
function restoreHooksPath(file: string): string {
  const setting = `'core.hooksPath=${dirname(file).replaceAll("'", "'\\''")}'`
  return `export GIT_CONFIG_PARAMETERS="\${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }"${shellCommand([setting])}`
}

function runInSandbox({ root, gitFolder }: Project, file: string, text: string): string {
  const runner = `${shellCommand([findNode(), installedFile(HOOK_RUNNER.bundle), root, file])} "$@"`
  const usesLfs = () => /\bgit[ -]lfs\b/.test(text) || existsSync(join(gitFolder, 'lfs/objects'))
  if (basename(file) !== 'pre-push' || !usesLfs() || !findProgram('git-lfs'))
    return `exec ${runner}`
  // The upload needs the network and the user's login, so it follows outside.
  const withRefs = (command: string) => `printf '%s\\n' "$refs" | ${command}`
  return `refs=$(cat)\n${withRefs(runner)} &&\n${withRefs('git lfs pre-push "$@"')}`
}

/**
 * In the Git folder, since Git would skip the hooks in a temporary folder that is mounted `noexec`.
 * The folder is named for its content, so commands that run side by side cannot disturb each other.
 */
function writeScripts({ root }: Project, scripts: Map<string, string>): string {
  const digest = createHash('sha256')
    .update(JSON.stringify([...scripts]))
    .digest('hex')
  const folder = join(findOwnGitFolder(root), 'concorde-hooks', digest.slice(0, 16))
  for (const [name, script] of scripts) {
    const [file, text] = [join(folder, name), `#!/bin/sh\n${script}\n`]
    if (!mayAccess(file, 'run') || readIfPresent(file)?.toString() !== text)
      replaceFile(file, text, 0o755)
  }
  return folder
}
