import type { AgentCommand } from '#schemas/model-map'
import { findNode } from '../../../base/process/search-path.ts'
import { requireToolGuard } from '../common/agents.ts'
import { type Agent, type AgentSettings, ALL_LEVELS, type Backend } from '../common/backend.ts'
import { findOwnProgram, prepareOwnProgram } from '../common/own-program.ts'
import { CLIENT, launchAgent } from './launch.ts'
import { describeError, findStatus } from './outcome.ts'
import { OWN_FOLDER, type Setup } from './setup.ts'

/** Any agent that speaks the Agent Client Protocol. The model map gives its command line. */
export const acp: Backend<AgentCommand> = {
  placeholderId: { argv: ['PROGRAM'] },
  levels: ALL_LEVELS,
  toolGuard: CLIENT,
  findProgram: findOwnProgram,
  prepare,
}

async function prepare({
  model,
  id: entry,
  reasoning,
}: AgentSettings<AgentCommand>): Promise<Agent> {
  requireToolGuard(CLIENT)
  const { argv, ...agent } = prepareOwnProgram(entry, `the "acp" of "${model}"`, [findNode()])
  const setup: Omit<Setup, 'argv'> = {
    name: 'acp',
    title: `the agent of "${model}"`,
    // Its sessions are somewhere in its home folder, so all of that is kept.
    env: { HOME: OWN_FOLDER },
    kept: [''],
    habits: {
      choices: [
        ...(entry.model ? [{ category: 'model', value: entry.model } as const] : []),
        ...(reasoning ? [{ category: 'thought_level', value: reasoning } as const] : []),
      ],
    },
    readApiError(error) {
      const message = describeError(error)
      const { code = 0 } = error
      const status = code >= 400 && code < 600 ? code : findStatus(message)
      return status ? { message, status } : undefined
    },
  }
  return {
    ...agent,
    launch: (request) =>
      launchAgent({ ...setup, argv: argv.map((word) => request.paths.toInside(word)) }, request),
  }
}
