import { shellCommand } from './text.ts'

/** The JSON files that a project commits under .concorde/, by their path from its root. */
const SETTINGS_FILE = /^\.concorde\/(?:checks\/|protocol\/)?[^/]+\.json$/

export function isSettingsFile(path: string): boolean {
  return SETTINGS_FILE.test(path)
}

/** The remedy for a damaged file. `path` is absolute for a record, and relative for a settings file. */
export function repairRemedy(path: string): string {
  const command = shellCommand(['concorde', 'doctor', '--repair', path])
  return isSettingsFile(path)
    ? `Correct it, or set it aside and restore the committed version with: ${command}`
    : `Set it aside, and rebuild what can be rebuilt, with: ${command}`
}
