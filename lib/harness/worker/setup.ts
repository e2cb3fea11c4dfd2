import type { Grant } from '#schemas/grant'
import type { Usage } from '#schemas/trace'
import type { WorkerPlan } from '#schemas/worker-reply'
import type { Limits } from '#schemas/workers'
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import { readModelMap } from '../../base/programs/model-map.ts'
import type { Project } from '../../base/project/project.ts'
import { addSecrets, redact } from '../../base/secrets/known.ts'
import { requireConfinement } from '../../kernel/confinement/confinement.ts'
import { BACKENDS } from '../backends/backends.ts'
import type { Agent, AgentSettings } from '../backends/common/backend.ts'
import { chooseModel, type ModelChoice } from '../models/choice.ts'
import { requireLocalModel } from '../models/map.ts'
import { limitsOf, OPERATIONS, readSettings, type WorkerId } from '../models/settings.ts'
import { planView, type ViewPlan } from '../view/view.ts'
import type { ResultSchema } from './result.ts'

export interface WorkerInput {
  workerId: WorkerId
  grant: Grant
  brief: string
  resultSchema: ResultSchema
}

/** All that a round needs, found and checked before anything is written. */
export interface PreparedWorker extends Omit<WorkerInput, 'grant'> {
  choice: ModelChoice
  limits: Required<Limits>
  agent: Agent
  plan: ViewPlan
}

export async function setUpWorker(
  project: Project,
  { grant, ...input }: WorkerInput,
): Promise<PreparedWorker> {
  await requireConfinement(project)
  const configured = await configure(project, input.workerId, grant)
  const plan = await planView(project, grant, configured.agent.access)
  addSecrets(configured.agent.secrets)
  return { ...input, ...configured, brief: redact(input.brief), plan }
}

export function describeWorker({
  workerId,
  choice,
  limits,
  resultSchema,
}: PreparedWorker): WorkerPlan {
  return {
    worker: workerId.worker,
    model: choice,
    limits,
    result_schema: { ...resultSchema.schema },
  }
}

/** The limit on cost covers all rounds, and `--budget` only the next, so what was `spent` is added to it. */
export function withBudget(limits: Required<Limits>, budget?: number, spent?: Usage) {
  if (budget === undefined) return limits
  const total = budget + (spent?.cost_usd ?? 0)
  return { ...limits, max_budget_usd: Math.min(limits.max_budget_usd ?? total, total) }
}

export function resolveWorkerId(
  operation: string | undefined,
  worker: string | undefined,
): WorkerId {
  const workers = OPERATIONS.get(operation ?? '') ?? ['worker']
  const [only] = workers.length === 1 ? workers : []
  const id = worker ?? only
  if (id !== undefined && workers.includes(id)) return { operation, worker: id }
  if (operation === undefined) {
    throw usageError('--worker needs --operation', 'Add --operation NAME.')
  }
  throw usageError(
    worker ? `${operation} has no worker "${worker}"` : `${operation} has several workers`,
    `${didYouMean(worker ?? '', workers)}Give --worker with one of: ${workers.join(', ')}.`,
  )
}

async function configure(project: Project, workerId: WorkerId, grant: Grant) {
  try {
    const settings = readSettings(project.root)
    const choice = chooseModel(settings, workerId)
    const limits = limitsOf(settings)
    return { choice, limits, agent: await prepareAgent(choice, { limits, grant, project }) }
  } catch (cause) {
    if (!(cause instanceof Refusal)) throw cause
    throw new Refusal({
      code: 'worker_model_unavailable',
      reason: cause.fields.reason,
      detail: `the worker cannot be set up: ${cause.locatedDetail}`,
      remedy: cause.fields.remedy,
      causes: [cause],
    })
  }
}

function prepareAgent(
  { backend, model, reasoning }: ModelChoice,
  job: Pick<AgentSettings, 'limits' | 'grant' | 'project'>,
): Promise<Agent> {
  return BACKENDS[backend].prepare({
    model,
    id: requireLocalModel(model, backend),
    network: readModelMap()?.value.models[model]?.network,
    reasoning,
    ...job,
  })
}
