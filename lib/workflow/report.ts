import { join } from 'node:path'
import type { WorkflowRecord } from '#schemas/workflow-record'
import type { ReportedStep, WorkflowReport } from '#schemas/workflow-report'
import { Refusal } from '../base/errors/refusal.ts'
import { listIfPresent, replaceFile, replaceJson } from '../base/files/files.ts'
import { count, listed } from '../base/text/text.ts'
import type { Journal } from './journal.ts'
import { reportText } from './report-text.ts'
import { closeStep, type Standing, standingOf, stepLost } from './standing.ts'

export interface ReportRequest {
  workflow?: string
  mode?: WorkflowRecord['mode']
  last?: string
  /** Steps that the script has lost sight of. */
  lost?: string[]
}

/** Sums up the workflow as it stands, and saves that as its next report. */
export async function report(journal: Journal, request: ReportRequest): Promise<WorkflowReport> {
  using _journal = await journal.lock()
  const stored = journal.read(request.workflow)
  if (!stored) {
    const detail = `no workflow has run in ${journal.binding.workspace}`
    throw new Refusal({
      code: 'no_workflow',
      detail,
      remedy: 'Start one with: concorde workflow run',
    })
  }
  const record = { ...stored, mode: request.mode ?? stored.mode, last: request.last ?? stored.last }
  const standings = record.steps.map((step) => standingOf(journal, step))
  for (const standing of standings) closeStep(journal, standing)
  const output = reportOn(journal, record, standings, request.lost ?? [])

  const folder = join(journal.folder, 'reports')
  const number = listIfPresent(folder).filter(({ name }) => name.endsWith('.json')).length + 1
  replaceFile(join(folder, `${number}.md`), reportText(output))
  replaceJson(join(folder, `${number}.json`), output)
  const { status, error } = output
  const trace = journal.save(record)
  if (status !== 'running') {
    trace.end({ status: status === 'awaiting_decision' ? 'blocked' : status, error })
  }
  return output
}

function reportOn(
  journal: Journal,
  record: WorkflowRecord,
  standings: Standing[],
  lost: string[],
): WorkflowReport {
  const live = standings.filter(({ step }) => !step.superseded)
  const gathered = <Item>(itemsOf: (notes: Standing['notes']) => Item[]) =>
    live.flatMap(({ step: { base, run_id }, notes }) =>
      itemsOf(notes).map((item) => ({ ...item, step: base, run_id })),
    )
  const decision_points = gathered((notes) => notes.decision_points)
  const pending = record.mode === 'interactive' ? decision_points : []
  const gone = lost.map((key) => stepLost(key).toLink(journal.reporter))
  const problems = [
    ...live.flatMap((standing) => {
      const { key, run_id, status } = listedStep(standing)
      return standing.error ? { step: key, run_id, status, error: standing.error } : []
    }),
    ...gone.map((error, n) => ({ step: lost[n] ?? '', run_id: null, status: 'lost', error })),
  ]
  const [status, reason] = gone[0]
    ? (['failed', gone[0]] as const)
    : verdictOn(record, live, pending)
  const error = reason instanceof Refusal ? reason.toLink(journal.reporter) : reason
  const tally = `${count(live.length, 'step')}, ${count(problems.length, 'problem')} and ${count(decision_points.length, 'point')} to review`
  return {
    workflow: record.workflow,
    workspace: journal.binding.workspace,
    mode: record.mode,
    status,
    summary: error?.detail ?? `${status}, with ${tally}`,
    steps: live.map(listedStep),
    superseded: standings.filter(({ step }) => step.superseded).map(listedStep),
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

/** The last step decides. A failure that the script went past is among the problems. */
function verdictOn({ last: goal }: WorkflowRecord, live: Standing[], pending: { id: string }[]) {
  const last = live.at(-1)
  const refusal = (code: string, detail: string, remedy: string) =>
    new Refusal({ code, reason: 'decision', detail, remedy })
  if (last?.state === 'running') return ['running', null] as const
  if (last?.error) {
    return [last.result?.status === 'blocked' ? 'blocked' : 'failed', last.error] as const
  }
  if (last?.notes.blocking) {
    const detail = `the step ${last.step.key} says: ${last.notes.blocking.detail}`
    return [
      'blocked',
      refusal('step_blocked', detail, 'Put that right, and restart the step.'),
    ] as const
  }
  if (pending.length > 0) {
    const detail = `the workflow waits for answers to ${listed(pending.map(({ id }) => id))}`
    const remedy = 'Answer what "pending" lists in a file, and run it again with: --answers FILE'
    return ['awaiting_decision', refusal('awaiting_decision', detail, remedy)] as const
  }
  if (last && (goal ?? last.step.base) === last.step.base) return ['ok', null] as const
  const detail = `the workflow has not come to ${goal ? `its step ${goal}` : 'any step'}`
  return ['failed', refusal('incomplete', detail, 'Run it again.')] as const
}

function listedStep({ step: { key, name, run_id }, state, result }: Standing): ReportedStep {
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
