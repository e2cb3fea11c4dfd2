/** The steps that start a worker, within what is left of the task's limits. */
import { findQuestion } from '../../base/errors/question.ts'
import { findLastTurn, hasError, holds, runsAfter } from './run-queries.ts'
import type { PastRun } from './runs.ts'
import type { Decision, ReviewStep, TaskState, WorkStep } from './step.ts'
import * as stops from './stops.ts'

/** After these errors, the conversation cannot go on. */
const ENDS_CONVERSATION = ['prompt_too_long', 'model_refused', 'not_resumable']

const SMALLEST_BUDGET = 0.01

/** Starts the worker, or lets it go on. Its question waits for an answer, or for some other change. */
export function resume(task: TaskState, name: WorkStep['name']): Decision {
  const { record, runs, call } = task
  const last = findLastTurn(runs, name)
  if (last?.status !== 'blocked' || !last.result) {
    // A run that was cut off may not have passed its inputs on.
    const unheard = last?.status === 'ok' ? [] : (last?.inputs ?? [])
    return work(
      task,
      name,
      runs.filter(({ id }) => unheard.includes(id)),
    )
  }
  const hasNews = last.changedSince?.length || record.updated_at > last.result.finished_at
  return call.answer !== undefined || hasNews ? work(task, name, []) : stops.workerBlocked(last)
}

export function work(
  task: TaskState,
  name: WorkStep['name'],
  inputs: PastRun[],
): WorkStep | stops.Stop {
  const { runs, limits, used, call } = task
  const budget = findBudgetLeft(task)
  if (used.rounds >= limits.rounds) return stops.roundsUsed(task)
  if (budget === 0) return stops.budgetSpent(task)
  const last = findLastTurn(runs, name)
  const later = last ? [last, ...runsAfter(runs, last)] : []
  const hasEnded = later.some(
    (run) => run.name === name && ENDS_CONVERSATION.some((code) => hasError(run, code)),
  )
  const continues = last !== undefined && !hasEnded
  const isAsked = continues && last.status === 'blocked' && findQuestion(last.result?.error)
  const flags = {
    continue: continues,
    input: inputs.map(({ id }) => id),
    answer: isAsked ? call.answer : undefined,
    // This flag counts the rounds after the first.
    rounds: Math.min(limits.resumes, limits.rounds - used.rounds - 1),
    budget,
  }
  return { name, flags, note: isAsked ? undefined : call.answer }
}

export function startReview(task: TaskState, reply?: ReviewStep['reply']): Decision {
  const budget = findBudgetLeft(task)
  if (budget === 0) return stops.budgetSpent(task)
  const last = task.current.findLast(({ name, result }) => name === 'code_review' && result?.output)
  const isUnfinished = holds(last) && last?.status !== 'ok'
  return { name: 'review', flags: { continue: isUnfinished, budget }, reply }
}

function findBudgetLeft({ limits: { budgetUsd }, used }: TaskState): number | undefined {
  if (budgetUsd === null) return undefined
  const left = Number((budgetUsd - used.costUsd).toFixed(4))
  return left < SMALLEST_BUDGET ? 0 : left
}
