/** Advice for the tools whose settings the installer cannot edit, because they are code or have no ignore list. */
import { join } from 'node:path'
import { isFile, listIfPresent, readIfPresent } from '../../base/files/files.ts'
import { isObject, jsonOrUndefined } from '../../base/json/json.ts'
import { installedParts } from '../../base/parts.ts'
import { WORKTREES } from '../../base/project/file-names.ts'

export interface Advice {
  detail: string
  fix: string
}

/** By default these also find the project's files in each task's worktree. */
const TOOLS_THAT_READ_WORKTREES = [
  {
    name: 'jest',
    settings: /^jest\.config\.|^package\.json$/,
    fix: `Add to its settings: modulePathIgnorePatterns: ["<rootDir>/${WORKTREES}/"]`,
  },
  {
    name: 'vitest',
    settings: /^vite(?:st)?\.config\./,
    fix: `Add to its "test" settings: exclude: [...configDefaults.exclude, "${WORKTREES}/**"]`,
  },
  {
    name: 'eslint',
    settings: /^eslint\.config\./,
    needsSettings: true,
    fix: `Add to the list in its settings: { ignores: ["${WORKTREES}/"] }`,
  },
]

export function listToolAdvice(root: string): Advice[] {
  const manifest = readManifest(root)
  const names = listIfPresent(root).map(({ name }) => name)
  const scripts = Object.values(manifest.scripts ?? {}).join('\n')

  const tools = installedParts(root).includes('coordination') ? TOOLS_THAT_READ_WORKTREES : []
  const advice = tools.flatMap(({ name, settings, needsSettings, fix }) => {
    const text = names
      .filter((each) => settings.test(each))
      .map((each) => readTextIfFile(root, each))
      .join('')
    const isUsed = needsSettings ? text !== '' : new RegExp(`(?<![\\w-])${name}\\b`).test(scripts)
    const isNarrowed = /\.claude|gitignore|\b(?:roots|include|dir)["']?:/i.test(text)
    const detail = `While a task is open, ${name} in this checkout may also read the task's files in ${WORKTREES}/`
    return isUsed && !isNarrowed ? { detail, fix } : []
  })
  if (publishesEverything(root)) {
    advice.push({
      detail: 'npm publish would include the Specs and the settings for agents',
      fix: 'List what to publish under "files" in package.json, or set "private": true there.',
    })
  }
  return advice
}

/** Whether this is an npm package with no list of what to publish, or to leave out. */
export function publishesEverything(root: string): boolean {
  const { version, files, private: isPrivate } = readManifest(root)
  return Boolean(version) && !isPrivate && !files && !isFile(join(root, '.npmignore'))
}

function readManifest(root: string): Record<string, unknown> {
  const manifest = jsonOrUndefined(readTextIfFile(root, 'package.json').trim())
  return isObject(manifest) ? manifest : {}
}

function readTextIfFile(root: string, name: string): string {
  return isFile(join(root, name)) ? `${readIfPresent(join(root, name))}` : ''
}
