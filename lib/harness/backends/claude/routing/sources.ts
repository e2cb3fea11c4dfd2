/** The places that Claude Code takes its variables and settings from. */
import { homedir } from 'node:os'
import { isAbsolute, join, resolve } from 'node:path'
import { Refusal } from '../../../../base/errors/refusal.ts'
import { isFile, listIfPresent } from '../../../../base/files/files.ts'
import { readStoredFile } from '../../../../base/files/stored.ts'
import { listTrackedFiles } from '../../../../base/git/list-files.ts'
import { isObject, jsonOrUndefined, parseJson } from '../../../../base/json/json.ts'
import { type Environment, withHome } from '../../../../base/process/environment.ts'
import type { Project } from '../../../../base/project/project.ts'
import { decodeText } from '../../../../base/text/text.ts'
import { isOn } from './variables.ts'

export interface Source {
  /** Absent for the shell. */
  path?: string
  /** False for a file that a commit, a task or a server may have written. */
  isUsers: boolean
  env: Environment
  settings: Record<string, unknown>
}

export const LOCAL_SETTINGS = '.claude/settings.local.json'
const PROJECT_SETTINGS = '.claude/settings.json'

const MANAGED_FOLDER =
  process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code'

const INVALID = 'claude_settings_invalid'

/** In Claude Code's order, in which a later source wins. */
export async function readSources({ root, primary }: Project): Promise<Source[]> {
  const shell = { isUsers: true, env: process.env as Environment, settings: {} }
  // An editor or a desktop program that starts Claude Code sets this, to overrule all settings.
  if (isOn(process.env.CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST)) return [shell]
  const { folder, stateFile } = locateUserFiles()
  const isUsers = isAbsolute(folder)
  const ofWorktree = root === primary ? [] : [PROJECT_SETTINGS, LOCAL_SETTINGS]
  return [
    shell,
    { ...readSource(stateFile, isUsers), settings: {} },
    // A copy of an organization's settings, which only Claude Code can verify.
    readSource(join(folder, 'remote-settings.json'), false),
    readSource(join(folder, 'settings.json'), isUsers),
    readSource(join(primary, PROJECT_SETTINGS), false),
    ...ofWorktree.map((path) => readSource(join(root, path), false)),
    readSource(join(primary, LOCAL_SETTINGS), await hasOwnLocalSettings(primary)),
    ...listManagedFiles().map((path) => readSource(path, true)),
  ]
}

export function locateUserFiles() {
  const given = process.env.CLAUDE_CONFIG_DIR
  const folder = given || join(homedir(), '.claude')
  return {
    folder,
    stateFile: join(given || homedir(), '.claude.json'),
    loginFile: join(folder, '.credentials.json'),
  }
}

/** A relative path starts at the home folder, as it must never name a file of the project. */
export function resolveUserPath(path: string): string {
  return resolve(homedir(), withHome(path))
}

/** Claude Code skips a damaged file in silence. A worker would then go to the wrong provider. */
export function readClaudeFile(path: string): Record<string, unknown> {
  try {
    const text = decodeText(readStoredFile(path, INVALID) ?? Buffer.alloc(0), path).trimEnd()
    // Like Claude Code, this accepts a key that is repeated.
    const value = jsonOrUndefined(text || '{}') ?? parseJson(text, path, INVALID).value
    if (isObject(value)) return value
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    const { detail, location = { path } } = error.fields
    // The text that the message quotes may be a key.
    throw invalidSettings(detail.replace(/ at .*/s, ''), location)
  }
  throw invalidSettings('this should be a JSON object', { path })
}

export function invalidSettings(detail: string, location: Refusal['fields']['location']): Refusal {
  return new Refusal({
    code: INVALID,
    reason: 'environment',
    detail: `Claude Code's settings are invalid: ${detail}`,
    remedy: 'Correct them. They decide which provider the worker uses.',
    location,
  })
}

function readSource(file: string, isUsers: boolean): Source {
  const path = resolve(file)
  const { env = {}, ...settings } = readClaudeFile(path)
  if (!isObject(env)) throw invalidSettings('"env" should be an object', { path })
  const variables = Object.entries(env).map(([name, value]) => {
    const text = `${value ?? ''}`
    if (!isObject(value) && !`${name}${text}`.includes('\0')) return [name, text]
    throw invalidSettings(`${name} in "env" should be plain text`, { path })
  })
  return { path, isUsers, env: Object.fromEntries(variables), settings }
}

/** A commit can bring the file, or a link or a submodule in place of its folder. */
async function hasOwnLocalSettings(primary: string): Promise<boolean> {
  if (!isFile(join(primary, LOCAL_SETTINGS))) return true
  // A file system may ignore letter case, so Git is asked for all files.
  const tracked = await listTrackedFiles(primary)
  return !tracked.some((path) => ['.claude', LOCAL_SETTINGS].includes(path.toLowerCase()))
}

function listManagedFiles(): string[] {
  const folder = join(MANAGED_FOLDER, 'managed-settings.d')
  const names = listIfPresent(folder).map(({ name }) => name)
  return [
    join(MANAGED_FOLDER, 'managed-settings.json'),
    ...names
      .filter((name) => /^[^.].*\.json$/.test(name))
      .sort()
      .map((name) => join(folder, name)),
  ]
}
