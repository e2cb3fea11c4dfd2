/** Stores a task's workflow record: the steps that have started, each with the id of its run. */

import { join } from 'node:path'
import type { Binding } from '#schemas/binding'
import recordShape, { type StepRecord, type WorkflowRecord } from '#schemas/workflow-record'
import { Refusal } from '../base/errors/refusal.ts'
import { damagedFile } from '../base/files/stored.ts'
import { lock } from '../base/locks/lock.ts'
import type { Project } from '../base/project/project.ts'
import { BINDING, readBinding } from '../kernel/records/binding.ts'
import { Trace } from '../kernel/records/trace.ts'

export class WorkflowStore {
  readonly project: Project
  readonly binding: Binding
  readonly folder: string

  constructor(project: Project) {
    const binding = readBinding(project.root)
    if (!binding) {
      throw new Refusal({
        code: 'binding_required',
        detail: `a workflow runs in a task's worktree, and ${project.root} has no ${BINDING}`,
        remedy: 'Open a task with: concorde task open NAME --goal TEXT --modules ID',
      })
    }
    this.project = project
    this.binding = binding
    this.folder = join(binding.traces, 'workflow')
  }

  /**
   * Returns undefined before the first step. With `name`, it refuses the record of another
   * workflow.
   */
  read(name?: string): WorkflowRecord | undefined {
    const record = Trace.read(this.folder)?.data
    if (record === undefined) return undefined
    if (!recordShape(record)) {
      throw damagedFile(join(this.folder, 'trace.json'), 'this is not a valid workflow record')
    }
    if (name === undefined || name === record.workflow) return record
    throw new Refusal({
      code: 'workflow_conflict',
      detail: `this task already runs the workflow ${record.workflow}, so it cannot run ${name}`,
      remedy: 'Open another task for it with: concorde task open',
    })
  }

  /** Call it with the lock held since the record was read. */
  save(record: WorkflowRecord): Trace {
    const { workflow, mode } = record
    const metadata = { workflow, mode, workspace: this.binding.workspace }
    const data = { ...record }
    const trace = Trace.read(this.folder)
    trace?.note(data)
    return trace ?? Trace.start(this.folder, { id: workflow, kind: 'workflow', metadata, data })
  }

  async lock(): Promise<Disposable> {
    const { workspace } = this.binding
    const request = { holder: 'concorde workflow', task: workspace, waitSeconds: 60 }
    const held = await lock(this.project, `workflows/${workspace}`, {
      ...request,
      busy: 'workflow_busy',
    })
    // If the task ended while we waited, writing would recreate the folder that moved to the
    // history.
    if (readBinding(this.project.root)) return held
    held[Symbol.dispose]()
    const detail = `the task ${workspace} has ended`
    throw new Refusal({
      code: 'workspace_retired',
      detail,
      remedy: 'Open a new task with: concorde task open',
    })
  }

  stepFolder({ number, base }: StepRecord): string {
    return join(this.folder, 'steps', `${number}-${base}`)
  }

  get reporter() {
    const name = this.read()?.workflow ?? 'step'
    return {
      level: 'workflow',
      actor: `workflow ${name} (workspace ${this.binding.workspace})`,
    } as const
  }
}
