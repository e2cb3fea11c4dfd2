import { findProgram } from '../../../base/process/search-path.ts'
import { nestedIsolation, requireBubblewrap } from '../../../base/programs/bubblewrap.ts'
import { chosenConfinement } from '../../../base/programs/confinement.ts'
import { shellCommand } from '../../../base/text/text.ts'
import { GATEWAY_VARIABLES, NETWORK_VARIABLES } from '../../../kernel/sandbox/network.ts'
import { AGENT_FOLDER } from '../common/folders.ts'
import type { Setup } from './setup.ts'

/** The variables that an agent has, and its shell must not. */
export function hiddenVariables(env: object): string[] {
  return [...Object.keys(env), ...NETWORK_VARIABLES, ...GATEWAY_VARIABLES]
}

/** The script at `SHELL`. Given a file, it is plain bash, since the agent itself may be a bash script. */
export function buildShell({ env, habits: { outputFolder } }: Setup): string {
  const bash = findProgram('bash') ?? '/bin/sh'
  const sandbox = chosenConfinement().allowsInnerSandbox
    ? [
        ...[requireBubblewrap(), '--dev-bind', '/', '/', '--tmpfs', AGENT_FOLDER],
        ...(outputFolder ? ['--ro-bind-try', outputFolder, outputFolder] : []),
        ...[...nestedIsolation(), '--'],
      ]
    : []
  const unset = hiddenVariables(env).flatMap((name) => ['-u', name])
  return `#!/bin/sh
case $1 in -*) exec ${shellCommand(['/usr/bin/env', ...unset, ...sandbox, bash])} "$@" ;; esac
exec ${shellCommand([bash])} "$@"
`
}
