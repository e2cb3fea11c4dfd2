/** What the installer cannot do for the project's tools, since their settings are code or have no such list. */
import { join } from 'node:path'
import { isFile, listIfPresent, readIfPresent } from '../../base/files.ts'
import { isObject, jsonOrUndefined } from '../../base/json.ts'
import { WORKTREES } from '../../base/places.ts'

export interface Advice {
  detail: string
  fix: string
}

/** These also collect the copies of the project's files in the worktree of each open task. */
const COLLECTORS = [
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

export function toolAdvice(root: string): Advice[] {
  const textOf = (name: string) =>
    isFile(join(root, name)) ? `${readIfPresent(join(root, name))}` : ''
  const manifest = jsonOrUndefined(textOf('package.json').trim())
  if (!isObject(manifest)) return []
  const names = listIfPresent(root).map(({ name }) => name)
  const scripts = Object.values(manifest.scripts ?? {}).join('\n')

  const advice = COLLECTORS.flatMap(({ name, settings, needsSettings, fix }) => {
    const text = names
      .filter((each) => settings.test(each))
      .map(textOf)
      .join('')
    const isUsed = needsSettings ? text !== '' : new RegExp(`(?<![\\w-])${name}\\b`).test(scripts)
    const isNarrowed = /\.claude|gitignore|\b(?:roots|include|dir)["']?:/i.test(text)
    const detail = `while a task is open, ${name} in this checkout may also read the task's files in ${WORKTREES}/`
    return isUsed && !isNarrowed ? { detail, fix } : []
  })
  const isPublished = manifest.version && !manifest.private
  if (isPublished && !manifest.files && !names.includes('.npmignore')) {
    advice.push({
      detail: 'npm publish would include the Specs and the settings for agents',
      fix: 'List what to publish under "files" in package.json, or set "private": true there.',
    })
  }
  return advice
}
