import type { Grant } from '#schemas/grant'
import { findNode } from '../../../base/process/search-path.ts'
import { chosenConfinement } from '../../../base/programs/confinement.ts'
import { shellCommand } from '../../../base/text/text.ts'
import { GATEWAY_FOLDER, GATEWAY_VARIABLES } from '../../../kernel/sandbox/network.ts'
import type { SandboxPaths } from '../../../kernel/sandbox/paths.ts'
import { HOME } from '../../view/view.ts'
import { abilitiesOf } from '../common/agents.ts'
import { AGENT_FOLDER, HISTORY_FOLDER } from '../common/folders.ts'

/** Claude Code's own files, as they are named inside the view. */
export const PATHS_IN_VIEW = {
  config: `${AGENT_FOLDER}/config`,
  login: `${AGENT_FOLDER}/login`,
  settings: `${AGENT_FOLDER}/settings.json`,
  hook: `${AGENT_FOLDER}/hook.cjs`,
  policy: `${AGENT_FOLDER}/policy.json`,
  shellSetup: `${AGENT_FOLDER}/shell-setup.sh`,
}

/** By default, a hook that hangs would hold up the round for minutes at each use of a tool. */
const HOOK_SECONDS = 10

export function toolsFor(grant: Grant): string[] {
  const { canWrite, hasShell } = abilitiesOf(grant)
  return [
    'Read',
    'Glob',
    'Grep',
    ...(canWrite ? ['Edit', 'Write', 'NotebookEdit'] : []),
    ...(hasShell ? ['Bash'] : []),
  ]
}

/**
 * `hidden` names the variables that the shell must not get. No path of the grant is listed here: a
 * thousand rules would cost seconds in each shell call.
 */
export function buildSettings(
  tools: string[],
  outputs: string,
  paths: SandboxPaths,
  hidden: string[],
): object {
  const saved = `${PATHS_IN_VIEW.config}/${outputs}`
  // A rule takes an absolute path after two slashes.
  const reads = [saved, HISTORY_FOLDER].map((folder) => `Read(/${paths.inside(folder)}/**)`)
  const hook = [PATHS_IN_VIEW.hook, PATHS_IN_VIEW.policy].map((file) => paths.inside(file))
  const command = `${shellCommand([findNode(), ...hook])} || exit 2`
  const hooks = [{ type: 'command', command, timeout: HOOK_SECONDS }]
  const settings = {
    permissions: { allow: reads },
    hooks: {
      PermissionRequest: [{ matcher: 'Write|Edit|NotebookEdit|Bash', hooks }],
      PreToolUse: [{ matcher: 'Read|Write|Edit|NotebookEdit', hooks }],
    },
  }
  if (!tools.includes('Bash')) return settings
  const withShell = { ...settings, permissions: { allow: [...reads, 'Bash'] } }
  if (!chosenConfinement().allowsInnerSandbox) return withShell
  return {
    ...withShell,
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      // Started by root, bubblewrap covers parts of /proc, and the kernel then refuses a nested one.
      enableWeakerNestedSandbox: process.getuid?.() === 0,
      network: { allowedDomains: [] },
      filesystem: {
        denyRead: [PATHS_IN_VIEW.config, PATHS_IN_VIEW.login, GATEWAY_FOLDER],
        allowRead: [saved],
        allowWrite: [HOME, '/tmp'],
      },
      credentials: {
        envVars: [...hidden, ...GATEWAY_VARIABLES].map((name) => ({ name, mode: 'deny' })),
      },
    },
  }
}
