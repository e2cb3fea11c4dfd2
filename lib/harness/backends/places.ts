/** Where a backend's own files are mounted. No project lies there. */
export const CONTROL = '/run/concorde'
