import { join } from 'node:path'
import type { Grant, TaskType } from '#schemas/grant'
import type { WorkerPlan } from '#schemas/worker-reply'
import type { WorkerRound } from '#schemas/worker-round'
import invalidResultPrompt from '../../../share/prompts/method/invalid-result.md'
import nextSharePrompt from '../../../share/prompts/method/next-share.md'
import type { ErrorCode } from '../../base/errors/codes.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { Scratch } from '../../base/files/scratch.ts'
import { writablePaths } from '../../base/ownership/levels.ts'
import { listed } from '../../base/text/text.ts'
import { callCommand, type FlagsOf } from '../../cli/call.ts'
import type { Run } from '../../execution/runs/run.ts'
import { saveRejection } from '../../kernel/records/rejection.ts'
import { buildCommonSections } from '../brief/common-sections.ts'
import { readConventions } from '../brief/conventions.ts'
import { buildImportRulesSection } from '../brief/import-rules.ts'
import { describeInputs } from '../brief/inputs.ts'
import { bullets, fillTemplate } from '../brief/markdown.ts'
import { computeGrant } from './grant.ts'
import { openReadableSpecs } from './import-rules.ts'
import { recordRound, roundFolder } from './record-round.ts'
import { explainInRun, explainViolations, isOverBudget, requireOutput } from './round-outcome.ts'
import { findTaskBase } from './task-base.ts'

export interface WorkerOptions {
  /** One of the `workers` that the Operation declares; `worker` by default. */
  id?: string
  /** A grant, or a task type from which to compute one for the run's Modules. */
  grant: TaskType | Grant
  /** The JSON Schema of its `output`. */
  schema: object
  /** How often it may be resumed; `limits.rounds` by default. */
  rounds?: number
  /** The folder of the worker run whose conversation and kept work it goes on with. */
  continueFrom?: string
}

interface WorkerSetup extends Omit<WorkerOptions, 'id' | 'grant'> {
  id: string
  grant: Grant
  /** The commit at which the task's change begins. */
  base: string
  /** The section of its brief that holds the rules on imports, and the project's CLAUDE.md and AGENTS.md. */
  conventions: string
  inputs: string
}

/**
 * Checks on a worker's output that its schema cannot express. Each key is the error code with which
 * the run fails, and its function lists the problems. `false` means no problem.
 */
export type OutputValidators<Output> = Partial<
  Record<ErrorCode, (output: Output) => Problems | Promise<Problems>>
>

type Problems = (string | false)[]

export async function createWorker(
  run: Run,
  { id = 'worker', ...options }: WorkerOptions,
): Promise<Worker> {
  const { project, binding } = run
  const [grant, base] = await Promise.all([
    typeof options.grant === 'string' ? computeGrant(run, options.grant) : options.grant,
    // If Git cannot find the base, the worker just gets a shorter history.
    binding ? findTaskBase(project, binding).catch(() => 'HEAD') : 'HEAD',
  ])
  const conventions =
    buildImportRulesSection(await openReadableSpecs(project.root), grant.modules) +
    (await readConventions(project.root, grant, base))
  const inputs = await describeInputs(run)
  return new Worker(run, { ...options, id, grant, base, conventions, inputs })
}

/**
 * One worker of an Operation. Each round is a call of `concorde run-worker`, and is added to the
 * run's evidence.
 */
export class Worker {
  readonly id: string
  readonly grant: Grant
  /** The section of its brief that holds the output of the runs given with `--input`. */
  readonly inputs: string
  readonly rounds: WorkerRound[] = []
  readonly #run: Run
  readonly #setup: WorkerSetup
  /** Counts the first message too. A request to correct an invalid result is free. */
  #messagesSent = 0

  constructor(run: Run, setup: WorkerSetup) {
    this.id = setup.id
    this.grant = setup.grant
    this.inputs = setup.inputs
    this.#run = run
    this.#setup = setup
  }

  get #name(): string {
    return this.id === 'worker' ? 'the worker' : this.id
  }

  /** Fills a prompt template with `values` and with the sections that all briefs share. */
  buildBrief(template: string, values: Record<string, string> = {}): string {
    return fillTemplate(template, { ...this.buildSections(this.inputs), ...values })
  }

  buildSections(inputs: string): Record<string, string> {
    return buildCommonSections(this.#run, this.grant, { ...this.#setup, inputs })
  }

  /**
   * Sends a message and returns the worker's `output`. An output that fails validation is sent back
   * once.
   */
  async requestOutput<Output>(
    message: string,
    validators: OutputValidators<Output> = {},
  ): Promise<Output> {
    const findProblems = async (output: Output) => {
      const all = []
      for (const [code, validate] of Object.entries(validators)) {
        all.push(
          ...(await validate(output)).flatMap((problem) => (problem ? { code, problem } : [])),
        )
      }
      return all
    }
    const first = requireOutput<Output>(await this.send(message))
    const reasons = (await findProblems(first)).map(({ problem }) => problem)
    if (reasons.length === 0) return first

    const second = requireOutput<Output>(await this.requestCorrection(reasons))
    const remaining = await findProblems(second)
    if (!remaining[0]) return second
    this.reject(invalidOutput(remaining.map(({ problem }) => problem)))
    throw new Refusal({
      code: remaining[0].code as ErrorCode,
      reason: 'capability',
      // The problems go in `attempts`, because they quote the worker, and the run's summary must
      // not.
      detail: `the result of ${this.#name} failed validation twice`,
      attempts: [
        `sent it back once: ${listed(reasons)}`,
        `checked its second answer: ${listed(remaining.map(({ problem }) => problem))}`,
      ],
      remedy: `Run it again, or choose a stronger model with concorde models set. To see the problems: concorde trace show ${this.#run.id}`,
    })
  }

  /**
   * Fails early if this worker could not be launched, before other workers are paid or long checks
   * run.
   */
  async requireReady(): Promise<void> {
    if (!this.#run.isDryRun) await this.#planRound('Nothing yet.')
  }

  /**
   * Sends the brief, or a further message in the same conversation. An invalid result is sent back
   * once.
   */
  async send(message: string): Promise<WorkerRound> {
    this.#messagesSent++
    const round = await this.#runUntilWithinGrant(message)
    return round.error?.code === 'worker_result_invalid'
      ? this.requestCorrection([round.error.detail])
      : round
  }

  /** Records why the last round's work is not accepted. A round that failed by itself has its own error. */
  reject(refusal: Refusal): void {
    const round = this.rounds.at(-1)
    if (round && !round.error) saveRejection(roundFolder(round), refusal.toLink(this.#run.reporter))
  }

  requestCorrection(reasons: string[]): Promise<WorkerRound> {
    this.reject(invalidOutput(reasons))
    return this.#runUntilWithinGrant(
      fillTemplate(invalidResultPrompt, { reasons: bullets(reasons, '') }),
    )
  }

  /** `--rounds` and `limits.rounds` count resumes, so N allows N + 1 messages. */
  mayResume(): boolean {
    const maxResumes = this.#setup.rounds ?? this.rounds[0]?.rounds_left ?? 0
    return this.#messagesSent <= maxResumes
  }

  /**
   * If the worker changed paths outside its grant or wrote a secret, tells it where, and lets it
   * continue from its other changes.
   */
  async #runUntilWithinGrant(message: string): Promise<WorkerRound> {
    let round = await this.#runRound(message)
    while (this.#canRetryViolation(round) && this.mayResume()) {
      this.#messagesSent++
      round = await this.#runRound(explainViolations(round), { keepsWork: true })
    }
    return round
  }

  /**
   * There is nothing to continue from if the worker may not write, or if its patch did not fit on
   * the disk.
   */
  #canRetryViolation({ error, audit }: WorkerRound): boolean {
    return (
      (error?.code === 'audit_violation' || error?.code === 'secret_in_change') &&
      !audit?.kept_files &&
      writablePaths(this.grant).length > 0
    )
  }

  async #runRound(message: string, { keepsWork = false } = {}): Promise<WorkerRound> {
    const run = this.#run
    run.step(`round ${this.rounds.length + 1} of ${this.#name}`)
    if (run.dryRunWorkers) {
      const plan = await this.#planRound(message)
      run.dryRunWorkers.push({ ...plan, brief: message, grant: this.grant })
      // Not a failure: it stops the steps here, and `executeDryRun` catches it.
      throw new Refusal({ code: 'dry_run', detail: 'no worker is launched', remedy: '' })
    }
    using scratch = new Scratch()
    const flags = this.#buildFlags(message, scratch, keepsWork)
    // It runs in its own process, so that it can save the worker's changes and conversation even if
    // this run is killed.
    let share = Number.POSITIVE_INFINITY
    const round = await run.budget.spendOn((budget) => {
      share = budget ?? share
      return callCommand(
        run,
        'run-worker',
        { ...flags, budget },
        { ownProcess: true, runChild: run.runWorkerProcess },
      )
    })
    round.error &&= explainInRun(round.error, run)
    this.rounds.push(round)
    recordRound(run, this.id, round)
    // It has used its share, and the other workers may leave more. With a lower cost, it met its own limit.
    const needsMore = isOverBudget(round.error) && (round.usage.cost_usd ?? 0) >= share
    return needsMore ? this.#runRound(nextSharePrompt, { keepsWork: true }) : round
  }

  async #planRound(message: string): Promise<WorkerPlan> {
    using scratch = new Scratch()
    const flags = this.#buildFlags(message, scratch)
    const run = this.#run
    return await callCommand(run, 'run-worker', {
      ...flags,
      budget: run.budget.total,
      'dry-run': true,
    })
  }

  #buildFlags(message: string, scratch: Scratch, keepsWork = false): FlagsOf<'run-worker'> {
    const resume = this.rounds[0]?.worker_run
    const from = resume ? undefined : this.#setup.continueFrom
    const json = (name: string, value: object) => scratch.file(name, JSON.stringify(value))
    return {
      resume,
      'continue-from': from,
      'keep-work': keepsWork || from !== undefined,
      grant: resume ? undefined : json('grant.json', this.grant),
      schema: resume ? undefined : json('schema.json', this.#setup.schema),
      operation: this.#run.name as FlagsOf<'run-worker'>['operation'],
      worker: this.id,
      base: this.#setup.base,
      brief: scratch.file('brief.md', message),
      'trace-at': join(this.#run.folder, 'workers'),
    }
  }
}

function invalidOutput(reasons: string[]): Refusal {
  return new Refusal({
    code: 'worker_result_invalid',
    reason: 'capability',
    detail: `the worker's result failed validation: ${listed(reasons)}`,
    remedy: 'If this happens often, choose a stronger model with concorde models set.',
  })
}
