/** Which paths a directory entry covers, as far as their names tell. */

const SKIPPED_FOLDERS = new Set(['node_modules', '__pycache__', 'build', 'dist'])
const SKIPPED_NAME = /^\.|[\\\p{Cc}]/u
const SKIPPED_SUFFIX = /\.(?:pyc|log)$/
const RESERVED = /^(?:\.concorde|generated|\.git)(?:\/|$)/

export function skipsFolder(name: string): boolean {
  return SKIPPED_FOLDERS.has(name) || SKIPPED_NAME.test(name)
}

export function skipsFile(name: string): boolean {
  return SKIPPED_NAME.test(name) || SKIPPED_SUFFIX.test(name)
}

/** Whether `path` lies where no Module can bind anything. */
export function isReserved(path: string): boolean {
  return RESERVED.test(path)
}

/**
 * Whether the directory entry `folder` covers `path`. Only the names below the entry are tested,
 * so `.github/` or `src/build/` covers its files. A `path` that ends in `/` asks about a folder.
 */
export function covers(folder: string, path: string): boolean {
  if (!path.startsWith(folder)) return false
  const folders = path.slice(folder.length).split('/')
  const file = folders.pop() ?? ''
  return !skipsFile(file) && !folders.some(skipsFolder)
}
