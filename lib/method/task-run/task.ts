import { realpathSync } from 'node:fs'
import type { RunReply } from '#schemas/run-reply'
import type { RunResult } from '#schemas/run-result'
import type { TaskRecord } from '#schemas/task'
import type { Dependency, ProposedModule, StepDone } from '#schemas/task-run'
import { asRefusal, type Refusal } from '../../base/errors/refusal.ts'
import type { HeldLock } from '../../base/locks/lock.ts'
import { cancelled } from '../../base/process/cancellation.ts'
import type { Project } from '../../base/project/project.ts'
import { expireSecrets } from '../../base/secrets/scope.ts'
import {
  type Caller,
  type CommandName,
  callCommand,
  type FlagsOf,
  type KnownFlags,
  type ResultOf,
} from '../../cli/call.ts'
import type { Context } from '../../cli/context.ts'
import { concorde } from '../../cli/script.ts'
import { recordTaskStep } from '../../kernel/activity/record.ts'
import type { Content, TaskFacts } from './facts.ts'
import type { Request } from './request.ts'
import type { Call } from './step.ts'
import { runFailed } from './stops.ts'

/** One task in one call of `task run`: where its steps run, and what they have done. */
export class RunningTask {
  readonly name: string
  /** The primary checkout. */
  readonly project: Project
  readonly signal: AbortSignal
  readonly request: Request
  readonly call: Call
  readonly steps: StepDone[] = []
  readonly dependencies: Dependency[] = []
  readonly warnings: string[] = []
  /** The folder at which the user's paths start. */
  readonly folder: string
  /** Held for as long as this call works on the task. */
  lock: HeldLock | undefined
  /** As last read. Absent until the task is open. */
  facts: TaskFacts | undefined
  /** The task's Modules once it is open. */
  modules: string[] = []
  proposal: ProposedModule[] | undefined
  error: Refusal | undefined

  constructor(name: string, { project, signal, folder }: Context, request: Request) {
    this.name = name
    this.project = { ...project, root: project.primary }
    this.folder = realpathSync(folder)
    this.signal = signal
    this.request = request
    const landing = (['merge', 'publish'] as const).find((flag) => request[flag])
    this.call = { landing, answer: request.answer, runs: [] }
  }

  /** These three are there whenever a step runs. */
  get record(): TaskRecord {
    return (this.facts as TaskFacts).record
  }

  get content(): Content {
    return this.facts?.content as Content
  }

  get inWorktree(): Caller {
    return { root: this.record.worktree, signal: this.signal }
  }

  get inPrimary(): Caller {
    return { root: this.project.root, signal: this.signal }
  }

  /**
   * Runs one of the commands that every task takes. A task that runs alone does so in this process,
   * which spares a start of Node and a load of the Specs. Several tasks would hold each other up there.
   */
  runStep<Name extends CommandName, const Flags extends FlagsOf<Name>>(
    caller: Caller,
    name: Name,
    flags: KnownFlags<Name, Flags>,
  ): Promise<ResultOf<Name, Flags>> {
    if (this.request.tasks.length > 1) return concorde<Name, Flags>(caller, name, flags)
    // The user may have saved a new secret since the last step.
    expireSecrets()
    return callCommand<Name, Flags>(caller, name, flags)
  }

  /** Tells whoever watches about a step that is no run. */
  announce(text: string): void {
    recordTaskStep(this.project, this.name, text)
  }

  addStep(name: string, summary: string, warnings: string[] = []): void {
    this.steps.push({ name, run_id: null, status: 'ok', summary })
    this.warnings.push(...warnings)
  }

  /** Throws if the run has failed. What follows from a blocked one is for the next decision. */
  addRun(reply: RunReply): void {
    const result = reply as RunResult
    const { name, run_id, status, summary } = result
    this.call.runs.push(run_id)
    this.steps.push({ name, run_id, status, summary })
    const isDecided = status === 'blocked' && name !== 'code_review'
    if (status !== 'ok' && !isDecided) throw runFailed(this.record, result)
  }

  /** Does `work` unless the task has stopped. An error stops this task and no other. */
  async attempt(work: (task: RunningTask) => Promise<void>): Promise<void> {
    if (this.error) return
    await work(this).catch((error) => {
      // Ctrl-C also ends the Git commands that read the task's state.
      const isInterrupted = this.signal.aborted && asRefusal(error).code === 'git_failed'
      this.error = isInterrupted ? cancelled(this.signal) : asRefusal(error)
    })
  }
}
