/** Writes the settings, the policy and the `concorde` wrapper that a task's sessions use. */

import { join } from 'node:path'
import { replaceFile, replaceJson } from '../../base/files/files.ts'
import { withHooks } from '../../base/git/hooks.ts'
import { findUserIgnoreFile } from '../../base/git/ignore-rules.ts'
import { listTrackedFiles } from '../../base/git/list-files.ts'
import { installedFile } from '../../base/installation/installation.ts'
import { askGitOnce, findProtectedPlaces } from '../../base/ownership/protected-places.ts'
import { findNode } from '../../base/process/search-path.ts'
import { requireProject } from '../../base/project/project.ts'
import { shellCommand } from '../../base/text/text.ts'
import type { Task } from '../tasks/record.ts'
import type { Policy } from './boundary/policy.ts'
import { listReadOnlyPaths } from './boundary/read-only-paths.ts'
import { mcpConfigFor } from './mcp-servers.ts'
import { buildSessionSettings, GATE } from './settings.ts'

export interface RuntimeFiles {
  settings: string
  mcp_config: string
}

export function runtimeFolder({ folder }: Task): string {
  return join(folder, 'runtime')
}

export async function writeRuntimeFiles(task: Task): Promise<RuntimeFiles> {
  const pathOf = (name: string) => join(runtimeFolder(task), name)
  const project = requireProject(task.record.worktree)
  const { allow = [] } = task.record
  const tracked = listTrackedFiles(project.root)
  const places = await findProtectedPlaces(project.root, askGitOnce(project.root, tracked))
  const policy: Policy = {
    task: task.record.id,
    project,
    binFolder: pathOf('bin'),
    usersIgnoreFile: await findUserIgnoreFile(project.root),
    ignoreFile: pathOf('ignore'),
    hooksFolder: (await withHooks(project.root)).hooksFolder,
    allow,
    protected: places,
  }
  const policyFile = pathOf('policy.json')
  const runtime = { settings: pathOf('settings.json'), mcp_config: pathOf('mcp.json') }
  const gate = shellCommand([findNode(), installedFile(GATE.bundle), policyFile])
  replaceJson(policyFile, policy)
  replaceFile(join(policy.binFolder, 'concorde'), `#!/bin/sh\nexec ${gate} "$@"\n`, 0o755)
  const readOnly = listReadOnlyPaths(policy, await tracked)
  replaceJson(runtime.settings, buildSessionSettings(project, policyFile, readOnly))
  replaceJson(runtime.mcp_config, mcpConfigFor(project, allow))
  return runtime
}
