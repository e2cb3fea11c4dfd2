import { join } from 'node:path'
import type { Grant, TaskType } from '#schemas/grant'
import type { WorkerPlan } from '#schemas/worker-reply'
import type { WorkerRound } from '#schemas/worker-round'
import sentBack from '../../share/prompts/method/invalid-result.md'
import strayWrites from '../../share/prompts/method/stray-writes.md'
import { type Link, passedOn, Refusal } from '../base/errors/refusal.ts'
import { Scratch } from '../base/files/scratch.ts'
import { writablePaths } from '../base/ownership/levels.ts'
import { listed } from '../base/text/text.ts'
import { callCommand, type FlagsOf } from '../cli/call.ts'
import { Blocked } from '../execution/runs/ending.ts'
import type { Run } from '../execution/runs/run.ts'
import { commonWords } from './briefing.ts'
import { conventionsText } from './conventions.ts'
import { grantFor } from './grant-step.ts'
import { ownBase } from './own-base.ts'
import { bullets, fill, firstBullets } from './prompt.ts'
import { recordRound } from './worker-evidence.ts'

export interface Post {
  /** One of the `workers` that the Operation declares; `worker` by default. */
  id?: string
  /** A task type, for a grant on the run's Modules, or a grant that was drawn already. */
  grant: TaskType | Grant
  /** The JSON Schema of its `output`. */
  schema: object
  /** How often it may be resumed; `limits.rounds` by default. */
  rounds?: number
}

/** All that is known of a worker before its first round. */
interface Assignment extends Omit<Post, 'id' | 'grant'> {
  id: string
  grant: Grant
  /** The commit at which the task's change begins. */
  base: string
  /** The section of its brief that holds the project's CLAUDE.md and AGENTS.md. */
  conventions: string
}

/**
 * What the host holds an output to beyond its schema: under each code that may end the run, the
 * objections to it. A false one is none.
 */
export type Scrutiny<Output> = Record<string, (output: Output) => Objections | Promise<Objections>>

type Objections = (string | false)[]

export async function hire(run: Run, { id = 'worker', ...post }: Post): Promise<Worker> {
  const { project, binding } = run
  const [grant, base] = await Promise.all([
    typeof post.grant === 'string' ? grantFor(run, post.grant) : post.grant,
    // Without a base that Git knows, the history is only shorter.
    binding ? ownBase(project, binding.base_commit).catch(() => 'HEAD') : 'HEAD',
  ])
  const conventions = await conventionsText(project.root, grant, base)
  return new Worker(run, { ...post, id, grant, base, conventions })
}

/** One worker of an Operation, from round to round. Each round's facts go into the run's evidence. */
export class Worker {
  readonly id: string
  readonly grant: Grant
  readonly rounds: WorkerRound[] = []
  readonly #run: Run
  readonly #assignment: Assignment
  #told = 0

  constructor(run: Run, assignment: Assignment) {
    this.id = assignment.id
    this.grant = assignment.grant
    this.#run = run
    this.#assignment = assignment
  }

  /** Fills a prompt with `values` and with the words that every worker may be told. */
  brief(template: string, values: Record<string, string> = {}): string {
    return fill(template, {
      ...commonWords(this.#run, this.grant, this.#assignment.conventions),
      ...values,
    })
  }

  /** The `output` of a round that ended `ok`. One that the host objects to is sent back once. */
  async ask<Output>(message: string, scrutiny: Scrutiny<Output> = {}): Promise<Output> {
    const objectionsTo = async (output: Output) => {
      const all = []
      for (const [code, objections] of Object.entries(scrutiny)) {
        all.push(...(await objections(output)).flatMap((words) => (words ? { code, words } : [])))
      }
      return all
    }
    const first = outputOf<Output>(await this.tell(message))
    const reasons = (await objectionsTo(first)).map(({ words }) => words)
    if (reasons.length === 0) return first

    const second = outputOf<Output>(await this.sendBack(reasons))
    const remaining = await objectionsTo(second)
    if (!remaining[0]) return second
    throw new Refusal({
      code: remaining[0].code,
      reason: 'capability',
      // The objections quote the worker, and the detail becomes the run's summary.
      detail: `the result of ${this.id} does not hold together`,
      attempts: [
        `sent it back once: ${listed(reasons)}`,
        `checked its second answer: ${listed(remaining.map(({ words }) => words))}`,
      ],
      remedy: 'Run the Operation again, or give this worker a stronger model.',
    })
  }

  /** Refuses now, before others are paid or long checks run, if this worker could not be launched. */
  async requireReady(): Promise<void> {
    if (!this.#run.rehearsal) await this.#plan('Nothing yet.')
  }

  /** Gives the worker its brief or, after the first time, more to do in the same conversation. */
  async tell(message: string): Promise<WorkerRound> {
    this.#told++
    const round = await this.#roundsUntilWithinGrant(message)
    return round.error?.code === 'worker_result_invalid'
      ? this.sendBack([round.error.detail])
      : round
  }

  sendBack(reasons: string[]): Promise<WorkerRound> {
    return this.#roundsUntilWithinGrant(fill(sentBack, { reasons: bullets(reasons, '') }))
  }

  /** Whether it may be told to repair its work once more. */
  mayResume(): boolean {
    return this.#told <= (this.#assignment.rounds ?? this.rounds[0]?.rounds_left ?? 0)
  }

  /** A worker that wrote outside its grant is told where, and goes on with the rest of its work. */
  async #roundsUntilWithinGrant(message: string): Promise<WorkerRound> {
    let round = await this.#round(message)
    while (this.#hasStrayed(round) && this.mayResume()) {
      this.#told++
      const paths = (round.audit?.violations ?? []).map(
        ({ change, detail }) => `${change}: ${detail}`,
      )
      round = await this.#round(fill(strayWrites, { paths: firstBullets(paths) }), true)
    }
    return round
  }

  /** Not if it may write nothing, or if the disk had no room for the patch of its work. */
  #hasStrayed({ error, audit }: WorkerRound): boolean {
    return (
      error?.code === 'audit_violation' &&
      !audit?.kept_files &&
      writablePaths(this.grant).length > 0
    )
  }

  async #round(message: string, keepsWork = false): Promise<WorkerRound> {
    const run = this.#run
    run.step(`round ${this.rounds.length + 1} of ${this.id === 'worker' ? 'the worker' : this.id}`)
    if (run.rehearsal) {
      const plan = await this.#plan(message)
      run.rehearsal.push({ ...plan, brief: message, grant: this.grant })
      throw new Refusal({ code: 'dry_run', detail: 'no worker is launched', remedy: '' })
    }
    using scratch = new Scratch()
    const flags = { ...this.#flags(message, scratch), 'keep-work': keepsWork }
    // In a process of its own, so that the worker's changes are kept even if this run is killed.
    const round = await callCommand(run, 'run-worker', flags, { ownProcess: true })
    this.rounds.push(round)
    recordRound(run, this.id, round)
    return round
  }

  async #plan(message: string): Promise<WorkerPlan> {
    using scratch = new Scratch()
    const flags = this.#flags(message, scratch)
    return await callCommand(this.#run, 'run-worker', { ...flags, 'dry-run': true })
  }

  #flags(message: string, scratch: Scratch): FlagsOf<'run-worker'> {
    const resume = this.rounds[0]?.worker_run
    const json = (name: string, value: object) => scratch.file(name, JSON.stringify(value))
    return {
      resume,
      grant: resume ? undefined : json('grant.json', this.grant),
      schema: resume ? undefined : json('schema.json', this.#assignment.schema),
      operation: this.#run.name as FlagsOf<'run-worker'>['operation'],
      worker: this.id,
      base: this.#assignment.base,
      brief: scratch.file('brief.md', message),
      'trace-at': join(this.#run.folder, 'workers'),
    }
  }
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

export function outputOf<Output>(round: WorkerRound): Output {
  requireOk(round)
  return round.worker?.output as Output
}
