/** Where an agent's own files are mounted inside the view. */
export const AGENT_FOLDER = '/run/concorde'

/** Where the task's diff so far and the Git log are mounted, read-only. */
export const HISTORY_FOLDER = '/run/history'
