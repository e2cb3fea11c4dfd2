import { mkdirSync, renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Binding } from '#schemas/binding'
import type { RunResult } from '#schemas/run-result'
import { cancellation } from '../../base/cancellation.ts'
import type { Evidence, Refusal } from '../../base/errors.ts'
import { replaceJson } from '../../base/files.ts'
import type { Project } from '../../base/project.ts'
import { progress } from '../../cli/output.ts'
import { stateFolder } from '../../kernel/records.ts'
import { Trace } from '../../kernel/trace.ts'

export type RunEnd =
  { status: 'ok'; summary: string } | { status: 'blocked' | 'failed'; refusal: Refusal }

/** One run while it goes on. Its steps add to it, and it is all recorded however they end. */
export class Run {
  readonly project: Project
  readonly id: string
  readonly name: string
  readonly cancel = cancellation()
  readonly evidence: Evidence[] = []
  readonly workerRuns: string[] = []
  binding: Binding | undefined
  modules: string[] = []
  output: object | null = null
  worker: RunResult['worker'] = null
  #trace: Trace

  /** A run begins in the lobby, since its workspace may be busy, or closed before it gets in. */
  constructor(project: Project, id: string, name: string) {
    this.project = project
    this.id = id
    this.name = name
    const folder = join(stateFolder(project, 'lobby'), id)
    this.#trace = Trace.start(folder, { id, kind: 'run', metadata: { operation: name } })
  }

  get folder(): string {
    return this.#trace.folder
  }

  /** Moves the run into its workspace's folder. Call it with the workspace's lock held. */
  enter({ traces, workspace, branch, base_commit }: Binding): void {
    const folder = join(traces, 'runs', this.id)
    mkdirSync(dirname(folder), { recursive: true })
    renameSync(this.folder, folder)
    const { id, kind, started_at, metadata } = this.#trace.node
    this.#trace = Trace.start(folder, {
      id,
      kind,
      startedAt: new Date(started_at),
      metadata: { ...metadata, workspace, modules: this.modules, branch, base_commit },
    })
  }

  /** Says what the run is doing now, in status.json and to a person who is watching. */
  step(step: string, waitingFor: string | null = null): void {
    progress(`${this.name}: ${step}`)
    this.#writeStatus({
      phase: 'running',
      step,
      waiting_for: waitingFor,
      status: null,
      summary: null,
    })
  }

  finish(end: RunEnd): RunResult {
    const { id, name, binding } = this
    const place = binding ? `workspace ${binding.workspace}` : 'unbound'
    const reporter = { level: 'operation', actor: `Operation ${name} ${id} (${place})` } as const
    const result: RunResult = {
      kind: 'operation',
      name,
      workspace: binding?.workspace ?? null,
      commit: null,
      modules: this.modules,
      run_id: id,
      status: end.status,
      summary: end.status === 'ok' ? end.summary : end.refusal.message,
      output: this.output && { ...this.output },
      worker: this.worker,
      worker_runs: this.workerRuns,
      host_evidence: [...this.evidence, { kind: 'trace', ref: this.folder, detail: '' }],
      error: end.status === 'ok' ? null : end.refusal.toLink(reporter),
      started_at: this.#trace.node.started_at,
      finished_at: new Date().toISOString(),
    }
    const { status, summary, error } = result
    replaceJson(join(this.folder, 'result.json'), result)
    this.#writeStatus({ phase: 'finished', step: null, waiting_for: null, status, summary })
    this.#trace.end({ status, error, artifacts: ['result.json'] })
    return result
  }

  #writeStatus(fields: object): void {
    replaceJson(join(this.folder, 'status.json'), {
      kind: 'operation',
      run_id: this.id,
      name: this.name,
      workspace: this.binding?.workspace ?? null,
      worktree: this.project.root,
      modules: this.modules,
      commit: null,
      ...fields,
      host_pid: process.pid,
      started_at: this.#trace.node.started_at,
      updated_at: new Date().toISOString(),
    })
  }
}
