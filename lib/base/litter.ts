const TOOL_LEAVINGS = /(?:^|\/)(?:node_modules|__pycache__|\.venv)(?:\/|$)|\.(?:pyc|log)$/

/** Whether a new path is what tools leave behind, and so nobody's change, ignored by Git or not. */
export function isLitter(path: string): boolean {
  return TOOL_LEAVINGS.test(path)
}
