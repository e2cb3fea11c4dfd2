/** A step's status is read from its run each time, so a kill cannot leave it out of date. */
import { join } from 'node:path'
import type { RunResult } from '#schemas/run-result'
import notesShape, { type WorkflowNotes } from '#schemas/workflow-notes'
import type { StepRecord } from '#schemas/workflow-record'
import type { StepState } from '#schemas/workflow-step'
import { type Link, passedOn, Refusal } from '../base/errors/refusal.ts'
import { findRun, resultIn } from '../kernel/records/runs.ts'
import { Trace } from '../kernel/records/trace.ts'
import { workflowNotes } from './notes.ts'
import type { WorkflowStore } from './store.ts'

export interface StepStatus {
  step: StepRecord
  state: StepState
  /** False if the step was recorded, but the command was killed before it launched the run. */
  hasRun: boolean
  result: RunResult | undefined
  resultPath: string | null
  notes: WorkflowNotes
  error: Link | null
}

export function readStepStatus(store: WorkflowStore, step: StepRecord): StepStatus {
  const run = findRun(store.project, step.run_id)
  const result = run && run.status !== 'running' ? resultIn(run.folder) : undefined
  const outcome = result?.error?.code === 'refused' ? 'refused' : 'finished'
  const state = run?.status === 'running' ? 'running' : result ? outcome : 'lost'
  const reported = result?.output?.workflow
  return {
    step,
    state,
    hasRun: run !== undefined,
    result,
    resultPath: run && result ? join(run.folder, 'result.json') : null,
    notes: notesShape(reported) ? reported : workflowNotes({}),
    error: stepFailure(step.key, state, result)?.toLink(store.reporter) ?? null,
  }
}

/** Ends the step's trace node, once its run has ended. */
export function endStepTrace(
  store: WorkflowStore,
  { step, state, result, error }: StepStatus,
): void {
  const trace = Trace.readUnlessDamaged(store.stepFolder(step))
  if (state === 'running' || trace?.node.status !== 'running') return
  trace.end({ status: result?.status ?? 'failed', error })
}

export function stepLost(key: string): Refusal {
  return new Refusal({
    code: 'step_lost',
    reason: 'environment',
    detail: `the step ${key} was killed before it wrote a result`,
    remedy:
      'Run the workflow again. In a script of your own, pass --retry to concorde workflow step.',
  })
}

function stepFailure(key: string, state: StepState, result?: RunResult): Refusal | undefined {
  if (state === 'lost') return stepLost(key)
  if (!result?.error) return undefined
  const outcome = state === 'refused' ? state : result.status
  const { fields } = passedOn(result.error, `the step ${key} ended ${outcome}`, `step_${outcome}`)
  const retry = `Then run the workflow again with: --retry ${key.split(/[#@]/)[0]}`
  return new Refusal({ ...fields, remedy: `${fields.remedy} ${retry}` })
}
