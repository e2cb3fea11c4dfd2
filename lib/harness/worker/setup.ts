import type { Grant } from '#schemas/grant'
import type { WorkerPlan } from '#schemas/worker-reply'
import type { BackendName, Limits } from '#schemas/workers'
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import { requireBubblewrap } from '../../base/programs/bubblewrap.ts'
import type { Project } from '../../base/project/project.ts'
import type { Agent } from '../backends/backend.ts'
import { BACKENDS } from '../backends/backends.ts'
import { chooseModel, type ModelChoice } from '../models/choice.ts'
import { localModel } from '../models/map.ts'
import { limitsOf, OPERATIONS, readSettings, type Seat } from '../models/settings.ts'
import { planView, type ViewPlan } from '../view/view.ts'
import type { ResultContract } from './result.ts'

export interface Assignment {
  seat: Seat
  grant: Grant
  brief: string
  contract: ResultContract
}

/** All that a round needs, found and checked before anything is written. */
export interface Worker extends Omit<Assignment, 'grant'> {
  choice: ModelChoice
  limits: Required<Limits>
  agent: Agent
  plan: ViewPlan
}

export async function setUpWorker(
  project: Project,
  { grant, ...assignment }: Assignment,
): Promise<Worker> {
  const configured = configure(project.root, assignment.seat, grant)
  requireBubblewrap()
  const plan = await planView(project, grant, configured.agent.access)
  return { ...assignment, ...configured, plan }
}

export function planOf({ seat, choice, limits, contract }: Worker): WorkerPlan {
  return { worker: seat.worker, model: choice, limits, result_schema: { ...contract.schema } }
}

export function seatOf(operation: string | undefined, worker: string | undefined): Seat {
  const workers = OPERATIONS.get(operation ?? '') ?? ['worker']
  const [only] = workers.length === 1 ? workers : []
  const id = worker ?? only
  if (id !== undefined && workers.includes(id)) return { operation, worker: id }
  if (operation === undefined) {
    throw usageError('--worker names no Operation', 'Add --operation NAME.')
  }
  throw usageError(
    worker ? `${operation} has no worker "${worker}"` : `${operation} has several workers`,
    `${didYouMean(worker ?? '', workers)}Give --worker with one of: ${workers.join(', ')}.`,
  )
}

function configure(root: string, seat: Seat, grant: Grant) {
  try {
    const settings = readSettings(root)
    const choice = chooseModel(settings, seat)
    const limits = limitsOf(settings)
    return { choice, limits, agent: prepareAgent(choice, limits, grant) }
  } catch (cause) {
    if (!(cause instanceof Refusal)) throw cause
    throw new Refusal({
      code: 'worker_model_unavailable',
      reason: cause.fields.reason,
      detail: `the worker cannot be set up (${cause.code}), and no other model or program takes its place`,
      remedy: cause.fields.remedy,
      causes: [cause],
    })
  }
}

function prepareAgent<Name extends BackendName>(
  { backend, model, reasoning }: ModelChoice & { backend: Name },
  limits: Required<Limits>,
  grant: Grant,
): Agent {
  return BACKENDS[backend].prepare({
    id: localModel<Name>(model, backend),
    reasoning,
    limits,
    grant,
  })
}
