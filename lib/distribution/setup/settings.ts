/** What the checks need of .concorde/config.json. What is set there already stays. */
import { readFileSync } from 'node:fs'
import { join, normalize } from 'node:path'
import configShape from '#schemas/config'
import { replaceFile } from '../../base/files/files.ts'
import { isWithin, nameOf, pathProblem, withoutSlash } from '../../base/files/paths.ts'
import { listIgnoredEntries } from '../../base/git/list-files.ts'
import { withValue } from '../../base/json/edit.ts'
import { parseShaped } from '../../base/json/shape.ts'
import { CONFIG } from '../../base/project/file-names.ts'
import { readRuntimeSettings } from '../../kernel/runtime/settings.ts'
import { findEnvironmentPython } from './python.ts'

/** Gives what `{python}` stands for. The environment may have been made after the first setup. */
export function configurePython(root: string): string | undefined {
  const bytes = readFileSync(join(root, CONFIG))
  const { python } = parseShaped(bytes, CONFIG, configShape, 'invalid_config').value
  const found = python ?? findEnvironmentPython(root)
  if (found && !python) replaceFile(join(root, CONFIG), withValue(`${bytes}`, ['python'], found))
  return found
}

/** Where package managers install inside a project, besides .venv and node_modules, which every check gets. */
const INSTALLED =
  /(?:^|\/)(?:vendor\/(?:bundle\/)?|\.bundle\/|\.pnp\.(?:cjs|loader\.mjs)|\.yarn\/(?:cache\/|unplugged\/|install-state\.gz)?)$/

/** Git ignores them, so a task's worktree must borrow them from the primary checkout. */
export async function configureRuntime(root: string): Promise<void> {
  const bytes = readFileSync(join(root, CONFIG))
  const { runtime = [] } = parseShaped(bytes, CONFIG, configShape, 'invalid_config').value
  const known = readRuntimeSettings(root).runtime.map((path) => normalize(path))
  const missing = [...(await listIgnoredEntries(root))]
    .filter((path) => INSTALLED.test(path) && !pathProblem(path))
    .map(withoutSlash)
    .filter((path) => !known.some((each) => isWithin(path, each) || nameOf(path) === each))
  if (missing.length === 0) return
  replaceFile(join(root, CONFIG), withValue(`${bytes}`, ['runtime'], [...runtime, ...missing]))
}
