import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { readIfPresent, unlessUnreadable } from '../../base/files/files.ts'
import { blankComments } from '../../base/json/edit.ts'
import { AGENT_HOOKS, type GuardedAgent } from '../../base/programs/agent-hooks.ts'

/** The setting with which an agent runs no hook at all. */
const SWITCHES: Partial<Record<GuardedAgent, [setting: string, pattern: RegExp]>> = {
  claude: ['disableAllHooks', /"disableAllHooks"\s*:\s*true/],
  copilot: ['disableAllHooks', /"disableAllHooks"\s*:\s*true/],
  codex: ['hooks = false', /^\s*(?:features\.)?(?:codex_)?hooks\s*=\s*false/m],
  gemini: ['hooksConfig.enabled', /"hooksConfig"\s*:\s*{[^{}]*"enabled"\s*:\s*false/],
}

/** The project's and the user's settings files that keep the guard's hooks from running. */
export function listHooksSwitchedOff(root: string, agent: GuardedAgent) {
  const { title, file, otherSettings, userSettings } = AGENT_HOOKS[agent]
  const [setting, pattern] = SWITCHES[agent] ?? []
  const usersFolder =
    process.env[userSettings.variable ?? ''] || join(homedir(), userSettings.folder)
  return [file, ...otherSettings, ...userSettings.names.map((name) => join(usersFolder, name))]
    .filter((path) => {
      const text = unlessUnreadable(() => readIfPresent(resolve(root, path)))?.toString() ?? ''
      return pattern?.test(path.endsWith('.toml') ? text : blankComments(text))
    })
    .map((path) => ({
      detail: `${path} switches off the hooks of ${title}, so the guard does not run.`,
      fix: `Remove the setting ${setting} from that file.`,
    }))
}
