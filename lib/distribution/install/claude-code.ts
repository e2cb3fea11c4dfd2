/** Registers Concorde's MCP server and session hook with Claude Code, and keeps the user's own settings. */
import { isDeepStrictEqual } from 'node:util'
import type { Hook, Part } from '#schemas/receipt'
import { emptyTowards, withoutValue, withValue } from '../../base/json/edit.ts'
import { type Field, isObject, type JsonFile, parseJson, prettyJson } from '../../base/json/json.ts'
import { LAUNCHER } from '../../base/project/file-names.ts'
import { decodeText } from '../../base/text/text.ts'
import type { UserFileEdit } from './user-files.ts'

const SERVER = { command: LAUNCHER, args: ['project-mcp'] }

export const MAIN_HOOK: Hook = {
  event: 'SessionStart',
  matcher: 'startup|resume|compact|fork',
  command: `"$CLAUDE_PROJECT_DIR"/${LAUNCHER} task main-hook`,
}

/** The project MCP server is registered when it has tools for one of these. */
const PARTS_WITH_TOOLS: Part[] = ['coordination', 'issues', 'workflow']

export function listClaudeEdits(parts: Part[]): UserFileEdit[] {
  return [
    ...(parts.some((part) => PARTS_WITH_TOOLS.includes(part)) ? [SERVER_ENTRY] : []),
    ...(parts.includes('coordination') ? [HOOK_ENTRY] : []),
  ]
}

const SERVER_ENTRY: UserFileEdit = {
  path: '.mcp.json',
  encoding: 'utf8',
  add(text, path) {
    if (text.trim() === '')
      return putArgsOnOneLine(prettyJson({ mcpServers: { concorde: SERVER } }))
    const present = readSetting(parseSettings(text, path), ['mcpServers', 'concorde'], isObject)
    const wanted = { ...present, ...SERVER }
    return isDeepStrictEqual(present, wanted)
      ? text
      : putArgsOnOneLine(withValue(text, ['mcpServers', 'concorde'], wanted))
  },
  findEmpty: (text) => emptyTowards(text, ['mcpServers']),
  remove(text, path, foundEmpty) {
    const isThere = readSetting(parseSettings(text, path), ['mcpServers', 'concorde'], isObject)
    return isThere ? withoutValue(text, ['mcpServers', 'concorde'], foundEmpty) : text
  },
}

const HOOK_ENTRY: UserFileEdit = {
  path: '.claude/settings.json',
  encoding: 'utf8',
  add(text, path) {
    const { event, matcher, command } = MAIN_HOOK
    const group = { matcher, hooks: [{ type: 'command', command }] }
    if (text.trim() === '') return prettyJson({ hooks: { [event]: [group] } })
    // An existing hook is left alone, since the user may have adjusted it.
    return findMainHook(text, path) ? text : withValue(text, ['hooks', event, -1], group)
  },
  findEmpty: (text) => emptyTowards(text, ['hooks', MAIN_HOOK.event]),
  remove(text, path, foundEmpty) {
    const field = findMainHook(text, path)
    return field ? withoutValue(text, field, foundEmpty) : text
  },
}

/** Prettier and Biome would put so short a list on one line. */
function putArgsOnOneLine(text: string): string {
  return text.replace(/\[\s+("project-mcp")\s+\]/, '[$1]')
}

/** Where the hook is in the settings. If it is alone in its group, the group's position. */
function findMainHook(text: string, path: string): Field | undefined {
  const { event } = MAIN_HOOK
  const isOurs = (value: unknown) => JSON.stringify(value).includes('concorde task main-hook')
  const groups = readSetting(parseSettings(text, path), ['hooks', event], Array.isArray) ?? []
  const index = groups.findIndex(isOurs)
  if (index < 0) return undefined
  const { hooks } = groups[index]
  const isShared = Array.isArray(hooks) && hooks.length > 1
  return ['hooks', event, index, ...(isShared ? ['hooks', hooks.findIndex(isOurs)] : [])]
}

function parseSettings(text: string, path: string): JsonFile {
  return parseJson(decodeText(Buffer.from(text), path).trimEnd() || '{}', path, 'install_failed')
}

function readSetting<Value>(
  file: JsonFile,
  [outer, inner]: [string, string],
  fits: (value: unknown) => value is Value,
): Value | undefined {
  const table = isObject(file.value) ? file.value[outer] : null
  const value = isObject(table) ? table[inner] : table === undefined ? undefined : null
  if (value === undefined || fits(value)) return value
  const detail = `${outer}.${inner} cannot be set, because the file has a value of the wrong type there`
  const remedy = 'Correct or remove that value, then run the command again.'
  throw file.refusal('install_failed', [outer, inner], detail, remedy)
}
