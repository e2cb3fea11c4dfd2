import type { Assignment } from '#schemas/models-reply'
import { Scratch } from '../../base/files/scratch.ts'
import { findProgram } from '../../base/process/search-path.ts'
import {
  AGENTS,
  type AgentName,
  findAgent,
  findCommandAgent,
  requireSocat,
} from '../../base/programs/agents.ts'
import { readModelMap } from '../../base/programs/model-map.ts'
import { findingOf, problem, type Seen, type Subject, warning } from './check.ts'
import { isOlder, type Probed, probe, versionIn } from './probe.ts'
import { assignmentsIn } from './workers.ts'

export async function agents({ project, parts }: Subject): Promise<Seen> {
  // What keeps the settings from being read is a finding of `workers`.
  const seats =
    project && parts.includes('harness') ? await assignmentsIn(project.root).catch(() => []) : []
  const hasSessions = project !== undefined && parts.includes('coordination')
  const hasWorkers = (agent: AgentName) => seats.some(({ backend }) => backend === agent)
  const needOf = (agent: AgentName) => {
    if (hasWorkers(agent)) return 'workers are set to it'
    return hasSessions && agent === 'claude' ? 'task sessions run on it' : undefined
  }
  const weighed = (agent: AgentName, seen: Seen) => (hasWorkers(agent) ? seen : asWarnings(seen))
  const seen = await Promise.all([
    ...(Object.keys(AGENTS) as AgentName[]).map(async (agent) =>
      weighed(agent, await builtIn(agent, needOf(agent))),
    ),
    ...(needOf('claude') ? [weighed('claude', await attempted(socat))] : []),
    ...(hasSessions ? [asWarnings(claudeOfSessions())] : []),
    ...commandModels(seats).map((model) => attempted(() => ownAgent(model))),
  ])
  return {
    summary: seen.flatMap(({ summary }) => summary ?? []).join('; '),
    findings: seen.flatMap(({ findings = [] }) => findings),
  }
}

/** A task goes from goal to merge without a session, so what only sessions lack stops nothing. */
function asWarnings({ summary, findings = [] }: Seen): Seen {
  return { summary, findings: findings.map(({ code, detail, fix }) => warning(code, detail, fix)) }
}

async function builtIn(agent: AgentName, need: string | undefined): Promise<Seen> {
  const { title, package: name, oldestTested } = AGENTS[agent]
  const { summary: version, findings: [fault] = [] } = await attempted(() => versionOf(agent))
  if (fault && need) return { findings: [{ ...fault, detail: `${fault.detail} (${need})` }] }
  if (!version) {
    const state = fault?.code === 'backend_missing' ? 'is not installed' : 'does not run'
    return { summary: `${title} ${state}, and is not needed` }
  }
  const summary = `${title} ${version}`
  if (!need || !isOlder(version, oldestTested)) return { summary }
  const detail = `${summary} is older than ${oldestTested}, the oldest that is tested`
  const fix = `Update it with: npm install --global ${name}`
  return { summary, findings: [warning('agent_outdated', detail, fix)] }
}

async function versionOf(agent: AgentName): Promise<Seen> {
  const program = findAgent(agent)
  const { output, failure = 'it names no version' } = await askVersion(agent, program)
  const version = versionIn(output)
  if (version) return { summary: version }
  const fix = `Check that this Node is new enough for it, and install it again with: npm install --global ${AGENTS[agent].package}`
  return { findings: [problem('agent_failed', `${program} --version: ${failure}`, fix)] }
}

/** An agent may set up or migrate its settings at any start, so it is given a folder to throw away. */
async function askVersion(agent: AgentName, program: string): Promise<Probed> {
  using scratch = new Scratch()
  const { folderVariable, offline } = AGENTS[agent]
  const own = { [folderVariable]: scratch.path, TMPDIR: scratch.path }
  return await probe(program, ['--version'], { ...process.env, ...own, ...offline })
}

function claudeOfSessions(): Seen {
  if (!process.env.CONCORDE_CLAUDE || findProgram('claude')) return {}
  const detail = 'task sessions need claude on PATH, since CONCORDE_CLAUDE is for workers only'
  return { findings: [problem('backend_missing', detail, 'Link it into a folder on PATH.')] }
}

function socat(): Seen {
  requireSocat()
  return {}
}

function commandModels(seats: Assignment[]): string[] {
  const mapped = seats.filter(({ backend, id }) => backend === 'command' && id !== null)
  return [...new Set(mapped.flatMap(({ model }) => model ?? []))]
}

/** It is only looked for: what `--version` would make an unknown program do is anyone's guess. */
function ownAgent(model: string): Seen {
  const entry = readModelMap()?.value.models[model]?.command
  const found = entry && findCommandAgent(entry)
  return { summary: found && `${model} is ${found.program ?? found.name}` }
}

async function attempted(examine: () => Seen | Promise<Seen>): Promise<Seen> {
  try {
    return await examine()
  } catch (error) {
    return { findings: [findingOf(error)] }
  }
}
