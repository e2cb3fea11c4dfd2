const TOOL_OUTPUT = /(?:^|\/)(?:node_modules|__pycache__|\.venv)(?:\/|$)|\.(?:pyc|log)$/

const NEVER_A_FIXTURE = [
  /(?:^|\/)__pycache__(?:\/|$)|\.pyc$/,
  // A link in the folder's place, and the caches that test runners keep among the packages.
  /(?:^|\/)(?:node_modules|\.venv)$|(?:^|\/)node_modules\/\./,
  /(?:^|\/)(?:\.?(?:npm|pnpm|yarn|lerna)-(?:debug|error)|hs_err_pid\d+)\.log$/,
]

/** Whether a new path has a name that tools leave behind, ignored by Git or not. */
export function hasToolOutputName(path: string): boolean {
  return TOOL_OUTPUT.test(path)
}

/** Whether a path with such a name could be a test's data instead: a log, or a made-up package. */
export function mayBeFixture(path: string): boolean {
  return !NEVER_A_FIXTURE.some((pattern) => pattern.test(path))
}
