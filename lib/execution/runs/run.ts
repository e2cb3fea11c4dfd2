import { mkdirSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Binding } from '#schemas/binding'
import type { DryRunReply } from '#schemas/run-reply'
import type { RunResult } from '#schemas/run-result'
import type { Evidence, Reporter } from '../../base/errors/refusal.ts'
import { replaceJson } from '../../base/files/files.ts'
import { chosenConfinement } from '../../base/programs/confinement.ts'
import type { Project } from '../../base/project/project.ts'
import { redact } from '../../base/secrets/known.ts'
import { type RunChild, runInOwnSession } from '../../cli/call.ts'
import { type ActivitySource, recordActivity } from '../../kernel/activity/record.ts'
import { findWorkspaceName } from '../../kernel/records/binding.ts'
import { Trace } from '../../kernel/records/trace.ts'
import { Budget } from './budget.ts'
import type { EarlierRun } from './inputs.ts'
import type { RunOutcome } from './outcome.ts'
import type { RunRequest } from './parameters.ts'

export type RunKind = RunResult['kind']

/** A run in progress. Its steps add evidence and output, which are saved even if a step throws. */
export class Run {
  /** Where the steps work: the workspace, or an unbound run's checkout. */
  project: Project
  readonly id: string
  readonly kind: RunKind
  readonly name: string
  /** Aborts when the run is cancelled. */
  readonly signal: AbortSignal
  readonly activity: ActivitySource & { run: string }
  readonly evidence: Evidence[] = []
  readonly workerRuns: string[] = []
  readonly budget: Budget
  binding: Binding | undefined
  unbound: { origin: string; commit: string } | undefined
  /** Only in a dry run: the workers that would have been launched. */
  dryRunWorkers: DryRunReply['workers'] | undefined
  modules: string[] = []
  inputs: EarlierRun[] = []
  output: object | null = null
  worker: RunResult['worker'] = null
  /** Read first, so that a bad setting is refused before the run is recorded. */
  readonly #confinement = chosenConfinement().name
  /** How `run-worker` is started. */
  runWorkerProcess: RunChild = runInOwnSession
  #trace: Trace

  /**
   * A run starts in `.concorde/lobby/`, because its workspace may be busy, or be closed while it
   * waits.
   */
  constructor({ context, kind, name, input }: RunRequest, id: string, folder: string) {
    this.project = context.project
    this.signal = context.signal
    this.id = id
    this.kind = kind
    this.name = name
    const workspace = findWorkspaceName(this.root)
    this.activity = { project: this.project, task: workspace ?? null, run: id, name }
    this.budget = new Budget(input.budget)
    this.#trace = Trace.start(folder, { id, kind: 'run', metadata: { [kind]: name, workspace } })
  }

  /** `root` and `signal` let a run be passed to `callCommand`. */
  get root(): string {
    return this.project.root
  }

  get isDryRun(): boolean {
    return this.dryRunWorkers !== undefined
  }

  get folder(): string {
    return this.#trace.folder
  }

  get trace(): Trace {
    return this.#trace
  }

  get reporter(): Reporter {
    const { kind, name, id, binding, unbound } = this
    const outside = unbound ? `unbound, ${unbound.origin} at ${unbound.commit}` : 'unbound'
    const place = binding ? `workspace ${binding.workspace}` : outside
    return {
      level: kind,
      actor: `${kind === 'operation' ? 'Operation' : 'Command'} ${name} ${id} (${place})`,
    }
  }

  /** Moves the run out of the lobby. Call it with the workspace's lock held. */
  moveTo(folder: string): void {
    const { workspace, branch, base_commit } = this.binding ?? {}
    mkdirSync(dirname(folder), { recursive: true })
    renameSync(this.folder, folder)
    const { id, kind, started_at, metadata } = this.#trace.node
    this.#trace = Trace.start(folder, {
      id,
      kind,
      startedAt: new Date(started_at),
      metadata: {
        ...metadata,
        workspace,
        modules: this.modules,
        branch,
        base_commit,
        commit: this.unbound?.commit,
      },
      references: this.inputs.map(({ run_id }) => ({ relation: 'input', target: run_id })),
    })
  }

  /** Reports what the run is doing now, in status.json and to whoever watches. */
  step(step: string, waitingFor: string | null = null): void {
    // Most waits are over at once, and would not be worth a line that stays.
    const kind = waitingFor ? 'action' : 'step'
    if (!this.isDryRun) recordActivity(this.activity, { kind, text: step })
    this.#writeStatus({
      phase: 'running',
      step,
      waiting_for: waitingFor,
      status: null,
      summary: null,
    })
  }

  buildResult(outcome: RunOutcome): RunResult {
    const { id, kind, name, binding, reporter } = this
    return redact({
      kind,
      name,
      workspace: binding?.workspace ?? null,
      commit: this.unbound?.commit ?? null,
      modules: this.modules,
      confinement: this.#confinement,
      run_id: id,
      status: outcome.status,
      summary: outcome.status === 'ok' ? outcome.summary : outcome.refusal.message,
      output: this.output && { ...this.output },
      worker: this.worker,
      worker_runs: this.workerRuns,
      host_evidence: [...this.evidence, { kind: 'trace', ref: this.folder, detail: '' }],
      error: outcome.status === 'ok' ? null : outcome.refusal.toLink(reporter),
      started_at: this.#trace.node.started_at,
      finished_at: new Date().toISOString(),
    })
  }

  finish(result: RunResult): void {
    const { status, summary, error, question } = result
    if (question) recordActivity(this.activity, { kind: 'question', text: question.text })
    replaceJson(join(this.folder, 'result.json'), result)
    this.#writeStatus({ phase: 'finished', step: null, waiting_for: null, status, summary })
    this.#trace.end({ status, error, artifacts: ['result.json'] })
  }

  #writeStatus(fields: object): void {
    replaceJson(join(this.folder, 'status.json'), {
      kind: this.kind,
      run_id: this.id,
      name: this.name,
      workspace: this.binding?.workspace ?? null,
      worktree: this.project.root,
      modules: this.modules,
      commit: this.unbound?.commit ?? null,
      ...fields,
      host_pid: process.pid,
      started_at: this.#trace.node.started_at,
      updated_at: new Date().toISOString(),
    })
  }
}
