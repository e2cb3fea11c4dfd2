import { existsSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import { futureRealPath } from '../../../base/files/files.ts'
import { isWithin } from '../../../base/files/paths.ts'
import type { Levels } from '../../../base/ownership/levels.ts'
import { AGENT_FOLDER } from './folders.ts'

/** The agent's own environment and configuration, which hold its login. */
const SECRET_FOLDERS = ['/proc', AGENT_FOLDER]

/** Claude Code saves long outputs among its configuration, and tells the model to read them there. */
const SAVED_OUTPUTS = new RegExp(`^${AGENT_FOLDER}/config/projects/[^/]+/[^/]+/tool-results/`)

/** Every refusal ends with this. */
export const STOP_ADVICE =
  'If the job cannot be done without it, stop with the status "blocked" and say what you need.'

/**
 * Says why a worker's file tool may not use the path `typed`, or returns undefined if it may. This
 * runs inside the view. The mounts and the audit enforce the grant; this only warns the worker
 * before it wastes a round. `root` is as the agent sees it, so it starts with the `prefix` of
 * its `SandboxPaths`.
 */
export function explainRefusal(
  levels: Levels,
  root: string,
  use: 'read' | 'write',
  typed: string,
  prefix = '',
): string | undefined {
  const real = futureRealPath(resolve(root, typed))
  if (!isWithin(real, root)) {
    if (isWithin(real, root.slice(prefix.length)))
      return `${typed} is not in your copy of the project. Use a path relative to ${root}/.`
    const place = isWithin(real, prefix) ? real.slice(prefix.length) : real
    const isSecret =
      SECRET_FOLDERS.some((folder) => isWithin(place, folder)) && !SAVED_OUTPUTS.test(place)
    return use === 'write' || isSecret
      ? `${typed} is outside the worktree. ${STOP_ADVICE}`
      : undefined
  }
  const path = relative(root, real)
  const level = levels.of(path)
  if (use === 'write')
    return level === 'rw' ? undefined : `${levels.whyNotWritable(path)}. ${STOP_ADVICE}`
  if (level === 'names') {
    return `${path} is known by name only under this grant, so it is empty here. ${STOP_ADVICE}`
  }
  const isHidden = level === 'none' && !existsSync(real)
  return isHidden ? `${path} is outside this grant, or does not exist. ${STOP_ADVICE}` : undefined
}
