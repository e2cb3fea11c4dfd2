/** What makes Claude Code, opened in the project, its main agent. The user's own settings stay. */
import { join, relative } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Hook } from '#schemas/receipt'
import skillOpening from '../../../share/guidance/skill.md'
import { Refusal } from '../../base/errors.ts'
import { readIfPresent, realPathIfPresent } from '../../base/files.ts'
import { isObject, type JsonFile, parseJson, prettyJson } from '../../base/json.ts'
import { lineEndOf, withValue } from '../../base/json-edit.ts'
import type { Part } from '../../base/parts.ts'
import { isWithin } from '../../base/paths.ts'
import { decodeText } from '../../base/text.ts'
import { composeGuidance } from '../../cli/guidance.ts'

export const LAUNCHER = '.concorde/bin/concorde'

const SKILL = '.claude/skills/concorde/SKILL.md'
const [START, END] = ['<!-- concorde:start -->', '<!-- concorde:end -->']
const SERVER = { command: LAUNCHER, args: ['project-mcp'] }
const MAIN_HOOK: Hook = {
  event: 'SessionStart',
  matcher: 'startup|resume|compact|fork',
  command: `"$CLAUDE_PROJECT_DIR"/${LAUNCHER} task main-hook`,
}

type Entry = [path: string, content: Buffer]

export function claudeCodeFiles(root: string, parts: Part[]) {
  const skill = composeGuidance('skill', parts)
  const hooks = parts.includes('coordination') ? [MAIN_HOOK] : []
  const amend = (named: string, change: (text: string, path: string) => string): Entry => {
    // CLAUDE.md is often a link to AGENTS.md, which is then the file to amend.
    const real = realPathIfPresent(join(root, named))
    const path = real && isWithin(real, root) ? relative(root, real) : named
    const bytes = readIfPresent(join(root, path)) ?? Buffer.of()
    // Only to refuse another encoding, which writing the text back would garble.
    decodeText(bytes, path)
    return [path, Buffer.from(change(bytes.toString(), path))]
  }
  const owned: Entry[] = skill ? [[SKILL, Buffer.from(`${skillOpening}\n${skill}`)]] : []
  const block = `## Concorde\n\n${composeGuidance('block', parts)}`
  const amended = [
    ...(skill ? [amend('CLAUDE.md', (text, path) => withBlock(text, path, block))] : []),
    ...(hooks.length > 0
      ? [amend('.mcp.json', withServer), amend('.claude/settings.json', withHook)]
      : []),
  ]
  return { owned, amended, hooks }
}

function withBlock(text: string, path: string, block: string): string {
  const lineEnd = lineEndOf(text)
  const marked = `${START}\n${block}${END}`.replaceAll('\n', lineEnd)
  const [start = -1, another] = placesOf(START, text)
  const [end = -1] = placesOf(END, text)
  if (start < 0 && end < 0) {
    const gap = text === '' ? '' : lineEnd.repeat(text.endsWith('\n') ? 1 : 2)
    return text + gap + marked + lineEnd
  }
  if (start >= 0 && start < end && another === undefined) {
    return text.slice(0, start) + marked + text.slice(end + END.length)
  }
  throw new Refusal({
    code: 'install_failed',
    detail: `${START} and ${END} do not enclose one block, so it is unclear which lines are yours`,
    remedy: 'Remove what is left of that block, then install again.',
    location: { path },
  })
}

/** A marker begins or ends a line. Within a sentence, the user only speaks of it. */
function placesOf(marker: string, text: string): number[] {
  const atEdge = new RegExp(`(?<=^\\s*)${marker}|${marker}(?=\\s*$)`, 'gm')
  return [...text.matchAll(atEdge)].map(({ index }) => index)
}

function withServer(text: string, path: string): string {
  if (text.trim() === '') return prettyJson({ mcpServers: { concorde: SERVER } })
  const present = valueAt(settingsIn(text, path), ['mcpServers', 'concorde'], isObject)
  const wanted = { ...present, ...SERVER }
  return isDeepStrictEqual(present, wanted)
    ? text
    : withValue(text, ['mcpServers', 'concorde'], wanted)
}

function withHook(text: string, path: string): string {
  const { event, matcher, command } = MAIN_HOOK
  const group = { matcher, hooks: [{ type: 'command', command }] }
  if (text.trim() === '') return prettyJson({ hooks: { [event]: [group] } })
  const groups = valueAt(settingsIn(text, path), ['hooks', event], Array.isArray) ?? []
  // One that the user has adjusted stays as they made it.
  const isThere = JSON.stringify(groups).includes('concorde task main-hook')
  return isThere ? text : withValue(text, ['hooks', event, -1], group)
}

function settingsIn(text: string, path: string): JsonFile {
  return parseJson(decodeText(Buffer.from(text), path), path, 'install_failed')
}

function valueAt<Value>(
  file: JsonFile,
  [outer, inner]: [string, string],
  fits: (value: unknown) => value is Value,
): Value | undefined {
  const table = isObject(file.value) ? file.value[outer] : null
  const value = isObject(table) ? table[inner] : table === undefined ? undefined : null
  if (value === undefined || fits(value)) return value
  const detail = `${outer}.${inner} cannot be set: something of another kind is in its place`
  throw file.refusal('install_failed', [outer, inner], detail, 'Correct that, then install again.')
}
