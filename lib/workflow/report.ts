import { join } from 'node:path'
import type { WorkflowRecord } from '#schemas/workflow-record'
import type { ReportedStep, WorkflowReport } from '#schemas/workflow-report'
import type { ErrorCode } from '../base/errors/codes.ts'
import { Refusal } from '../base/errors/refusal.ts'
import { listIfPresent, replaceFile, replaceJson } from '../base/files/files.ts'
import { count, listed } from '../base/text/text.ts'
import { reportText } from './report-text.ts'
import { endStepTrace, readStepStatus, type StepStatus, stepLost } from './step-status.ts'
import type { WorkflowStore } from './store.ts'

export interface ReportRequest {
  workflow?: string
  mode?: WorkflowRecord['mode']
  last?: string
  /** Steps whose results the script never received. */
  lost?: string[]
}

/** Summarizes the workflow's current state, and saves the summary as its next numbered report. */
export async function createReport(
  store: WorkflowStore,
  request: ReportRequest,
): Promise<WorkflowReport> {
  using _lock = await store.lock()
  const stored = store.read(request.workflow)
  if (!stored) {
    const detail = `no workflow has run in ${store.binding.workspace}`
    throw new Refusal({
      code: 'no_workflow',
      detail,
      remedy: 'Start one with: concorde workflow run',
    })
  }
  const record = { ...stored, mode: request.mode ?? stored.mode, last: request.last ?? stored.last }
  const statuses = record.steps.map((step) => readStepStatus(store, step))
  for (const stepStatus of statuses) endStepTrace(store, stepStatus)
  const output = buildReport(store, record, statuses, request.lost ?? [])

  const folder = join(store.folder, 'reports')
  const number = listIfPresent(folder).filter(({ name }) => name.endsWith('.json')).length + 1
  replaceFile(join(folder, `${number}.md`), reportText(output))
  replaceJson(join(folder, `${number}.json`), output)
  const { status, error } = output
  const trace = store.save(record)
  if (status !== 'running') {
    trace.end({ status: status === 'awaiting_decision' ? 'blocked' : status, error })
  }
  return output
}

function buildReport(
  store: WorkflowStore,
  record: WorkflowRecord,
  statuses: StepStatus[],
  lost: string[],
): WorkflowReport {
  const live = statuses.filter(({ step }) => !step.superseded)
  const gathered = <Item>(itemsOf: (notes: StepStatus['notes']) => Item[]) =>
    live.flatMap(({ step: { base, run_id }, notes }) =>
      itemsOf(notes).map((item) => ({ ...item, step: base, run_id })),
    )
  const decision_points = gathered((notes) => notes.decision_points)
  const pending = record.mode === 'interactive' ? decision_points : []
  const lostErrors = lost.map((key) => stepLost(key).toLink(store.reporter))
  const problems = [
    ...live.flatMap((stepStatus) => {
      const { key, run_id, status } = stepSummary(stepStatus)
      return stepStatus.error ? { step: key, run_id, status, error: stepStatus.error } : []
    }),
    ...lostErrors.map((error, n) => ({ step: lost[n] ?? '', run_id: null, status: 'lost', error })),
  ]
  const [status, reason] = lostErrors[0]
    ? (['failed', lostErrors[0]] as const)
    : decideStatus(record, live, pending)
  const error = reason instanceof Refusal ? reason.toLink(store.reporter) : reason
  const counts = `${count(live.length, 'step')}, ${count(problems.length, 'problem')} and ${count(decision_points.length, 'point')} to review`
  return {
    workflow: record.workflow,
    workspace: store.binding.workspace,
    mode: record.mode,
    status,
    summary: error?.detail ?? `${status}, with ${counts}`,
    steps: live.map(stepSummary),
    superseded: statuses.filter(({ step }) => step.superseded).map(stepSummary),
    decisions: gathered((notes) => notes.decisions),
    decision_points,
    deviations: gathered((notes) => notes.deviations),
    notes: gathered((notes) => notes.notes),
    pending,
    problems,
    error,
    reported_at: new Date().toISOString(),
  }
}

/**
 * The last step decides the status. Earlier failures that the script continued past are only listed
 * as problems.
 */
function decideStatus(
  { last: goal }: WorkflowRecord,
  live: StepStatus[],
  pending: { id: string }[],
) {
  const last = live.at(-1)
  const refusal = (code: ErrorCode, detail: string, remedy: string) =>
    new Refusal({ code, reason: 'decision', detail, remedy })
  if (last?.state === 'running') return ['running', null] as const
  if (last?.error) {
    return [last.result?.status === 'blocked' ? 'blocked' : 'failed', last.error] as const
  }
  if (last?.notes.blocking) {
    const detail = `the step ${last.step.key} says: ${last.notes.blocking.detail}`
    return [
      'blocked',
      refusal(
        'step_blocked',
        detail,
        `Fix that, then run the workflow again with: --restart ${last.step.base} LABEL`,
      ),
    ] as const
  }
  if (pending.length > 0) {
    const detail = `the workflow waits for answers to ${listed(pending.map(({ id }) => id))}`
    const remedy =
      'Write answers to the "pending" questions in a file, and run the workflow again with: --answers FILE'
    return ['awaiting_decision', refusal('awaiting_decision', detail, remedy)] as const
  }
  if (last && (goal ?? last.step.base) === last.step.base) return ['ok', null] as const
  const detail = `the workflow has not reached ${goal ? `its step ${goal}` : 'any step'}`
  return ['failed', refusal('incomplete', detail, 'Run the workflow again.')] as const
}

function stepSummary({ step: { key, name, run_id }, state, result }: StepStatus): ReportedStep {
  const status = state === 'finished' && result ? result.status : state
  return {
    key,
    name,
    modules: result?.modules ?? [],
    run_id,
    status,
    summary: result?.summary ?? null,
  }
}
