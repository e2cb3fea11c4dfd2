/** Which paths a directory entry covers, as far as their names tell. */

const DOT_NAME = /(?:^|\/)\./
const BUILT_FOLDER = /(?:^|\/)(?:node_modules|__pycache__|build|dist)\//
const BUILT_FILE = /\.(?:pyc|log)$/
const NO_PROJECT_PATH = /[\\\p{Cc}]/u
const SKIPPED = new RegExp(
  [DOT_NAME, BUILT_FOLDER, BUILT_FILE, NO_PROJECT_PATH].map(({ source }) => source).join('|'),
  'u',
)
const BUILD_OUTPUT = /(?:^|\/)(?:build|dist)\//
const RESERVED = /^(?:\.concorde|generated|\.git)(?:\/|$)/

export function skipsFolder(name: string): boolean {
  return SKIPPED.test(`${name}/`)
}

export function skipsFile(name: string): boolean {
  return SKIPPED.test(name)
}

/** Whether `path` lies where no Module can bind anything. */
export function isReserved(path: string): boolean {
  return RESERVED.test(path)
}

/** In any folder and any letter case, since Git would take each for a repository. */
export function isGitMetadata(path: string): boolean {
  return /(?:^|\/)\.git(?:\/|$)/i.test(path)
}

/** Whether `path` may be in Git without a Module: it is reserved, or a product of the build. */
export function needsNoModule(path: string): boolean {
  return isReserved(path) || BUILD_OUTPUT.test(path)
}

/**
 * Whether the directory entry `folder` covers `path`. Only the names below the entry are tested,
 * so `.github/` or `src/build/` covers its files. A `path` that ends in `/` asks about a folder.
 */
export function covers(folder: string, path: string): boolean {
  return path.startsWith(folder) && !SKIPPED.test(path.slice(folder.length))
}
