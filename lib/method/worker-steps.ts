import { join } from 'node:path'
import type { Grant, TaskType } from '#schemas/grant'
import type { WorkerRound } from '#schemas/worker-round'
import { evidence, type Link, passedOn } from '../base/errors.ts'
import { count } from '../base/text.ts'
import { Blocked } from '../execution/runs/operation.ts'
import type { Run } from '../execution/runs/run.ts'
import { Scratch } from '../kernel/scratch.ts'
import { call } from './toolbox.ts'

export async function grantFor(run: Run, type: TaskType): Promise<Grant> {
  run.step('computing the grant')
  const { result } = await call<{ result: Grant }>(
    run,
    'grant',
    { modules: run.modules, type },
    'grant_unavailable',
  )
  const writable = result.entries.filter(({ level }) => level === 'rw').length
  run.evidence.push(
    evidence('grant', type, `${count(result.entries.length, 'path')}, ${writable} writable`),
    evidence('context-identity', result.context_identity),
  )
  return result
}

/** One worker of an Operation, from round to round. Each round's facts go into the run's evidence. */
export class Worker {
  readonly rounds: WorkerRound[] = []
  readonly #run: Run
  readonly #grant: Grant
  readonly #schema: object

  constructor(run: Run, grant: Grant, outputSchema: object) {
    this.#run = run
    this.#grant = grant
    this.#schema = outputSchema
  }

  /** Gives the worker its brief or, after the first time, more to do in the same conversation. */
  async tell(message: string): Promise<WorkerRound> {
    const run = this.#run
    run.step(`round ${this.rounds.length + 1} of the worker`)
    using scratch = new Scratch()
    const resume = this.rounds[0]?.worker_run
    const json = (name: string, value: object) => scratch.file(name, JSON.stringify(value))
    const round = await call<WorkerRound>(run, 'run-worker', {
      ...(resume
        ? { resume }
        : { grant: json('grant.json', this.#grant), schema: json('schema.json', this.#schema) }),
      operation: run.name,
      brief: scratch.file('brief.md', message),
      'trace-at': join(run.folder, 'workers'),
    })
    this.rounds.push(round)
    record(run, round)
    return round
  }
}

function record(run: Run, { worker_run, round, model, audit, worker, folder }: WorkerRound): void {
  run.worker = worker ?? run.worker
  if (round === 1) {
    run.workerRuns.push(worker_run)
    run.evidence.push(
      evidence(
        'worker-model',
        model.model,
        `on ${model.backend}, reasoning ${model.reasoning ?? 'by default'}`,
      ),
      evidence('transcript', join(folder, 'transcript.jsonl')),
    )
  }
  if (!audit) return
  const facts = `${audit.verdict}, ${count(audit.changed.length, 'changed path')}, ${audit.applied ? '' : 'not '}applied`
  run.evidence.push(
    evidence(
      'audit',
      join(roundFolder({ folder, round }), 'audit.json'),
      `round ${round}: ${facts}`,
    ),
  )
}

export function roundFolder({ folder, round }: Pick<WorkerRound, 'folder' | 'round'>): string {
  return join(folder, 'rounds', `${round}`)
}

/** Ends the run when a round did not end `ok`. The words are the host's; the worker's lie below. */
export function requireOk({ status, round, error }: WorkerRound): void {
  if (status === 'ok') return
  const cause = error as Link
  const refusal = passedOn(cause, `round ${round} of the worker ended ${status} (${cause.code})`)
  if (status === 'failed') throw refusal
  const remedy =
    'Take the decision that the worker asks for. For a Spec gap, state the promise in the Spec first.'
  throw new Blocked({ ...refusal.fields, remedy })
}
