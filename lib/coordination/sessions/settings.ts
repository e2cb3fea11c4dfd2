/** What a task session adds to the user's own configuration of Claude Code. */

import { join } from 'node:path'
import { installedFile } from '../../base/installation/installation.ts'
import { findNode } from '../../base/process/search-path.ts'
import { TASK_SESSION_VARIABLE } from '../../base/programs/agent-hooks.ts'
import type { Project } from '../../base/project/project.ts'
import { shellCommand } from '../../base/text/text.ts'
import { readServerApprovals } from './mcp-servers.ts'

export const HOOK = {
  source: 'lib/coordination/sessions/boundary/hook.ts',
  bundle: 'dist/lib/session-hook.cjs',
}
export const GATE = {
  source: 'lib/coordination/sessions/boundary/gate.ts',
  bundle: 'dist/lib/session-gate.cjs',
  sharesPackages: true,
}

/** These need to write the shared Git folder, but cannot switch branches or move another branch. */
const GIT_COMMANDS = ['add', 'rm', 'mv', 'restore', 'commit', 'revert', 'merge']

/**
 * Claude Code runs a command line outside the sandbox only if every command in it matches one of
 * these.
 */
const UNSANDBOXED_COMMANDS = ['concorde *', ...GIT_COMMANDS.map((word) => `git ${word} *`)]

export function buildSessionSettings(
  project: Project,
  policyFile: string,
  readOnly: string[],
): object {
  const { root, gitFolder } = project
  // Only exit status 2 blocks the tool, so a crash of the hook must end with that status.
  const command = `${shellCommand([findNode(), installedFile(HOOK.bundle), policyFile])} || exit 2`
  const hooks = [{ type: 'command', command }]
  return {
    ...readServerApprovals(project),
    disableAllHooks: false,
    env: { [TASK_SESSION_VARIABLE]: '1' },
    hooks: {
      SessionStart: [{ hooks }],
      PreToolUse: [{ matcher: 'Write|Edit|NotebookEdit|Bash', hooks }],
    },
    permissions: {
      allow: [...UNSANDBOXED_COMMANDS.map((pattern) => `Bash(${pattern})`), 'mcp__concorde'],
      // A background session has nobody to ask, and must stay in the task's worktree.
      deny: ['AskUserQuestion', 'EnterWorktree', 'ExitWorktree'],
    },
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      excludedCommands: UNSANDBOXED_COMMANDS,
      filesystem: {
        // Claude Code would otherwise let a linked worktree's shell write the shared Git folder,
        // and so move any branch.
        denyWrite: [gitFolder, ...readOnly.map((name) => join(root, name))],
      },
    },
  }
}
