/**
 * Keeps the sandbox's placeholder files out of commits, without changing the repository's settings.
 */
import { join } from 'node:path'
import { listIfPresent, readIfPresent, replaceFile } from '../../../base/files/files.ts'
import { isPlaceholder, PLACEHOLDER_NAMES } from '../../../base/ownership/placeholders.ts'
import type { Policy } from './policy.ts'

/**
 * Ignores every name that a placeholder has or could get, because a sandboxed command may create
 * one while a delivery runs. A path with real content is the session's work, and is not ignored.
 */
export function refreshIgnoreFile({
  project: { root },
  ignoreFile,
  usersIgnoreFile,
}: Policy): void {
  const real = listIfPresent(join(root, '.claude'))
    .map(({ name }) => `.claude/${name}`)
    .filter((path) => !isPlaceholder(root, path))
  const rules = [
    ...PLACEHOLDER_NAMES.filter((name) => isPlaceholder(root, name)).map((name) => `/${name}`),
    '/.claude/*',
    ...real.map((path) => `!/${path.replace(/[\\*?[ ]/g, '\\$&')}`),
    // The user's rules come last, so that they take precedence.
    readIfPresent(usersIgnoreFile) ?? '',
  ].join('\n')
  if (readIfPresent(ignoreFile)?.toString() !== rules) replaceFile(ignoreFile, rules)
}
