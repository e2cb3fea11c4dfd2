/** What a hook needs besides what a check gets: its own files, and what its manager has installed. */
import { copyFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { isFile, listIfPresent, realPathIfPresent } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { isHuskyFolder, readHookScript, UNSANDBOXED_HOOKS } from '../../base/git/hook-stand-ins.ts'
import { findProgram } from '../../base/process/search-path.ts'
import type { Project } from '../../base/project/project.ts'
import { needsOfNamedProgram } from '../isolate/named-paths.ts'
import { chooseFolder, inCacheHome, listPaths } from '../machine/needs/user-files.ts'
import { needsOfVirtualEnvironment } from '../machine/toolchains.ts'
import type { RuntimePath } from '../runtime/paths.ts'
import { type Mount, readOnly, writable } from '../sandbox/mounts.ts'

export interface HookNeeds {
  /** The hook's path in the sandbox. */
  file: string
  mounts: Mount[]
  read: string[]
  env: Record<string, string>
}

/** A generated hook names its manager's interpreter or program by its absolute path. */
const ABSOLUTE_PATH = /(?<=')\/[^'\n]+(?=')|(?<=")\/[^"\n]+(?=")|(?<=^|[\s=!])\/[^\s'";|&)]+/g

export function findHookNeeds(
  project: Project,
  file: string,
  runtime: RuntimePath[],
  scratch: Scratch,
): HookNeeds {
  const named = new Set(readHookScript(file)?.match(ABSOLUTE_PATH))
  const programs = [realPathIfPresent(file) ?? file, ...named].filter(
    (path) => isOutside(project, path) && !path.includes('\0') && findProgram(path),
  )
  const cache = mountPreCommitCache(scratch)
  return {
    file: placeInSandbox(project, file),
    mounts: [...mountHooksFolder(project, dirname(file), runtime, scratch), ...cache.mounts],
    read: [...programs.flatMap(needsOfNamedProgram), ...cache.read].filter((path) =>
      isOutside(project, path),
    ),
    env: cache.env,
  }
}

function isOutside({ root, primary, gitFolder }: Project, path: string): boolean {
  return ![root, primary, gitFolder].some((folder) => isWithin(path, folder))
}

/** The sandbox has no primary checkout, so that one's hooks appear in the worktree. */
function placeInSandbox({ root, primary, gitFolder }: Project, path: string): string {
  const stays = isWithin(path, root) || isWithin(path, gitFolder) || !isWithin(path, primary)
  return stays ? path : join(root, relative(primary, path))
}

function mountHooksFolder(
  project: Project,
  folder: string,
  runtime: RuntimePath[],
  scratch: Scratch,
): Mount[] {
  const { root } = project
  const from = isHuskyFolder(folder) ? dirname(folder) : folder
  const at = placeInSandbox(project, from)
  if (isWithin(root, at) || runtime.some(({ path }) => isWithin(at, join(root, path)))) return []
  if (isWithin(at, root) && !isWithin(at, project.gitFolder)) return [readOnly(from, at)]
  // A personal hook that reports a commit somewhere often has a token in it.
  const isUnused = (name: string) =>
    name.endsWith('.sample') || UNSANDBOXED_HOOKS.some((hook) => name.startsWith(hook))
  const masks = listIfPresent(from)
    .filter((entry) => entry.isFile() && isUnused(entry.name))
    .map(({ name }) => readOnly(scratch.file('empty', ''), join(at, name)))
  return [readOnly(from, at), ...masks]
}

/** Only the installed hooks. The cache also has logs, and patches with the work of other projects. */
function mountPreCommitCache(scratch: Scratch): Omit<HookNeeds, 'file'> {
  const cache = chooseFolder('PRE_COMMIT_HOME', inCacheHome('pre-commit'))
  if (!isFile(join(cache, 'db.db'))) return { mounts: [], read: [], env: {} }
  const own = scratch.folder('pre-commit')
  copyFileSync(join(cache, 'db.db'), join(own, 'db.db'))
  const repositories = listPaths(cache, /^repo/)
  const environments = repositories.flatMap((each) => listPaths(each, /^py_env-/))
  // It was cloned with the user's login, if its address had one.
  const masks = repositories
    .map((each) => join(each, '.git/config'))
    .filter(isFile)
    .map((path) => readOnly(scratch.file('empty', ''), path))
  return {
    mounts: [writable(own, cache), ...repositories.map((each) => readOnly(each)), ...masks],
    read: [...new Set(environments.flatMap(needsOfVirtualEnvironment))],
    env: { PRE_COMMIT_HOME: cache },
  }
}
