/** Where a backend's own files are mounted. No project lies there. */
export const CONTROL = '/run/concorde'

/** What the host tells a worker as files: the task's change so far, and the log. Read-only. */
export const HISTORY = '/run/history'
