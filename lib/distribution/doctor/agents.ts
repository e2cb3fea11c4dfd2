import type { Assignment } from '#schemas/models-reply'
import { Scratch } from '../../base/files/scratch.ts'
import { unlessDamaged } from '../../base/files/stored.ts'
import { findProgram } from '../../base/process/search-path.ts'
import {
  AGENTS,
  type AgentName,
  findAgent,
  findCommandAgent,
  requireSocat,
} from '../../base/programs/agents.ts'
import { findModelId, readModelMap } from '../../base/programs/model-map.ts'
import {
  type CheckContext,
  type CheckResult,
  problem,
  toFinding,
  warning,
} from '../machine/check.ts'
import { isOlder, type Probed, probe, versionIn } from '../machine/probe.ts'
import { readAssignments } from './workers.ts'

export async function checkAgents({ project, parts }: CheckContext): Promise<CheckResult> {
  // If the settings cannot be read, the check `workers` reports that.
  const assignments =
    project && parts.includes('harness') ? await readAssignments(project.root).catch(() => []) : []
  const hasSessions = project !== undefined && parts.includes('coordination')
  // Without an id in the model map, nobody has chosen to run workers on this machine yet.
  const hasWorkers = (agent: AgentName) =>
    assignments.some(({ backend, id }) => backend === agent && id !== null)
  const whyNeeded = (agent: AgentName) => {
    if (hasWorkers(agent)) return 'workers are configured to use it'
    return hasSessions && agent === 'claude' ? 'task sessions run on it' : undefined
  }
  const warnUnlessWorkersNeedIt = (agent: AgentName, result: CheckResult) =>
    hasWorkers(agent) ? result : asWarnings(result)
  const results = await Promise.all([
    ...(Object.keys(AGENTS) as AgentName[])
      .filter((agent) => whyNeeded(agent) || isInstalled(agent))
      .map(async (agent) =>
        warnUnlessWorkersNeedIt(agent, await checkBuiltInAgent(agent, whyNeeded(agent))),
      ),
    ...(whyNeeded('claude')
      ? [warnUnlessWorkersNeedIt('claude', await catchAsFinding(checkSocat))]
      : []),
    ...(hasSessions ? [asWarnings(checkClaudeForSessions())] : []),
    ...listOwnPrograms(assignments).map((each) => catchAsFinding(() => checkOwnProgram(each))),
  ])
  return {
    summary: results.flatMap(({ summary }) => summary ?? []).join('; ') || 'none is needed',
    findings: results.flatMap(({ findings = [] }) => findings),
  }
}

/** Task sessions are optional, so a problem that affects only them is a warning. */
function asWarnings({ summary, findings = [] }: CheckResult): CheckResult {
  return { summary, findings: findings.map(({ code, detail, fix }) => warning(code, detail, fix)) }
}

function isInstalled(agent: AgentName): boolean {
  return unlessDamaged(() => findAgent(agent)) !== undefined
}

async function checkBuiltInAgent(agent: AgentName, need: string | undefined): Promise<CheckResult> {
  const { title, package: name, oldestTested } = AGENTS[agent]
  const { summary: version, findings: [fault] = [] } = await catchAsFinding(() =>
    checkVersion(agent),
  )
  if (fault && need) return { findings: [{ ...fault, detail: `${fault.detail} (${need})` }] }
  if (!version) return { summary: `${title} does not run, and is not needed` }
  const summary = `${title} ${version}`
  if (!need || !isOlder(version, oldestTested)) return { summary }
  const detail = `${summary} is older than ${oldestTested}, the oldest that is tested`
  const fix = `Update it with: npm install --global ${name}`
  return { summary, findings: [warning('agent_outdated', detail, fix)] }
}

async function checkVersion(agent: AgentName): Promise<CheckResult> {
  const program = findAgent(agent)
  const { output, failure = 'it printed no version' } = await askVersion(agent, program)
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

function checkClaudeForSessions(): CheckResult {
  if (!process.env.CONCORDE_CLAUDE || findProgram('claude')) return {}
  const detail = 'task sessions need claude on PATH, since CONCORDE_CLAUDE is for workers only'
  return { findings: [problem('backend_missing', detail, 'Link it into a folder on PATH.')] }
}

function checkSocat(): CheckResult {
  requireSocat()
  return {}
}

/** The models for which the model map names the program. */
function listOwnPrograms(assignments: Assignment[]): Assignment[] {
  const mapped = assignments.filter(({ backend, id }) => !(backend in AGENTS) && id !== null)
  return [...new Map(mapped.map((each) => [`${each.backend} ${each.model}`, each])).values()]
}

/** It is not run, because an unknown program may do anything when given `--version`. */
function checkOwnProgram({ backend, model }: Assignment): CheckResult {
  const entry = findModelId(readModelMap()?.value, model ?? '', backend)
  const found = typeof entry === 'object' ? findCommandAgent(entry) : undefined
  return { summary: found && `${model} is ${found.program ?? found.name}` }
}

async function catchAsFinding(run: () => CheckResult | Promise<CheckResult>): Promise<CheckResult> {
  try {
    return await run()
  } catch (error) {
    return { findings: [toFinding(error)] }
  }
}
