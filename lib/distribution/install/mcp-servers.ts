/** Registers Concorde's MCP servers in an agent's settings, beside the user's own. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Part } from '#schemas/receipt'
import { Refusal } from '../../base/errors/refusal.ts'
import { emptyTowards, withoutValue } from '../../base/json/edit.ts'
import { isObject } from '../../base/json/json.ts'
import type { GuardedAgent } from '../../base/programs/agent-hooks.ts'
import { LAUNCHER } from '../../base/project/file-names.ts'
import { findPrefix } from '../../base/project/subfolder.ts'
import { shellCommand } from '../../base/text/text.ts'
import { createRuleLinesEdit } from './ignore-lists.ts'
import { readSetting, withSetting } from './settings-file.ts'
import { readLineWidth } from './tool-ignores.ts'
import type { UserFileEdit } from './user-files.ts'

interface Server {
  name: string
  entry: Record<string, unknown>
  /** Whether the entry under this name is one that the user wrote, and that must stay as it is. */
  isUsersOwn?(present: Record<string, unknown>): boolean
}

const SPEC_SERVER = 'concorde-spec'

/** The project MCP server is registered when it has tools for one of these. */
const PARTS_WITH_TOOLS: Part[] = ['coordination', 'issues', 'workflow']

/** For Claude Code. Copilot reads the same file. */
export function listMcpJsonEdits(root: string, parts: Part[]): UserFileEdit[] {
  const servers = [
    ...(parts.some((part) => PARTS_WITH_TOOLS.includes(part))
      ? [{ name: 'concorde', entry: startFromRoot(root, 'project-mcp') }]
      : []),
    ...(parts.includes('spec') ? [specServer(startFromRoot(root, 'spec-mcp'))] : []),
  ]
  return servers.length > 0 ? [createServersEdit(root, '.mcp.json', 'mcpServers', servers)] : []
}

export function listSpecServerEdits(root: string, agent: GuardedAgent): UserFileEdit[] {
  const { command, args } = startFromRoot(root, 'spec-mcp')
  const inJson = (path: string, key: string, entry: Server['entry'], blank?: string) => [
    {
      ...createServersEdit(root, path, key, [specServer(entry)], blank),
      field: [key, SPEC_SERVER] as [string, string],
    },
  ]
  switch (agent) {
    case 'codex':
      return [createTomlEdit('.codex/config.toml', { command, args })]
    case 'gemini':
      return inJson('.gemini/settings.json', 'mcpServers', { command, args })
    case 'cursor':
      // Cursor does not start a server in the project.
      return inJson('.cursor/mcp.json', 'mcpServers', {
        command: `${CURSOR_ROOT}/${LAUNCHER}`,
        args: ['spec-mcp', '--root', CURSOR_ROOT],
      })
    case 'opencode':
      return inJson(
        existsSync(join(root, 'opencode.jsonc')) ? 'opencode.jsonc' : 'opencode.json',
        'mcp',
        { type: 'local', command: [command, ...args] },
        // opencode would otherwise add this itself.
        '{"$schema": "https://opencode.ai/config.json"}',
      )
    default:
      return []
  }
}

// biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor fills it in.
const CURSOR_ROOT = '${workspaceFolder}'

/** An agent that was opened in a subfolder starts its servers there. */
function startFromRoot(root: string, name: string) {
  const prefix = findPrefix(root)
  const below = prefix && shellCommand([`/${prefix}`])
  const script = `cd "$(git rev-parse --show-toplevel)"${below} && exec ${LAUNCHER} "$@"`
  return { command: 'sh', args: ['-c', script, 'concorde', name] }
}

function specServer(entry: Server['entry']): Server {
  const ours = [entry, { command: LAUNCHER, args: ['spec-mcp'] }]
  return {
    name: SPEC_SERVER,
    entry,
    isUsersOwn: (present) => !ours.some((each) => isDeepStrictEqual(present, each)),
  }
}

function createServersEdit(
  root: string,
  name: string,
  key: string,
  servers: Server[],
  blank?: string,
): UserFileEdit {
  const read = (text: string, path: string, server: Server) =>
    readSetting({ name, path, text }, [key, server.name], isObject)
  return {
    path: name,
    encoding: 'utf8',
    blank,
    add: (original, path) =>
      servers.reduce((text, server) => {
        const present = read(text, path, server)
        const wanted = { ...present, ...server.entry }
        if (present && (server.isUsersOwn?.(present) || isDeepStrictEqual(present, wanted))) {
          return text
        }
        return layOutArgs(withSetting(text, [key, server.name], wanted, blank), readLineWidth(root))
      }, original),
    findEmpty: (text) => emptyTowards(text, [key]),
    remove: (original, path, foundEmpty) =>
      servers.reduceRight((text, server) => {
        const present = read(text, path, server)
        const isOurs = present && !server.isUsersOwn?.(present)
        return isOurs ? withoutValue(text, [key, server.name], foundEmpty) : text
      }, original),
  }
}

/** Prettier and Biome put a list on one line if it fits there. */
function layOutArgs(text: string, lineWidth: number): string {
  const ourList = /^([ \t]*"\w+": )\[\r?\n((?:[ \t]*".*\r?\n){3,5})[ \t]*\]/gm
  return text.replace(ourList, (whole, start: string, items: string) => {
    const line = `${start}[${items.trim().replace(/\s*\n\s*/g, ' ')}]`
    const isOurs = /"(?:spec|project)-mcp"/.test(items)
    return isOurs && line.replaceAll('\t', '  ').length <= lineWidth ? line : whole
  })
}

function createTomlEdit(name: string, { command, args }: { command: string; args: string[] }) {
  const block = createRuleLinesEdit(name, [
    `[mcp_servers.${SPEC_SERVER}]`,
    `command = ${JSON.stringify(command)}`,
    `args = [${args.map((each) => JSON.stringify(each)).join(', ')}]`,
  ])
  return {
    ...block,
    add(text: string, path: string) {
      const users = block.remove(text, path).replace(/^\s*#.*/gm, '')
      if (users.includes(SPEC_SERVER)) return block.remove(text, path)
      if (!/^\s*["']?mcp_servers["']?\s*=/m.test(users)) return block.add(text, path)
      throw new Refusal({
        code: 'install_failed',
        detail: 'mcp_servers is an inline table, to which TOML lets nothing be added',
        remedy: 'Give each server a [mcp_servers.NAME] table, then run the command again.',
        location: { path },
      })
    },
  }
}
