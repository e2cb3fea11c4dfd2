/**
 * Agents, editors and shells take variables from a project's files, and Concorde cannot see where a
 * variable came from. So `copy` is refused while such a file names its variable.
 */
import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { Refusal } from '../../../base/errors/refusal.ts'
import { isFile, realPathIfPresent, unlessUnreadable } from '../../../base/files/files.ts'
import { CONFINEMENT_VARIABLE } from '../../../base/programs/confinement.ts'
import type { Project } from '../../../base/project/project.ts'
import { findTop } from '../../../base/project/subfolder.ts'

/** They are read with no question to the user, or with one that does not show the variables. */
const SETTINGS_FILES = [
  ...['.claude/settings.json', '.claude/settings.local.json', '.mcp.json', '.pi/settings.json'],
  ...['.codex/config.toml', '.gemini/settings.json', '.gemini/.env', '.cursor/mcp.json'],
  ...['opencode.json', 'opencode.jsonc', '.opencode/opencode.json', '.opencode/opencode.jsonc'],
  ...['.vscode/settings.json', '.vscode/mcp.json', '.env', '.env.local', '.envrc'],
  ...['mise.toml', '.mise.toml'],
]

export function requireUsersChoice(project?: Project): void {
  const home = realPathIfPresent(homedir())
  const file = (project ? listSettingsFolders(project) : [])
    // There, these files are the user's own settings.
    .filter((folder) => folder !== home || folder === project?.primary)
    .flatMap((folder) => SETTINGS_FILES.map((name) => join(folder, name)))
    .find(namesVariable)
  if (!file) return
  throw new Refusal({
    code: 'confinement_invalid',
    reason: 'permission',
    detail: `${file} names ${CONFINEMENT_VARIABLE}, and a project's files may not turn the sandbox off`,
    remedy: `Remove it there. If you want the confinement "copy", set the variable in your own shell or in the CI job.`,
  })
}

/** An agent may have been started in any folder of either checkout. */
function listSettingsFolders({ root, primary }: Project): string[] {
  const tops = [findTop(root), findTop(primary)]
  const starts = [root, primary, resolve(), process.env.CLAUDE_PROJECT_DIR ?? root]
  const upTo = (folder: string): string[] => {
    if (tops.includes(folder)) return [folder]
    const above = folder === dirname(folder) ? [] : upTo(dirname(folder))
    return above.length > 0 ? [folder, ...above] : []
  }
  return [...new Set(starts.flatMap((folder) => upTo(realPathIfPresent(folder) ?? root)))]
}

/** JSON and TOML can spell any letter as an escape, and a file may be in UTF-16. */
function namesVariable(file: string): boolean {
  const text = isFile(file) && unlessUnreadable(() => readFileSync(file, 'latin1'))
  return (text || '')
    .replaceAll('\0', '')
    .replace(/\\(?:u00|U000000|x)([\da-fA-F]{2})/g, (_, code) =>
      String.fromCharCode(Number.parseInt(code, 16)),
    )
    .includes(CONFINEMENT_VARIABLE)
}
