/** What a check's result depends on besides the project's files: packages, toolchains and settings. */

import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { realPathIfPresent } from '../../../base/files/files.ts'
import { commandTable } from '../../../base/installation/installation.ts'
import { inherited } from '../../../base/process/environment.ts'
import { runProgram } from '../../../base/process/run.ts'
import { searchPath } from '../../../base/process/search-path.ts'
import { chosenConfinement } from '../../../base/programs/confinement.ts'
import type { Check } from '../../../base/project/checks-files.ts'
import { FRAMEWORK } from '../../../base/project/file-names.ts'
import { resolveNamedPaths } from '../../../kernel/isolate/named-paths.ts'
import type { CopySite } from '../../../kernel/isolate/run-in-copy.ts'
import { listWorkspaceFiles } from '../../../kernel/runtime/workspace-files.ts'
import type { SelectedCheck } from '../select/selection.ts'

/** Test runners write these inside the installed packages on every run. */
const RUNNERS_CACHES = ['__pycache__', '.cache', '.vite', '.vite-temp', '.git']

/** A value that differs whenever the check would be started in another way. */
export function describeSurroundings(check: SelectedCheck, site: CopySite): unknown {
  const { root } = site.project
  // Its name and its time limit do not change what it does.
  const { id, module, file, when, timeout_seconds, refusal, tests, ...definition } = check
  return {
    version: commandTable().version,
    confinement: chosenConfinement().name,
    ...definition,
    argv: check.argv.map((word) => word.replace(root, '')),
    variables: inherited(['LANG', ...check.pass_env]),
    // Installing or upgrading a program changes the time of its folder.
    programs: searchPath()
      .flatMap((folder) => realPathIfPresent(folder) ?? [])
      .map((folder) => [folder, statSync(folder).mtimeMs]),
    mounted: listMountedPaths(check, site),
  }
}

/** The real files and folders that a check reads, other than through its copy of the worktree. */
export function listMountedPaths(check: Check, { project, copies }: CopySite): string[] {
  const { inProject, outside } = resolveNamedPaths(project, check)
  const checkouts = [project.root, project.primary]
  return [
    ...copies.readOnlyPaths.filter(({ path }) => path !== FRAMEWORK).map(({ source }) => source),
    ...copies.borrowedFiles,
    ...listWorkspaceFiles(project),
    ...inProject.flatMap((path) => checkouts.map((top) => join(top, path)).find(existsSync) ?? []),
    // Searching the system's own folders would take longer than most checks.
    ...outside.filter((path) => !/^\/(?:usr|bin|lib|nix)(?:\/|$)/.test(path)),
  ].flatMap((path) => realPathIfPresent(path) ?? [])
}

/** Whether anything at or below `paths` was written, moved or deleted after the time of `stampFile`. */
export async function hasChangedSince(paths: string[], stampFile: string): Promise<boolean> {
  if (paths.length === 0) return false
  const skipped = RUNNERS_CACHES.flatMap((name) => ['-name', name, '-prune', '-o'])
  const argv = ['find', ...paths, ...skipped, '-cnewer', stampFile, '-print', '-quit']
  const { status, stdout } = await runProgram(argv)
  return status !== 0 || stdout !== ''
}
