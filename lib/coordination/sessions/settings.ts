/** What a task session adds to the user's own configuration of Claude Code. */
import { join } from 'node:path'
import { installedFile } from '../../base/installation/installation.ts'
import type { Project } from '../../base/project/project.ts'
import { shellCommand } from '../../base/text/text.ts'
import { BOUNDARY_FILES } from './boundary/policy.ts'
import { readServerApprovals } from './mcp-servers.ts'

export const HOOK = {
  source: 'lib/coordination/sessions/boundary/hook.ts',
  bundle: 'dist/lib/session-hook.cjs',
}
export const GATE = {
  source: 'lib/coordination/sessions/boundary/gate.ts',
  bundle: 'dist/lib/session-gate.cjs',
}

/** These write the shared Git folder, but none can leave the task's branch or move another. */
const GIT_COMMANDS = ['add', 'rm', 'mv', 'restore', 'commit', 'revert', 'merge']

/** Claude Code lets a command line past the sandbox only if each of its parts is one of these. */
const UNSANDBOXED_COMMANDS = ['concorde *', ...GIT_COMMANDS.map((word) => `git ${word} *`)]

export function buildSessionSettings(project: Project, policyFile: string): object {
  const { root, gitFolder } = project
  // Any other failure of a hook would let the tool go ahead.
  const command = `${shellCommand([process.execPath, installedFile(HOOK.bundle), policyFile])} || exit 2`
  const hooks = [{ type: 'command', command }]
  return {
    ...readServerApprovals(project),
    disableAllHooks: false,
    hooks: {
      SessionStart: [{ hooks }],
      PreToolUse: [{ matcher: 'Write|Edit|NotebookEdit|Bash', hooks }],
    },
    permissions: {
      allow: [...UNSANDBOXED_COMMANDS.map((pattern) => `Bash(${pattern})`), 'mcp__concorde'],
      // Nobody is there to answer, and the session has its worktree.
      deny: ['AskUserQuestion', 'EnterWorktree', 'ExitWorktree'],
    },
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      excludedCommands: UNSANDBOXED_COMMANDS,
      filesystem: {
        // In a linked worktree, Claude Code would let the shell move every branch.
        denyWrite: [gitFolder, ...BOUNDARY_FILES.map((name) => join(root, name))],
      },
    },
  }
}
