/**
 * Makes the user's hooks run in a linked worktree. Git reads a relative `core.hooksPath` from the root
 * of each worktree, and a new one lacks what a tool such as Husky generated there and Git ignores.
 */

import { cpSync, rmSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { isFile, listIfPresent, readIfPresent, statIfPresent } from '../files/files.ts'
import { isWithin } from '../files/paths.ts'
import { requireProject } from '../project/project.ts'
import { describeOutsideSetting, type Outsider } from '../project/sandbox-settings.ts'
import { findTop } from '../project/subfolder.ts'
import type { Repo } from './call.ts'
import { writeStandIns } from './hook-stand-ins.ts'
import { listIgnoredFilesMatching, listUntrackedFiles } from './list-files.ts'
import { readPathSettings } from './path-settings.ts'

/** A formatter needs a second attempt, and two formatters that feed each other a third. */
export const MOST_HOOK_ATTEMPTS = 3

/** A repository in which Git runs the user's hooks. Any other call of Git runs none. */
export type HookedRepo = Exclude<Repo, string> & {
  /** The value of `core.hooksPath`. */
  hooksFolder: string
  /** A warning for each of these hooks that the user has, and that does not run. */
  describeSkipped(...names: Outsider[]): string[]
}

/** The program that stands for the hook `name` in `root`. Undefined if none would run. */
export async function findHook(root: string, name: string): Promise<string | undefined> {
  const file = join((await withHooks(root)).hooksFolder, name)
  return isFile(file) ? file : undefined
}

export async function withHooks(repo: Repo): Promise<HookedRepo> {
  const place = typeof repo === 'string' ? { root: repo } : repo
  const project = requireProject(place.root)
  const { folder, skipped } = writeStandIns(project, await prepareHooks(place.root))
  return {
    root: place.root,
    env: place.env,
    settings: [`core.hooksPath=${folder}`, ...(place.settings ?? [])],
    hooksFolder: folder,
    describeSkipped: (...names) =>
      names
        .filter((name) => skipped.includes(name))
        .map(
          (name) =>
            `your ${name} hook did not run, since it could run a worker's code with all your rights. To allow that, ${describeOutsideSetting(project, name)}`,
        ),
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
 * Copies the ignored hook files that `root` lacks from the primary checkout, and returns the hooks' folder.
 * Hooks that cannot be copied, such as those outside the checkout, run from where the primary checkout has them.
 */
export async function prepareHooks(folder: string): Promise<string> {
  const path = await readHooksPath(folder)
  const [root, primary] = [findTop(folder), findTop(requireProject(folder).primary)]
  const [own, original] = [resolve(root, path), resolve(primary, path)]
  if (own === original) return own

  const isCopyable = isWithin(dirname(own), root) && isFolder(dirname(own))
  if (isCopyable && isFolder(original)) await copyIgnoredFiles(primary, root, relative(root, own))
  return listIfPresent(own).some((entry) => !entry.isDirectory()) ? own : original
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
