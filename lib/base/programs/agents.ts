/** Finding the agents on this machine, for a worker and for `concorde doctor` alike. */

import { existsSync, realpathSync } from 'node:fs'
import { dirname, isAbsolute, normalize, resolve } from 'node:path'
import type { AgentCommand } from '#schemas/model-map'
import agents from '../../../share/agents.json'
import { Refusal } from '../errors/refusal.ts'
import { isFile, normalizeThroughLinks } from '../files/files.ts'
import { withHome } from '../process/environment.ts'
import { findProgram } from '../process/search-path.ts'
import { shellCommand } from '../text/text.ts'
import { chosenConfinement } from './confinement.ts'
import { modelMapFile } from './model-map.ts'

export type AgentName = keyof typeof agents

/** Each backend states these of its agent, and the build gathers them in share/agents.json. */
export interface AgentFacts {
  title: string
  /** Its name on PATH. */
  program: string
  /** On npm. */
  package: string
  oldestTested: string
  /** Names the folder of its settings. */
  folderVariable: string
  /** The environment in which it starts without calling out. */
  offline: Record<string, string>
  /** An id that works on every account, for `setup` to offer. */
  suggestedId?: string
  /** True if it reports its cost after each reply, and so can be held to a budget. */
  reportsCost?: boolean
}

export const AGENTS: Record<AgentName, AgentFacts> = agents

export function findAgent(agent: AgentName): string {
  const variable = `CONCORDE_${agent.toUpperCase()}`
  const name = process.env[variable] || AGENTS[agent].program
  const found = findProgram(name)
  if (found) return realpathSync(found)
  throw backendMissing(
    `${AGENTS[agent].title} is needed, and "${name}" is not installed`,
    `Install it with: npm install --global ${AGENTS[agent].package}, or name it in ${variable}.`,
  )
}

/** The program of a `command` entry in the model map, and the paths that it is to be shown. */
export function findCommandAgent({ argv, read = [] }: AgentCommand) {
  const [name = '', ...args] = argv.map(withHome).map(asSeenInView)
  // A relative path is the project's own script, which the grant shows or not.
  const isProjectScript = name.includes('/') && !isAbsolute(name)
  const program = isProjectScript ? undefined : findProgram(name)
  const isOutside = isProjectScript && normalize(name).startsWith('../')
  if (isOutside || !(program || isProjectScript)) throw programMissing(name)
  const shown = read.map((path) => resolve(dirname(modelMapFile()), withHome(path)))
  const missing = shown.find((path) => !existsSync(path))
  if (missing) {
    throw backendMissing(
      `the agent needs ${missing}, which does not exist`,
      `Correct "read" in ${modelMapFile()}.`,
    )
  }
  return { name, program, args, shown }
}

function programMissing(name: string): Refusal {
  const correct = `"argv" in ${modelMapFile()}`
  if (isAbsolute(name) && isFile(name)) {
    const remedy = `Run: ${shellCommand(['chmod', '+x', name])}, or put its interpreter first in ${correct}.`
    return backendMissing(`the program "${name}" is not executable`, remedy)
  }
  if (isAbsolute(name)) {
    return backendMissing(`the program "${name}" does not exist`, `Correct ${correct}.`)
  }
  return backendMissing(
    `the program "${name}" is not ${name.includes('/') ? 'in the project' : 'on PATH'}`,
    `Install it, or give its absolute path as ${correct}.`,
  )
}

/** A view lacks the folders that a path only passes through, as `a` in `/a/../script`. */
function asSeenInView(word: string): string {
  return isAbsolute(word) && isFile(word) ? normalizeThroughLinks(word) : word
}

export function requireSocat(): void {
  if (!chosenConfinement().allowsInnerSandbox || findProgram('socat')) return
  throw backendMissing(
    'Claude Code needs socat to confine its shell, and socat is not installed',
    "Install it with the system's package manager, such as: sudo apt-get install socat",
  )
}

export function backendMissing(detail: string, remedy: string): Refusal {
  return new Refusal({ code: 'backend_missing', reason: 'environment', detail, remedy })
}
