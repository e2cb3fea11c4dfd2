import type { Grant } from '#schemas/grant'
import { shellCommand } from '../../../base/text/text.ts'
import { HOME } from '../../view/view.ts'
import { abilitiesOf } from '../agents.ts'
import { CONTROL, HISTORY } from '../places.ts'
import { CREDENTIAL_VARIABLES } from './login.ts'

/** Claude Code's own files, as they are named inside the view. */
export const INSIDE = {
  config: `${CONTROL}/config`,
  settings: `${CONTROL}/settings.json`,
  hook: `${CONTROL}/hook.cjs`,
  policy: `${CONTROL}/policy.json`,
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

/** No path of the grant is listed here: a thousand rules would cost seconds in each shell call. */
export function settingsFor(tools: string[], outputs: string): object {
  const saved = `${INSIDE.config}/${outputs}`
  // A rule takes an absolute path after two slashes.
  const reads = [saved, HISTORY].map((folder) => `Read(/${folder}/**)`)
  const command = `${shellCommand([process.execPath, INSIDE.hook, INSIDE.policy])} || exit 2`
  const hooks = [{ type: 'command', command, timeout: HOOK_SECONDS }]
  const settings = {
    permissions: { allow: reads },
    hooks: {
      PermissionRequest: [{ matcher: 'Write|Edit|NotebookEdit|Bash', hooks }],
      PreToolUse: [{ matcher: 'Read|Write|Edit|NotebookEdit', hooks }],
    },
  }
  if (!tools.includes('Bash')) return settings
  return {
    ...settings,
    permissions: { allow: [...reads, 'Bash'] },
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      // Started by root, bubblewrap covers parts of /proc, and the kernel then refuses a nested one.
      enableWeakerNestedSandbox: process.getuid?.() === 0,
      network: { allowedDomains: [] },
      filesystem: { denyRead: [INSIDE.config], allowRead: [saved], allowWrite: [HOME, '/tmp'] },
      credentials: {
        envVars: [...CREDENTIAL_VARIABLES, 'ANTHROPIC_CUSTOM_HEADERS'].map((name) => ({
          name,
          mode: 'deny',
        })),
      },
    },
  }
}
