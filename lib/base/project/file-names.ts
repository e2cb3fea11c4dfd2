/** The files of a project that several parts read. */
export const CONFIG = '.concorde/config.json'
export const DEFAULT_REGISTRY = '.concorde/specs.json'
export const DRIFT_BASELINE = '.concorde/drift.json'
export const WORKERS_FILE = '.concorde/workers.json'
export const SANDBOX_FILE = '.concorde/sandbox.json'
export const CHECK_TIMES = '.concorde/check-times.json'
export const FRAMEWORK = '.concorde/framework'
export const LAUNCHER = '.concorde/bin/concorde'
export const BINDING = '.concorde/workspace.json'
export const SITE_FOLDER = 'docsite/'

/** These differ between worktrees that hold the same work. */
export const WORKTREE_RECORDS = [
  '.git',
  BINDING,
  CHECK_TIMES,
  '.concorde/decisions',
  '.concorde/issues',
]

/** In a task's folder, once `task run` has had the task. */
export const TASK_RUN_OPTIONS = 'run-options.json'

/** Where task worktrees go by default, relative to the primary checkout. */
export const WORKTREES = '.claude/worktrees'

/** Where they go if the primary checkout is sparse. `WORKTREES` then has a link to each. */
export const SPARSE_WORKTREES = '.concorde-worktrees'

/** Left by `concorde update` until a validation passes. */
export const UPDATE_MARK = '.concorde/update.json'
