import type { Assignment } from '#schemas/models-reply'
import { PARTS } from '../../base/parts.ts'
import { AGENTS } from '../../base/programs/agents.ts'
import { modelMapFile, readModelMap } from '../../base/programs/model-map.ts'
import { count } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import { hasPart } from '../../cli/load.ts'
import {
  type CheckResult,
  type ProjectCheckContext,
  problem,
  skipped,
  toFinding,
  warning,
} from '../machine/check.ts'

/** A missing map matters only in a project, so the check `workers` reports it. */
export function checkModelMap(): CheckResult {
  const map = readModelMap()
  if (!map) return skipped(`there is none at ${modelMapFile()}`)
  return { summary: `${count(Object.keys(map.value.models).length, 'model')} in ${modelMapFile()}` }
}

export async function checkWorkers({ project }: ProjectCheckContext): Promise<CheckResult> {
  try {
    const { workers: all, limits } = await readModels(project.root)
    const faults = all.flatMap((worker) => worker.problem ?? [])
    const distinct = new Map(faults.map((fault) => [fault.detail, fault]))
    const findings = [...distinct.values()]
      .filter(({ code }) => code !== 'model_map_invalid' || isModelMapReadable())
      .map(({ code, detail, remedy }) =>
        (code === 'model_map_missing' ? warning : problem)(code, detail, remedy),
      )
    if (findings.length > 0) return { findings }
    if (faults.length > 0) return skipped('model-map has a problem')
    const choices = new Set(all.map(({ model, backend }) => `${model} on ${backend}`))
    const isLimited = typeof limits.max_budget_usd === 'number'
    return { summary: [...choices].join(', '), findings: isLimited ? warnOfNoCost(all) : [] }
  } catch (error) {
    const finding = toFinding(error, ['config_missing'])
    const isUnused = finding.code === 'config_missing' && !hasPart(project.root, 'coordination')
    return isUnused ? skipped('the project has no tasks, and no model') : { findings: [finding] }
  }
}

export async function readAssignments(root: string): Promise<Assignment[]> {
  return (await readModels(root)).workers
}

function readModels(root: string) {
  return callCommand({ root, parts: PARTS }, 'models', {})
}

function warnOfNoCost(workers: Assignment[]) {
  return Object.entries(AGENTS)
    .filter(
      ([name, { reportsCost }]) => !reportsCost && workers.some(({ backend }) => backend === name),
    )
    .map(([name]) =>
      warning(
        'budget_not_enforced',
        `max_budget_usd cannot stop a running worker on ${name}, which reports its cost late or never`,
        'Lower limits.max_turns in .concorde/workers.json, or set a spending limit with the provider.',
      ),
    )
}

/** If it is not, the check `model-map` says why. Only `models` knows which backends it may name. */
function isModelMapReadable(): boolean {
  try {
    readModelMap()
    return true
  } catch {
    return false
  }
}
