import type { Link } from '../../base/errors/refusal.ts'

/** The last one counts, as the project itself may lie in such a folder. */
const IN_HISTORY = /.*\.concorde\/history\/(([\w-]+)(?:\.\d+)?)(?:\/|$)/s

/** A task's folder moves to the history when the task ends. This points a node's error at the new place. */
export function followMove(error: Link, nodeFolder: string): Link {
  const [, key, task] = IN_HISTORY.exec(nodeFolder) ?? []
  if (!key) return error
  const moved = JSON.stringify(error).replace(/\.concorde\/tasks\/([\w-]+)/g, (path, name) =>
    name === task ? `.concorde/history/${key}` : path,
  )
  return JSON.parse(moved)
}
