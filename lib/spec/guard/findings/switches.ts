/** Notices when a shell command changes a setting that could switch the guard off. */
import { statSync } from 'node:fs'
import { digest } from '../../../base/files/digest.ts'
import { readIfPresent, unlessUnreadable } from '../../../base/files/files.ts'
import { isObject, jsonOrUndefined } from '../../../base/json/json.ts'
import { AGENT_HOOKS } from '../../../base/programs/agent-hooks.ts'
import { listSwitchFiles } from '../boundary/switches.ts'

/** The agents write their other settings themselves, for instance when the user approves a command. */
const ABOUT_HOOKS = /hook|^plugin$|^env$|^\s*enabled\b/i

const SETTINGS_FILES = Object.values(AGENT_HOOKS).flatMap(({ file, otherSettings }) => [
  file,
  ...otherSettings,
])
const WRITES =
  /\b(?:rm|mv|cp|ln|chmod|tee|truncate|jq|python3?|node|perl|git)\b|\bsed\b.*\s-i|>(?!&|\s*\/dev\/)/
const REMOVES_GUARD =
  /\bconcorde\s+uninstall\b|disableAllHooks|\b(?:rm|mv|chmod)\b[^|;&\n]*\s\S*\.(?:concorde|claude|codex|gemini|opencode|cursor|github)(?:\/(?:bin|framework|plugins|hooks)\b\S*|\/?\*?)(?:["'\s;]|$)|>\s*\S*\.concorde\/bin\/|\bgit\s+clean\b[^|;&\n]*\s-\w*x/i

/** By file, a digest of what it says about hooks. A file that says nothing is left out. */
export function readSwitches(root: string): Record<string, string> {
  const entries = listSwitchFiles(root).flatMap((file) => {
    const text = unlessUnreadable(() => readIfPresent(file))?.toString()
    const words = text && selectWordsOnHooks(file, text)
    return words ? [[file, digest(words)]] : []
  })
  return Object.fromEntries(entries)
}

export function listChangedSwitches(former: Record<string, string>, now: Record<string, string>) {
  return Object.keys({ ...former, ...now }).filter((file) => former[file] !== now[file])
}

/** Once the hooks are gone, nothing runs that could tell the user. So a likely command is shown beforehand. */
export function maySwitchOff(command: string): boolean {
  const namesSettings = SETTINGS_FILES.some((path) => command.includes(path))
  return REMOVES_GUARD.test(command) || (namesSettings && WRITES.test(command))
}

function selectWordsOnHooks(file: string, text: string): string {
  if (file.endsWith('.toml')) {
    return text
      .split('\n')
      .filter((line) => ABOUT_HOOKS.test(line))
      .join('\n')
  }
  const settings = jsonOrUndefined(text)
  // The launcher stops working when it loses its mode.
  if (!isObject(settings)) return `${statSync(file).mode} ${text}`
  const members = Object.entries(settings).filter(([key]) => ABOUT_HOOKS.test(key))
  return members.length > 0 ? JSON.stringify(members) : ''
}
