import { rmSync } from 'node:fs'
import type { StepRecord } from '#schemas/workflow-record'
import type { StepRequest } from '#schemas/workflow-request'
import type { StepResult } from '#schemas/workflow-step'
import { Refusal } from '../base/errors/refusal.ts'
import { digestOfValue } from '../base/files/digest.ts'
import { waitUntilFree } from '../base/locks/lock.ts'
import { newRunId } from '../base/project/state-folders.ts'
import { findRunName, launchStep } from './launch.ts'
import { endStepTrace, readStepStatus, type StepStatus } from './step-status.ts'
import type { WorkflowStore } from './store.ts'

/**
 * Starts the step unless it has already started, waits until it ends or `stop` aborts, and returns
 * its status.
 */
export async function runStep(
  store: WorkflowStore,
  request: StepRequest,
  stop: AbortSignal,
): Promise<StepResult> {
  const step = await startStepOnce(store, request)
  await waitUntilFree(store.project, `runs/${step.run_id}`, stop).catch((error) => {
    if (!stop.aborted) throw error
  })
  using _lock = await store.lock()
  const stepStatus = readStepStatus(store, step)
  endStepTrace(store, stepStatus)
  const { state, result, resultPath, notes, error } = stepStatus
  return {
    workflow: request.workflow,
    workspace: store.binding.workspace,
    key: step.key,
    name: step.name,
    run_id: step.run_id,
    state,
    status: result?.status ?? null,
    summary: result?.summary ?? null,
    result_path: resultPath,
    decision_points: notes.decision_points.length,
    blocking: notes.blocking,
    data: notes.data,
    error,
  }
}

/**
 * Records the run's id before starting the run, so that a kill in between cannot make the step run
 * twice.
 */
async function startStepOnce(store: WorkflowStore, request: StepRequest): Promise<StepRecord> {
  const { workflow, mode, key: base, answers = [], restart } = request
  const argv = request.argv.slice(request.argv[0] === 'concorde' ? 1 : 0)
  const name = findRunName(store.project.root, argv)
  const digest = answers.length > 0 ? `@${digestOfValue(answers).slice('sha256:'.length, 15)}` : ''
  const key = `${base}${restart ? `#${restart}` : ''}${digest}`

  using _lock = await store.lock()
  const before = { workflow, steps: [], ...store.read(workflow), mode }
  const statuses = before.steps.map((step) => readStepStatus(store, step))
  const live = statuses.filter(({ step }) => !step.superseded)
  const known = live.find(({ step }) => step.base === base)
  if (known?.step.key === key && !(request.retry && hasFailed(known))) {
    if (!known.hasRun) await launchStep(store, known.step)
    store.save(before)
    return known.step
  }

  requireNoRunningStep(live)
  const answered = statuses.findLast(
    ({ step, result }) => step.base === base && result?.status === 'ok',
  )
  const input = answers.length > 0 && answered ? ['--input', answered.step.run_id] : []
  const step: StepRecord = {
    number: before.steps.length + 1,
    key,
    base,
    name,
    argv: [...argv, ...input],
    answers,
    restart,
    run_id: newRunId(name),
    superseded: false,
  }
  const steps = before.steps.map((each) =>
    known && isOutdatedBy(each, known.step, request) ? { ...each, superseded: true } : each,
  )
  store.save({ ...before, steps: [...steps, step] }).reopen()
  await launchStep(store, step).catch((refusal) => {
    store.save(before)
    rmSync(store.stepFolder(step), { recursive: true })
    throw refusal
  })
  return step
}

function hasFailed({ state, hasRun, result }: StepStatus): boolean {
  return hasRun && state !== 'running' && result?.status !== 'ok'
}

/** Later steps were built on the result of the step that is run again, so they are outdated too. */
function isOutdatedBy(step: StepRecord, redone: StepRecord, { independent }: StepRequest): boolean {
  const keyPrefix = ({ base }: StepRecord) => base.split(':')[0]
  const isIndependent = independent && step !== redone && keyPrefix(step) === keyPrefix(redone)
  return step.number >= redone.number && !isIndependent
}

function requireNoRunningStep(live: StepStatus[]): void {
  const busy = live.find(({ state }) => state === 'running')?.step
  if (!busy) return
  throw new Refusal({
    code: 'step_running',
    reason: 'environment',
    detail: `the step ${busy.key} is still running`,
    remedy: `Wait for it with: concorde task wait --run ${busy.run_id}`,
  })
}
