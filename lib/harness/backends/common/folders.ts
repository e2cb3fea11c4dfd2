/** Where a backend's own files are mounted. No project lies there. */
export const AGENT_FOLDER = '/run/concorde'

/** What the host tells a worker as files: the task's change so far, and the log. Read-only. */
export const HISTORY_FOLDER = '/run/history'
