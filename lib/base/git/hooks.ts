/**
 * Makes the user's hooks run in a linked worktree. Git reads a relative `core.hooksPath` from the root
 * of each worktree, and a new one lacks what a tool such as Husky generated there and Git ignores.
 */

import { cpSync, existsSync, rmSync } from 'node:fs'
import { delimiter, dirname, join, relative, resolve } from 'node:path'
import { isFile, listIfPresent, mayAccess, readIfPresent, statIfPresent } from '../files/files.ts'
import { isWithin } from '../files/paths.ts'
import { requireProject } from '../project/project.ts'
import { findTop } from '../project/subfolder.ts'
import type { Repo } from './call.ts'
import { listIgnoredFilesMatching, listUntrackedFiles } from './list-files.ts'
import { readPathSettings } from './path-settings.ts'

/** A formatter needs a second attempt, and two formatters that feed each other a third. */
export const MOST_HOOK_ATTEMPTS = 3

export interface Hooks {
  /** The absolute path of the folder whose hooks run. */
  folder: string
  /** Whether Git looks there by itself. */
  isFoundByGit: boolean
  /** The variables, besides ours, with which a hook finds the project's tools. */
  env: Record<string, string>
}

/** The path of the hook `name` that a commit in `root` would run. Undefined if none would. */
export async function findHook(root: string, name: string): Promise<string | undefined> {
  const file = join((await prepareHooks(root)).folder, name)
  return isFile(file) && mayAccess(file, 'run') ? file : undefined
}

/** `repo`, with the settings and variables under which Git runs the user's hooks there. */
export async function withHooks(repo: Repo): Promise<Repo> {
  const place = typeof repo === 'string' ? { root: repo } : repo
  const { folder, isFoundByGit, env } = await prepareHooks(place.root)
  return {
    root: place.root,
    env: { ...env, ...place.env },
    settings: [...(isFoundByGit ? [] : [`core.hooksPath=${folder}`]), ...(place.settings ?? [])],
  }
}

/**
 * Calls `attempt` again if it failed and a hook rewrote any of `paths`, which Concorde wrote. The
 * pre-commit framework fails whenever one of its hooks has formatted a file.
 */
export async function retryAfterFormatting(
  root: string,
  paths: string[],
  attempt: () => Promise<unknown>,
): Promise<void> {
  const readFiles = () => paths.map((path) => readIfPresent(join(root, path))?.toString('latin1'))
  for (let count = 1; ; count++) {
    const before = readFiles()
    try {
      await attempt()
      return
    } catch (error) {
      const isRewritten = readFiles().some(
        (text, index) => text !== undefined && text !== before[index],
      )
      if (!isRewritten || count === MOST_HOOK_ATTEMPTS) throw error
    }
  }
}

/**
 * Copies the ignored hook files that `root` lacks from the primary checkout. Hooks that cannot be
 * copied, such as those outside the checkout, run from where the primary checkout has them.
 */
export async function prepareHooks(folder: string): Promise<Hooks> {
  const project = requireProject(folder)
  const path = await readHooksPath(folder)
  const [root, primary] = [findTop(folder), findTop(project.primary)]
  const [own, original] = [resolve(root, path), resolve(primary, path)]
  if (primary === root) return { folder: own, isFoundByGit: true, env: {} }

  const isCopyable = own !== original && isWithin(dirname(own), root) && isFolder(dirname(own))
  if (isCopyable && isFolder(original)) await copyIgnoredFiles(primary, root, relative(root, own))
  const hasOwn = listIfPresent(own).some((entry) => !entry.isDirectory())
  const tools = [...new Set([folder, root, project.primary, primary])]
    .map((each) => join(each, 'node_modules/.bin'))
    .filter(existsSync)
  return {
    folder: hasOwn ? own : original,
    isFoundByGit: hasOwn || own === original,
    env: { PATH: [...tools, process.env.PATH ?? []].flat().join(delimiter) },
  }
}

/** Relative to the top of the worktree, if the user has set it so. */
export async function readHooksPath(root: string): Promise<string> {
  return (await readPathSettings(root)).hooksPath || join(requireProject(root).gitFolder, 'hooks')
}

/** Husky keeps its files in the hooks folder, or in `_` below it up to version 8. */
async function copyIgnoredFiles(primary: string, root: string, folder: string): Promise<void> {
  const ignored = await listIgnoredFilesMatching(primary, [`${folder}/*`, `${folder}/_/*`])
  const missing = ignored.filter((path) => !statIfPresent(join(root, path)))
  if (missing.length === 0) return
  for (const path of missing) {
    cpSync(join(primary, path), join(root, path), { verbatimSymlinks: true })
  }
  // This branch may have other ignore rules, and a copy must never end up in a commit.
  for (const path of await listUntrackedFiles(root, missing)) rmSync(join(root, path))
}

function isFolder(path: string): boolean {
  return statIfPresent(path)?.isDirectory() === true
}
