/** Keeps the sandbox's placeholders out of commits, without a change to the repository's settings. */
import { join } from 'node:path'
import { listIfPresent, readIfPresent, replaceFile } from '../../../base/files/files.ts'
import { isPlaceholder, PLACEHOLDER_NAMES } from '../../../base/ownership/placeholders.ts'
import type { Policy } from './policy.ts'

/**
 * Lists each name that a placeholder has now or could take at any moment, as a sandboxed command may
 * start while a delivery runs. A name that has come to hold something is work, and is left out.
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
    // Last, so that they win.
    readIfPresent(usersIgnoreFile) ?? '',
  ].join('\n')
  if (readIfPresent(ignoreFile)?.toString() !== rules) replaceFile(ignoreFile, rules)
}
