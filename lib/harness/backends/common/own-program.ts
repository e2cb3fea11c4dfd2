/** For the backends whose program the model map names. */
import { isAbsolute } from 'node:path'
import type { AgentCommand } from '#schemas/model-map'
import { isFile } from '../../../base/files/files.ts'
import { inherited } from '../../../base/process/environment.ts'
import { findCommandAgent } from '../../../base/programs/agents.ts'
import { findSecretsIn } from '../../../base/secrets/sources.ts'
import { needsOfProgram } from '../../../kernel/machine/toolchains.ts'
import type { Agent } from './backend.ts'
import { hostsOfVariables, withSetting } from './providers.ts'

export function findOwnProgram(entry: AgentCommand): string {
  const { name, program } = findCommandAgent(entry)
  return program ?? name
}

/** `place` names the entry in the model map. `helpers` are programs that the backend runs beside it. */
export function prepareOwnProgram(
  entry: AgentCommand,
  place: string,
  helpers: string[] = [],
): Omit<Agent, 'launch'> & { argv: string[] } {
  const { env = [], network } = entry
  const { name, program, args, shown } = findCommandAgent(entry)
  const passed = inherited(env)
  const scripts = args.filter((word) => isAbsolute(word) && isFile(word))
  const hosts = hostsOfVariables(passed)
  const programs = [...(program ? [program] : []), ...helpers]
  return {
    argv: [program ?? name, ...args],
    access: {
      network: hosts.length > 0 ? withSetting(hosts, network) : (network ?? false),
      read: [...programs, ...programs.flatMap(needsOfProgram), ...scripts, ...shown],
      env: passed,
    },
    secrets: findSecretsIn(passed, 'passed'),
    networkSetting: { place, value: network },
  }
}
