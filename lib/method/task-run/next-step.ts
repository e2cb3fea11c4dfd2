/**
 * Decides what `task run` does next. It is a pure function of the facts on record, so a later call
 * goes on wherever an earlier one stopped. Each rule asks whether one stage still has to be done.
 */
import { findQuestion } from '../../base/errors/question.ts'
import { parseLocation } from '../output/locations.ts'
import type { TaskFacts } from './facts.ts'
import { findCurrentReview, listOpenFindings } from './review.ts'
import {
  findLastTurn,
  hasChangedSpecs,
  hasError,
  hasOnlyReviewBlockers,
  holds,
  isOk,
  listBlockerKinds,
  runsAfter,
  WRITING_RUNS,
} from './run-queries.ts'
import type { PastRun } from './runs.ts'
import type { Call, Decision, TaskState } from './step.ts'
import * as stops from './stops.ts'
import { resume, startReview, work } from './worker-steps.ts'

type Rule = (task: TaskState) => Decision

const RULES: Rule[] = [
  catchUp,
  specify,
  implement,
  repair,
  passAnswer,
  askForChange,
  requireChange,
  prove,
  review,
  deliver,
]

/** The kinds of blocker that a worker of `implement` can remove. */
const REPAIRABLE = ['check', 'proof', 'scenario', 'import']

/** The runs that check the content. */
const PROVING_RUNS = ['implement', 'task-validation', 'delivery']

export function decideNextStep(facts: TaskFacts, call: Call): Decision {
  const { record, content, runs } = facts
  if (record.closed) {
    if (record.closed.outcome !== 'merged') return stops.taskEnded(record)
    return facts.isCurrent ? { name: 'merge', flags: { resume: true } } : undefined
  }
  if (record.state === 'merging') {
    const step = { name: 'merge', flags: { resume: true } } as const
    return call.landing === 'merge' ? step : stops.mergeInterrupted(record)
  }
  if (!content) return stops.worktreeMissing(record)
  if (content.hasUnfinishedMerge) return stops.unfinishedGitMerge(record)

  const current = runs.filter(({ startedAt }) => startedAt >= (record.goal_changed_at ?? ''))
  for (const rule of RULES) {
    const decision = rule({ ...facts, call, content, current })
    if (decision) return decision
  }
  if (call.landing === 'merge') return { name: 'merge', flags: { resume: false } }
  return call.landing === 'publish' && !call.hasPublished ? { name: 'publish' } : undefined
}

function catchUp({ record, content, runs, call }: TaskState): Decision {
  const hasBegun = WRITING_RUNS.some((name) => findLastTurn(runs, name))
  const mayMove = !hasBegun && !record.base_pinned && !call.hasTriedCatchingUp
  return mayMove && content.isBehind ? { name: 'catch-up' } : undefined
}

function specify(task: TaskState): Decision {
  const { options, runs, current } = task
  const last = findLastTurn(runs, 'specify')
  // A question is worth an answer even if the user started that worker by hand.
  const isWaiting = last?.status === 'blocked' && last === findLastTurn(runs, ...WRITING_RUNS)
  if (!(options.specify ?? isWaiting)) return undefined
  return last?.status === 'ok' && current.includes(last) ? undefined : resume(task, 'specify')
}

function implement(task: TaskState): Decision {
  const { runs, current, content } = task
  const last = findLastTurn(runs, 'implement')
  const isForGoal = ({ briefing }: PastRun) => briefing?.goal === briefing?.task_goal
  const hasWorked = current.some((run) => findLastTurn([run], 'implement') && isForGoal(run))
  // A person who delivers the task says that its code is written.
  const finished = current.findLast((run) =>
    run === last ? hasWorked && run.rounds.at(-1) === 'ok' : isOk(run, 'delivery'),
  )
  const since = finished ? runsAfter(runs, finished) : []
  const isOutdated = since.some((run) => run === last || hasChangedSpecs(run))
  const hasMoreToDo = content.untouchedModules.length > 0 || hasUnseenIssues(task, last)
  return finished && !isOutdated && !hasMoreToDo ? undefined : resume(task, 'implement')
}

/** Sends what the host found wrong back to the worker, unless the content is not the worker's alone. */
function repair(task: TaskState): Decision {
  const { runs, call } = task
  const last = runs.findLast(({ name }) => PROVING_RUNS.includes(name))
  if (!last?.result || last.status === 'ok' || hasOnlyReviewBlockers(last)) return undefined
  const input = last.status === 'blocked' && last.name !== 'implement' && holds(last) ? [last] : []
  if (call.answer !== undefined) return work(task, 'implement', input)
  if (input.length === 0 || !call.runs.includes(last.id)) return undefined

  const worker = findLastTurn(runs, 'implement')
  const failedBeforeTask = hasError(worker, 'checks_failed', 'decision')
  const wasTold = worker?.inputs.some((id) => holds(runs.find((run) => run.id === id)))
  const isRepairable = listBlockerKinds(last).some((kind) => REPAIRABLE.includes(kind))
  const { declared } = task.options
  const isWorkers =
    holds(worker) || (declared?.run === worker?.id && declared?.tree === task.content.tree)
  return isWorkers && isRepairable && !failedBeforeTask && !wasTold
    ? work(task, 'implement', input)
    : stops.notReady(task.record, last, { isEdited: !isWorkers })
}

/** An answer is for a reviewer that has asked, or else for the worker, also if the user has edited files since. */
function passAnswer(task: TaskState): Decision {
  const { answer } = task.call
  if (answer === undefined) return undefined
  const turn = findLastTurn(task.runs, 'code_review', ...WRITING_RUNS)
  const question = turn?.name === 'code_review' && findQuestion(turn.result?.error)
  if (question && task.options.review !== false) return startReview(task, { question, answer })
  const last = task.runs.findLast((run) => isOk(run, 'code_review') || isOk(run, 'delivery'))
  return last && listOpenFindings(last).length > 0 ? work(task, 'implement', [last]) : undefined
}

/** After a delivery, an answer is what a person wants changed, such as a comment on the pull request. */
function askForChange(task: TaskState): Decision {
  const { record, runs, call, content } = task
  if (call.changeAskedIn === content.tree) {
    return stops.askedChangeNotMade(findLastTurn(runs, 'implement'))
  }
  const wasDelivered = record.state === 'delivered' || runs.some((run) => isOk(run, 'delivery'))
  if (call.answer === undefined || !wasDelivered) return undefined
  const step = work(task, 'implement', [])
  return step instanceof stops.Stop ? step : { ...step, asksForChange: true }
}

function requireChange(task: TaskState): Decision {
  const last = findLastTurn(task.runs, 'implement')
  // Otherwise a check has failed, and the next step finds out whether it still does.
  const isSettled = last?.status === 'ok' || task.runs.at(-1)?.status === 'ok'
  if (task.content.changed.length > 0 || !isSettled) return undefined
  if (task.call.answer !== undefined) return work(task, 'implement', [])
  return stops.nothingChanged(task.record, last)
}

/** A delivery proves the content too, so this step only keeps a reviewer from being paid for broken code. */
function prove({ runs, options }: TaskState): Decision {
  if (options.review === false) return undefined
  const last = runs.findLast((run) => PROVING_RUNS.includes(run.name) && holds(run))
  return last && (last.status === 'ok' || hasOnlyReviewBlockers(last))
    ? undefined
    : { name: 'prove' }
}

function review(task: TaskState): Decision {
  const { record, runs } = task
  if (task.options.review === false) return undefined
  const last = findCurrentReview(task)
  if (!last) return declareImports(task) ?? startReview(task)
  const findings = listOpenFindings(last)
  const isAccepted = task.accepted.some(({ about }) => about.includes(last.id))
  if (findings.length === 0 || isAccepted) return undefined

  const decisions = findings.filter(({ tier }) => tier === 'decision-needed')
  const givenReview = runs.filter(({ inputs }) => inputs.includes(last.id))
  const told = findLastTurn(givenReview, 'implement')
  if (told) {
    // The decision is in the log by now, and may settle the finding without any change.
    return decisions.length > 0
      ? startReview(task)
      : stops.findingsLeft(record, last, findings, told)
  }
  if (decisions.length > 0) return stops.decisionNeeded(last, decisions)
  const edited = findLastTurn(runs, 'implement')?.changedSince
  const inEdits = findings.filter(({ locations }) =>
    locations.some((location) => edited?.includes(parseLocation(location).path) ?? true),
  )
  return inEdits.length > 0 ? stops.findingsInEdits(last, inEdits) : work(task, 'implement', [last])
}

function deliver(task: TaskState): Decision {
  if (task.record.state === 'delivered') return undefined
  const reviewed = findCurrentReview(task)
  const flags = { input: reviewed ? [reviewed.id] : [] }
  return declareImports(task) ?? { name: 'deliver', flags }
}

function declareImports({ call, content }: TaskState): Decision {
  return call.importsReadIn === content.tree ? undefined : { name: 'declare-imports' }
}

/** The Issues that the task's own reviews reported reach the worker as findings. */
function hasUnseenIssues({ record, runs }: TaskState, last: PastRun | undefined): boolean {
  const reported = runs
    .flatMap(({ result }) => result?.host_evidence ?? [])
    .flatMap(({ kind, ref }) => (kind === 'issue' ? ref : []))
  const seen = [...(last?.briefing?.task_issues ?? record.resolves), ...reported]
  return record.resolves.some((id) => !seen.includes(id))
}
