/** How a step stands is read from its run each time, so a kill can leave nothing stale. */
import { join } from 'node:path'
import type { RunResult } from '#schemas/run-result'
import notesShape, { type WorkflowNotes } from '#schemas/workflow-notes'
import type { StepRecord } from '#schemas/workflow-record'
import type { StepState } from '#schemas/workflow-step'
import { type Link, passedOn, Refusal } from '../base/errors/refusal.ts'
import { findRun, resultIn } from '../kernel/records/runs.ts'
import { Trace } from '../kernel/records/trace.ts'
import type { Journal } from './journal.ts'
import { workflowNotes } from './notes.ts'

export interface Standing {
  step: StepRecord
  state: StepState
  /** False for a step that is on record, and was killed before it was launched. */
  hasRun: boolean
  result: RunResult | undefined
  resultPath: string | null
  notes: WorkflowNotes
  error: Link | null
}

export function standingOf(journal: Journal, step: StepRecord): Standing {
  const run = findRun(journal.project, step.run_id)
  const result = run && run.status !== 'running' ? resultIn(run.folder) : undefined
  const ending = result?.error?.code === 'refused' ? 'refused' : 'finished'
  const state = run?.status === 'running' ? 'running' : result ? ending : 'lost'
  const told = result?.output?.workflow
  return {
    step,
    state,
    hasRun: run !== undefined,
    result,
    resultPath: run && result ? join(run.folder, 'result.json') : null,
    notes: notesShape(told) ? told : workflowNotes({}),
    error: failureOf(step.key, state, result)?.toLink(journal.reporter) ?? null,
  }
}

/** Ends the step's trace node, once its run has ended. */
export function closeStep(journal: Journal, { step, state, result, error }: Standing): void {
  const trace = Trace.read(journal.folderOf(step))
  if (state === 'running' || trace?.node.status !== 'running') return
  trace.end({ status: result?.status ?? 'failed', error })
}

export function stepLost(key: string): Refusal {
  return new Refusal({
    code: 'step_lost',
    reason: 'environment',
    detail: `the step ${key} was killed before it left a result`,
    remedy: 'Run the workflow again. A script of your own has to retry the step.',
  })
}

function failureOf(key: string, state: StepState, result?: RunResult): Refusal | undefined {
  if (state === 'lost') return stepLost(key)
  if (!result?.error) return undefined
  const ending = state === 'refused' ? state : result.status
  const { fields } = passedOn(result.error, `the step ${key} ended ${ending}`, `step_${ending}`)
  const retry = `Then run the workflow again with: --retry ${key.split(/[#@]/)[0]}`
  return new Refusal({ ...fields, remedy: `${fields.remedy} ${retry}` })
}
