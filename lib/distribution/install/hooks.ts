/** Registers Concorde's hooks in an agent's settings, beside the user's own. */

import type { Hook } from '#schemas/receipt'
import { emptyTowards, withoutValue, withValue } from '../../base/json/edit.ts'
import { type Field, isObject } from '../../base/json/json.ts'
import {
  AGENT_HOOKS,
  type AgentHook,
  CLAUDE_LOCAL_SETTINGS,
  GUARD_HOOK_MARK,
  type GuardedAgent,
  hookCommand,
  subfolderHookCommand,
} from '../../base/programs/agent-hooks.ts'
import { LAUNCHER } from '../../base/project/file-names.ts'
import { findPrefix } from '../../base/project/subfolder.ts'
import { readSetting, type SettingsFile, withSetting } from './settings-file.ts'
import type { UserFileEdit } from './user-files.ts'

export const MAIN_HOOK: Hook = {
  event: 'SessionStart',
  matcher: 'startup|resume|compact|fork',
  command: `"$CLAUDE_PROJECT_DIR"/${LAUNCHER} task main-hook`,
}

const CLAUDE_SETTINGS = AGENT_HOOKS.claude.file

export const MAIN_HOOK_EDIT: UserFileEdit = {
  path: CLAUDE_SETTINGS,
  encoding: 'utf8',
  add(text, path) {
    const { event, matcher, command } = MAIN_HOOK
    // An existing hook is left alone, since the user may have adjusted it.
    if (findMainHook(text, path)) return text
    return withSetting(text, ['hooks', event, -1], buildEntry('groups', matcher, command))
  },
  findEmpty: (text) => emptyTowards(text, ['hooks', MAIN_HOOK.event]),
  remove(text, path, foundEmpty) {
    const found = findMainHook(text, path)
    return found ? withoutValue(text, found.whole, foundEmpty) : text
  },
}

/** One edit for each of the agent's events. The user's own keys on our hooks, such as a timeout, stay. */
export function listGuardHookEdits(root: string, agent: GuardedAgent): UserFileEdit[] {
  const { file, layout, hooks } = AGENT_HOOKS[agent]
  const prefix = findPrefix(root)
  const shared = hooks.map((hook) => ({ ...hook, command: hookCommand(agent, hook.event, prefix) }))
  // Claude Code looks for the local settings at the top of the repository.
  if (agent !== 'claude' || prefix) return listHookEdits(file, layout, shared)
  const local = hooks.map((hook) => ({ ...hook, command: subfolderHookCommand(hook.event) }))
  return [
    ...listHookEdits(file, layout, shared),
    ...listHookEdits(CLAUDE_LOCAL_SETTINGS, layout, local).map((it) => ({
      ...it,
      isPersonal: true,
    })),
  ]
}

type WantedHook = AgentHook & { command: string }

function listHookEdits(name: string, layout: string, hooks: WantedHook[]): UserFileEdit[] {
  const blank = layout === 'groups' ? undefined : '{"version": 1}'
  return [...new Set(hooks.map((hook) => hook.name))].map((event) => {
    const find = (text: string, path: string) =>
      findHooks({ name, path, text }, event, GUARD_HOOK_MARK)
    const wanted = hooks.filter((hook) => hook.name === event)
    const edit: UserFileEdit = {
      path: name,
      encoding: 'utf8',
      field: ['hooks', event],
      blank,
      add(present, path) {
        const text = wanted.reduce((text, hook) => {
          const found = find(text, path).find((each) => isFor(each, hook))
          if (found) return renewHook(text, found, hook)
          const entry = buildEntry(layout, hook.matcher, hook.command)
          return withSetting(text, ['hooks', event, -1], entry, blank)
        }, present)
        const ours = find(text, path)
        const needed = wanted.map((hook) => ours.find((each) => isFor(each, hook)))
        // Copies, as after a merge of two branches, and hooks that an earlier release wrote.
        const spare = ours.findLast((each) => !needed.includes(each))
        return spare ? edit.add(withoutValue(text, spare.whole), path) : text
      },
      findEmpty: (text) => emptyTowards(text, ['hooks', event]),
      remove(text, path, foundEmpty) {
        const last = find(text, path).at(-1)
        return last
          ? edit.remove(withoutValue(text, last.whole, foundEmpty), path, foundEmpty)
          : text
      },
    }
    return edit
  })
}

interface FoundHook {
  command: string
  commandField: Field
  matcher: unknown
  /** Absent if the matcher also serves hooks of the user's. */
  matcherField?: Field
  /** What to remove: the hook, with its group if it is alone there. */
  whole: Field
}

function findMainHook(text: string, path: string): FoundHook | undefined {
  const file = { name: CLAUDE_SETTINGS, path, text }
  return findHooks(file, MAIN_HOOK.event, 'concorde task main-hook')[0]
}

function findHooks(file: SettingsFile, event: string, mark: string): FoundHook[] {
  const entries: unknown[] = readSetting(file, ['hooks', event], Array.isArray) ?? []
  return entries.flatMap((entry, index) => {
    if (!isObject(entry)) return []
    const outer = ['hooks', event, index]
    const members: unknown[] = Array.isArray(entry.hooks) ? entry.hooks : [entry]
    return members.flatMap((member, position) => {
      const key = isObject(member) && 'bash' in member ? 'bash' : 'command'
      const command = isObject(member) && member[key]
      if (typeof command !== 'string' || !command.includes(mark)) return []
      const inner = member === entry ? outer : [...outer, 'hooks', position]
      const isAlone = members.length === 1
      return {
        command,
        commandField: [...inner, key],
        matcher: entry.matcher,
        matcherField: isAlone ? [...outer, 'matcher'] : undefined,
        whole: isAlone ? outer : inner,
      }
    })
  })
}

function isFor({ command, matcher, matcherField }: FoundHook, hook: AgentHook): boolean {
  const canMatch = matcherField !== undefined || matcher === hook.matcher
  return canMatch && command.split(/[\s;]/).includes(hook.event)
}

function renewHook(present: string, found: FoundHook, { command, matcher }: WantedHook) {
  const text = found.command === command ? present : withValue(present, found.commandField, command)
  return found.matcherField && found.matcher !== matcher
    ? withValue(text, found.matcherField, matcher)
    : text
}

function buildEntry(layout: string, matcher: string | undefined, command: string): object {
  if (layout === 'groups') return { matcher, hooks: [{ type: 'command', command }] }
  return layout === 'bash' ? { type: 'command', matcher, bash: command } : { matcher, command }
}
